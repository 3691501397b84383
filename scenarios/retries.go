package scenarios

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/waitbench/waitbench/loop"
)

var retries = &Topic{
	Title: "Trying again",
	Suite: "waiting",
	Advice: "Cap the tries, never retry what cannot succeed, and add jitter, " +
		"or clients that failed together come back together.",
	order: 6,
}

func init() { register(retries, retry, retryStorm) }

// A script is a service that has its reply to each try ready.
type script struct{ replies []call }

func (s *script) next() call {
	c := s.replies[0]
	s.replies = s.replies[1:]
	return c
}

// A schedule is a backoff policy that lists its pauses.
type schedule struct {
	pauses []time.Duration
	next   int
}

func (s *schedule) Reset() { s.next = 0 }

func (s *schedule) NextBackOff() time.Duration {
	if s.next == len(s.pauses) {
		return backoff.Stop
	}
	s.next++
	return s.pauses[s.next-1]
}

// listed returns a policy that pauses for each of these in turn, and then gives up.
func listed(pauses ...time.Duration) backoff.BackOff { return &schedule{pauses: pauses} }

// doubling returns a policy that starts at firstPause, and doubles each pause.
func doubling() backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: firstPause, Multiplier: 2, MaxInterval: time.Minute}
}

const maxTries, firstPause, linearStep = 5, 100 * ms, 1000 * ms

var errRefused = errors.New("access refused")

// Each of these ends in a success, whose answer is the number of its try. A
// style that tries once too often gets that in place of its error.
var (
	flaky    = failing(2)
	broken   = failing(maxTries)
	refusing = []call{{label: "try 1", err: errRefused}, {label: "try 2", answer: 2}}
)

// failing returns the replies of a service that fails n times, at once.
func failing(n int) []call {
	var replies []call
	for try := 1; try <= n; try++ {
		replies = append(replies, call{label: fmt.Sprint("try ", try), err: fmt.Errorf("try %d failed", try)})
	}
	return append(replies, call{label: fmt.Sprint("try ", n+1), answer: n + 1})
}

var retry = &Scenario{
	Name:     "Retry",
	Question: "What does each way of retrying cost?",
	Meaning: "The failures are instant, so all of the time is pauses. When the tries run out, the last error " +
		"is returned. An error that trying again cannot cure is returned at once.",
	Params: Params{
		"maxTries": maxTries, "firstPause": firstPause, "linearStep": linearStep,
		"flaky": flaky, "broken": broken, "refusing": refusing, "refused": errRefused,
	},
	Claims: []Claim{{Style: "exponential", Is: atMost(0.125), Of: "linear"}},
	Styles: []Style{{
		Name: "exponential", Loop: retryExponential, Go: retryExponentialGo,
		Ideal: 300 * ms, Want: 3, Outcome: "ok on try 3",
	}, {
		Name: "linear", Loop: retryLinear, Go: retryLinearGo,
		Ideal: 3000 * ms, Want: 3, Outcome: "ok on try 3",
	}, {
		Name: "exhausted", Loop: retryExhausted, Go: retryExhaustedGo,
		Ideal: 1500 * ms, Want: errors.New("try 5 failed"),
	}, {
		Name: "permanent", Loop: retryPermanent, Go: retryPermanentGo,
		Ideal: 0, Want: errRefused, Outcome: "try 1 refused",
	}},
}

func retryExponential(e *Env, t *loop.Task) (any, error) {
	service := script{flaky} // fails twice
	try := func(t *loop.Task) (int, error) { return e.Request(service.next()).Await(t) }
	return loop.Retry(t.Context(), t.Loop, maxTries, doubling(), try).Await(t)
}

func retryLinear(e *Env, t *loop.Task) (any, error) {
	service := script{flaky} // fails twice
	try := func(t *loop.Task) (int, error) { return e.Request(service.next()).Await(t) }
	pauses := listed(linearStep, 2*linearStep, 3*linearStep, 4*linearStep)
	return loop.Retry(t.Context(), t.Loop, maxTries, pauses, try).Await(t)
}

func retryExhausted(e *Env, t *loop.Task) (any, error) {
	service := script{broken} // fails on all five tries
	try := func(t *loop.Task) (int, error) { return e.Request(service.next()).Await(t) }
	return loop.Retry(t.Context(), t.Loop, maxTries, doubling(), try).Await(t)
}

func retryPermanent(e *Env, t *loop.Task) (any, error) {
	service := script{refusing}
	try := func(t *loop.Task) (int, error) {
		answer, err := e.Request(service.next()).Await(t)
		if errors.Is(err, errRefused) {
			return 0, loop.Permanent(err)
		}
		return answer, err
	}
	return loop.Retry(t.Context(), t.Loop, maxTries, doubling(), try).Await(t)
}

func retryExponentialGo(ctx context.Context, e *Env) (any, error) {
	service := script{flaky} // fails twice
	try := func() (int, error) { return e.Fetch(ctx, service.next()) }
	return backoff.Retry(ctx, try, backoff.WithMaxTries(maxTries), backoff.WithBackOff(doubling()))
}

func retryLinearGo(ctx context.Context, e *Env) (any, error) {
	service := script{flaky} // fails twice
	try := func() (int, error) { return e.Fetch(ctx, service.next()) }
	pauses := listed(linearStep, 2*linearStep, 3*linearStep, 4*linearStep)
	return backoff.Retry(ctx, try, backoff.WithMaxTries(maxTries), backoff.WithBackOff(pauses))
}

func retryExhaustedGo(ctx context.Context, e *Env) (any, error) {
	service := script{broken} // fails on all five tries
	try := func() (int, error) { return e.Fetch(ctx, service.next()) }
	return backoff.Retry(ctx, try, backoff.WithMaxTries(maxTries), backoff.WithBackOff(doubling()))
}

func retryPermanentGo(ctx context.Context, e *Env) (any, error) {
	service := script{refusing}
	try := func() (int, error) {
		answer, err := e.Fetch(ctx, service.next())
		if errors.Is(err, errRefused) {
			return 0, backoff.Permanent(err)
		}
		return answer, err
	}
	return backoff.Retry(ctx, try, backoff.WithMaxTries(maxTries), backoff.WithBackOff(doubling()))
}

// A client has a random extra for each of its two pauses.
type client struct{ jitter1, jitter2 time.Duration }

func (c client) MarshalJSON() ([]byte, error) {
	return Params{"jitter1": c.jitter1, "jitter2": c.jitter2}.MarshalJSON()
}

// The jitter is seeded, and up to 100 ms in whole milliseconds.
var clients = func() []client {
	random := rand.New(rand.NewPCG(1, 2))
	jitter := func() time.Duration { return time.Duration(random.IntN(101)) * ms }
	list := make([]client, 100)
	for i := range list {
		list[i] = client{jitter(), jitter()}
	}
	return list
}()

// outage is what each client meets: its first retry fails too.
var outage = []call{{label: "request", err: errDown}, {label: "retry", err: errDown}, {label: "retry", answer: 1}}

var allServed = slices.Repeat([]int{1}, len(clients))

var retryStorm = &Scenario{
	Name:     "RetryStorm",
	Question: "A hundred clients fail together: how many retries hit the server in any 10 ms?",
	Meaning:  "A backoff alone only moves the crowd to a later moment. Jitter spreads it out.",
	About:    newMetric("peak number of retries", "peak-retries/op", peakRetries),
	Also:     []*Metric{Time},
	Params:   Params{"clients": clients, "firstPause": firstPause, "outage": outage},
	Claims: []Claim{
		{Style: "backoff", Is: between(90, 100)},
		{Style: "jitter", Is: atMost(0.4), Of: "backoff"},
	},
	Want: allServed, Outcome: "100 answers",
	Styles: []Style{
		{Name: "immediate", Loop: retryStormImmediate, Go: retryStormImmediateGo, Ideal: 0},
		{Name: "backoff", Loop: retryStormBackoff, Go: retryStormBackoffGo, Ideal: 300 * ms},
		// The ideal time is that of the unluckiest client.
		{Name: "jitter", Loop: retryStormJitter, Go: retryStormJitterGo, Ideal: 498 * ms},
	},
}

// requestInOutage is one client: it fails twice, and pauses as it is told.
func requestInOutage(e *Env, t *loop.Task, pauses ...time.Duration) (int, error) {
	service := script{outage}
	try := func(t *loop.Task) (int, error) { return e.Request(service.next()).Await(t) }
	return loop.Retry(t.Context(), t.Loop, len(outage), listed(pauses...), try).Await(t)
}

func retryStormImmediate(e *Env, t *loop.Task) (any, error) {
	return loop.Map(t.Loop, clients, len(clients), func(t *loop.Task, _ client) (int, error) {
		return requestInOutage(e, t, 0, 0)
	}).Await(t)
}

func retryStormBackoff(e *Env, t *loop.Task) (any, error) {
	return loop.Map(t.Loop, clients, len(clients), func(t *loop.Task, _ client) (int, error) {
		return requestInOutage(e, t, firstPause, 2*firstPause)
	}).Await(t)
}

func retryStormJitter(e *Env, t *loop.Task) (any, error) {
	return loop.Map(t.Loop, clients, len(clients), func(t *loop.Task, c client) (int, error) {
		return requestInOutage(e, t, firstPause+c.jitter1, 2*firstPause+c.jitter2)
	}).Await(t)
}

// fetchInOutage is one client: it fails twice, and pauses as it is told.
func fetchInOutage(ctx context.Context, e *Env, pauses ...time.Duration) (int, error) {
	service := script{outage}
	try := func() (int, error) { return e.Fetch(ctx, service.next()) }
	return backoff.Retry(ctx, try, backoff.WithBackOff(listed(pauses...)))
}

func retryStormImmediateGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, clients, func(ctx context.Context, _ client) (int, error) {
		return fetchInOutage(ctx, e, 0, 0)
	})
}

func retryStormBackoffGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, clients, func(ctx context.Context, _ client) (int, error) {
		return fetchInOutage(ctx, e, firstPause, 2*firstPause)
	})
}

func retryStormJitterGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, clients, func(ctx context.Context, c client) (int, error) {
		return fetchInOutage(ctx, e, firstPause+c.jitter1, 2*firstPause+c.jitter2)
	})
}

// peakRetries returns the most retries that began within 10 ms.
func peakRetries(s Sample) float64 {
	const window = 10 * ms
	var starts []time.Duration
	most := 0
	for _, w := range s.Waits {
		if w.Label == "retry" {
			starts = append(starts, w.Start)
			oldest, _ := slices.BinarySearch(starts, w.Start-window+1)
			most = max(most, len(starts)-oldest)
		}
	}
	return float64(most)
}
