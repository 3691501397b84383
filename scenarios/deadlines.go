package scenarios

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var deadlines = &Topic{
	Title: "Giving up on slow requests",
	Suite: "waiting",
	Advice: "Pass a signal or a context to the request itself: a race against a timer only stops you from waiting. " +
		"Where a few requests are very slow, a second try after a short while is cheap.",
	order: 5,
}

func init() { register(deadlines, cancellation, tailLatency) }

const abortAfter, timeLimit, lateAbort = 100 * ms, 200 * ms, 3000 * ms

var slowRequest = call{label: "slow request", takes: 5000 * ms}

var cancellation = &Scenario{
	Name:     "Cancel",
	Question: "How do you stop waiting for a slow request?",
	Meaning: "Cancelling and timing out both stop the request, and give different errors. " +
		"With both, the first decides: the user in either, and the limit in late. " +
		"A race against a timer returns just as soon, but leaves the request running.",
	Params: Params{"slow": slowRequest, "abortAfter": abortAfter, "timeLimit": timeLimit, "lateAbort": lateAbort},
	Styles: []Style{{
		Name: "abort", Loop: cancelAbort, Go: cancelAbortGo,
		Ideal: abortAfter, Want: []any{"cancelled", 0}, Outcome: "cancelled",
	}, {
		Name: "timeout", Loop: cancelTimeout, Go: cancelTimeoutGo,
		Ideal: timeLimit, Want: []any{"timed out", 0}, Outcome: "timed out",
	}, {
		Name: "either", Loop: cancelEither, Go: cancelEitherGo,
		Ideal: abortAfter, Want: []any{"cancelled", 0}, Outcome: "cancelled",
	}, {
		Name: "late", Loop: cancelLate, Go: cancelLateGo,
		Ideal: timeLimit, Want: []any{"timed out", 0}, Outcome: "timed out",
	}, {
		Name: "race", Loop: cancelRace, Go: cancelRaceGo,
		Ideal: timeLimit, Want: []any{"timed out", 1}, Outcome: "still running",
	}},
}

// ending gives why the wait ended, and how many requests still run.
func ending(e *Env, err error) (any, error) {
	switch {
	case errors.Is(err, context.Canceled):
		return []any{"cancelled", e.InFlight()}, nil
	case errors.Is(err, context.DeadlineExceeded):
		return []any{"timed out", e.InFlight()}, nil
	}
	return "answered", err
}

func cancelAbort(e *Env, t *loop.Task) (any, error) {
	ctx, abort := t.WithCancel(t.Context())
	defer abort()
	t.SetTimeout(abortAfter, abort)
	_, err := e.RequestContext(ctx, slowRequest).Await(t)
	return ending(e, err)
}

func cancelTimeout(e *Env, t *loop.Task) (any, error) {
	ctx, cancel := t.WithTimeout(t.Context(), timeLimit)
	defer cancel()
	_, err := e.RequestContext(ctx, slowRequest).Await(t)
	return ending(e, err)
}

func cancelEither(e *Env, t *loop.Task) (any, error) { return requestWithBoth(e, t, abortAfter) }

func cancelLate(e *Env, t *loop.Task) (any, error) { return requestWithBoth(e, t, lateAbort) }

// requestWithBoth has a time limit, and a user who loses patience.
func requestWithBoth(e *Env, t *loop.Task, patience time.Duration) (any, error) {
	ctx, abort := t.WithCancel(t.Context())
	defer abort()
	t.SetTimeout(patience, abort)
	ctx, cancel := t.WithTimeout(ctx, timeLimit)
	defer cancel()
	_, err := e.RequestContext(ctx, slowRequest).Await(t)
	return ending(e, err)
}

func cancelRace(e *Env, t *loop.Task) (any, error) {
	timer := loop.Then(t.Sleep(timeLimit), func(struct{}) (int, error) {
		return 0, context.DeadlineExceeded
	})
	_, err := loop.Race(t.Loop, e.Request(slowRequest), timer).Await(t)
	return ending(e, err)
}

func cancelAbortGo(ctx context.Context, e *Env) (any, error) {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	time.AfterFunc(abortAfter, abort)
	_, err := e.Fetch(ctx, slowRequest)
	return ending(e, err)
}

func cancelTimeoutGo(ctx context.Context, e *Env) (any, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	_, err := e.Fetch(ctx, slowRequest)
	return ending(e, err)
}

func cancelEitherGo(ctx context.Context, e *Env) (any, error) {
	return fetchWithBoth(ctx, e, abortAfter)
}

func cancelLateGo(ctx context.Context, e *Env) (any, error) {
	return fetchWithBoth(ctx, e, lateAbort)
}

// fetchWithBoth has a time limit, and a user who loses patience.
func fetchWithBoth(ctx context.Context, e *Env, patience time.Duration) (any, error) {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	time.AfterFunc(patience, abort)
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	_, err := e.Fetch(ctx, slowRequest)
	return ending(e, err)
}

func cancelRaceGo(ctx context.Context, e *Env) (any, error) {
	select {
	case r := <-e.FetchAsync(ctx, slowRequest):
		return ending(e, r.err)
	case <-time.After(timeLimit):
		return ending(e, context.DeadlineExceeded)
	}
}

const usualTime, hedgeAfter = 10 * ms, 20 * ms

// One request in a hundred takes a second.
var requests = func() []call {
	calls := numbered("request", 1000, usualTime)
	for _, i := range rand.New(rand.NewPCG(3, 4)).Perm(len(calls))[:len(calls)/100] {
		calls[i].takes = 1000 * ms
	}
	return calls
}()

var (
	p50  = newMetric("median latency", "p50-ns/op", func(s Sample) float64 { return percentile(s, 0.5) })
	p999 = newMetric("p99.9 latency", "p99.9-ns/op", func(s Sample) float64 { return percentile(s, 0.999) })

	extraRequests = newMetric("number of extra requests", "extra-requests/op", func(s Sample) float64 {
		return float64(len(s.Waits) - len(requests))
	})
)

var tailLatency = &Scenario{
	Name:     "TailLatency",
	Question: "One request in a hundred is very slow: does a second request help?",
	Meaning: "Most requests never notice. " +
		"The slowest few are many times faster, for about one extra request in a hundred.",
	About: p999, Also: []*Metric{p50, extraRequests, Time},
	Busy:   true, // a thousand timers at once
	Params: Params{"requests": requests, "usualTime": usualTime, "hedgeAfter": hedgeAfter},
	Claims: []Claim{
		{Style: "hedged", Is: atMost(0.1), Of: "plain"},
		{Style: "hedged", Metric: extraRequests, Is: between(10, 100)},
	},
	Want: answersOf(requests), Outcome: "1000 answers",
	Styles: []Style{
		{Name: "plain", Loop: tailLatencyPlain, Go: tailLatencyPlainGo, Ideal: 1000 * ms},
		{Name: "hedged", Loop: tailLatencyHedged, Go: tailLatencyHedgedGo, Ideal: hedgeAfter + usualTime},
	},
}

// again returns a second try of c, which takes the usual time.
func again(c call) call {
	c.takes = usualTime
	return c
}

func tailLatencyPlain(e *Env, t *loop.Task) (any, error) {
	return loop.All(t.Loop, e.RequestEach(requests)...).Await(t)
}

func tailLatencyHedged(e *Env, t *loop.Task) (any, error) {
	var pending []*loop.Promise[int]
	for _, c := range requests {
		hedged := loop.New(t.Loop, func(first loop.Resolver[int]) {
			timer := t.SetTimeout(hedgeAfter, func() { e.RequestThen(again(c), first.Settle) })
			e.RequestThen(c, func(answer int, err error) {
				timer.Clear()
				first.Settle(answer, err)
			})
		})
		pending = append(pending, hedged)
	}
	return loop.All(t.Loop, pending...).Await(t)
}

func tailLatencyPlainGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, requests, e.Fetch)
}

func tailLatencyHedgedGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, requests, func(ctx context.Context, c call) (int, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel() // stops the slower of the two
		first := e.FetchAsync(ctx, c)
		var r Reply
		select {
		case r = <-first:
		case <-time.After(hedgeAfter):
			select {
			case r = <-first:
			case r = <-e.FetchAsync(ctx, again(c)):
			}
		}
		return r.answer, r.err
	})
}

// percentile is taken over requests, each from its first try to its first answer.
func percentile(s Sample, p float64) float64 {
	type span struct{ start, end time.Duration }
	spans := map[string]span{}
	for _, w := range s.Waits {
		r, seen := spans[w.Label]
		if !seen {
			r = span{w.Start, w.End}
		}
		spans[w.Label] = span{r.start, min(r.end, w.End)}
	}
	if len(spans) == 0 {
		return math.NaN()
	}
	var latencies []time.Duration
	for _, r := range spans {
		latencies = append(latencies, r.end-r.start)
	}
	slices.Sort(latencies)
	rank := int(math.Ceil(p * float64(len(latencies))))
	return float64(latencies[rank-1])
}
