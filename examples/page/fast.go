package page

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Fast loads the user, and then together everything that needs only the user.
func (l Loader) Fast(ctx context.Context) (Page, error) {
	var p Page
	if err := l.get(ctx, "/me", &p.User); err != nil {
		return Page{}, err
	}
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error { return l.get(ctx, p.User.path("balance"), &p.Balance) })
	g.Go(func() error { return l.get(ctx, p.User.path("unread"), &p.Unread) })
	g.Go(func() error { return l.get(ctx, p.User.path("offers"), &p.Offers) })
	g.Go(func() (err error) {
		p.Orders, err = l.ordersJoined(ctx, p.User)
		return err
	})
	err := g.Wait()
	return p, err
}

func (l Loader) ordersJoined(ctx context.Context, u User) ([]Order, error) {
	rows, err := l.DB.QueryContext(ctx,
		"SELECT o.id, name FROM orders o JOIN products p ON p.id = product WHERE user = ?", u.ID)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var orders []Order
	for rows.Next() {
		var o Order
		if err := rows.Scan(&o.ID, &o.Product); err != nil {
			return nil, err
		}
		orders = append(orders, o)
	}
	return orders, rows.Err()
}
