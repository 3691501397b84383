// Package waitcheck defines an Analyzer that reports requests that wait for
// each other without need.
//
// # Analyzer waitcheck
//
// waitcheck: report requests that wait for each other without need
//
// A wait is a call that reaches the network, a database or a subprocess. The
// analyzer reports a loop whose passes wait and do not depend on each other,
//
//	for _, id := range ids {
//		user, err := fetchUser(ctx, id)
//		if err != nil {
//			return nil, err
//		}
//		users = append(users, user)
//	}
//
// which takes as long as all its requests, where this takes an eighth of that:
//
//	users := make([]User, len(ids))
//	g, ctx := errgroup.WithContext(ctx)
//	g.SetLimit(8)
//	for i, id := range ids {
//		g.Go(func() (err error) {
//			users[i], err = fetchUser(ctx, id)
//			return err
//		})
//	}
//	return users, g.Wait()
//
// It also reports a sequence of requests in which none needs another's answer,
// and a promise of package loop that is dropped. With the flag -all it reports
// loops that may write, a few quick queries in a row, and doubtful cases.
//
// A comment "//waitcheck:ok REASON" on or above a line silences its finding.
package waitcheck
