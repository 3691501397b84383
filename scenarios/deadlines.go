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

func init() { register(deadlines, cancellation(), tailLatency()) }

func cancellation() *Scenario {
	const abortAfter, timeout = 100 * ms, 200 * ms
	slow := call{label: "slow request", takes: 5000 * ms}

	// ending gives why the wait ended, and how many requests still run.
	ending := func(e *Env, err error) (any, error) {
		switch {
		case errors.Is(err, context.Canceled):
			return []any{"cancelled", e.InFlight()}, nil
		case errors.Is(err, context.DeadlineExceeded):
			return []any{"timed out", e.InFlight()}, nil
		}
		return "answered", err
	}
	style := func(name string, ideal time.Duration, abort, limit bool, outcome string) Style {
		return Style{
			Name: name, Ideal: ideal, Want: []any{outcome, 0}, Outcome: outcome,
			Loop: func(e *Env, t *loop.Task) (any, error) {
				ctx, cancel := t.WithCancel(t.Context())
				defer cancel()
				if abort {
					t.SetTimeout(abortAfter, cancel)
				}
				if limit {
					ctx, _ = t.WithTimeout(ctx, timeout) // it ends with its parent
				}
				_, err := e.RequestContext(ctx, slow).Await(t)
				return ending(e, err)
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				ctx, cancel := context.WithCancel(ctx)
				defer cancel()
				if abort {
					time.AfterFunc(abortAfter, cancel)
				}
				if limit {
					var release context.CancelFunc
					ctx, release = context.WithTimeout(ctx, timeout)
					defer release()
				}
				_, err := e.Fetch(ctx, slow)
				return ending(e, err)
			},
		}
	}
	return &Scenario{
		Name:     "Cancel",
		Question: "How do you stop waiting for a slow request?",
		Meaning: "Cancelling and timing out both stop the request, and give different errors. " +
			"A race against a timer returns just as soon, but leaves the request running.",
		Params: Params{"slow": slow, "abortAfter": abortAfter, "timeout": timeout},
		Styles: []Style{
			style("abort", abortAfter, true, false, "cancelled"),
			style("timeout", timeout, false, true, "timed out"),
			style("either", abortAfter, true, true, "cancelled"),
			{
				Name: "race", Ideal: timeout, Want: []any{"timed out", 1}, Outcome: "still running",
				Loop: func(e *Env, t *loop.Task) (any, error) {
					timer := loop.Then(t.Sleep(timeout), func(struct{}) (int, error) { return 0, context.DeadlineExceeded })
					_, err := loop.Race(t.Loop, e.Request(slow), timer).Await(t)
					return ending(e, err)
				},
				Go: func(ctx context.Context, e *Env) (any, error) {
					select {
					case r := <-e.FetchAsync(ctx, slow):
						return ending(e, r.err)
					case <-time.After(timeout):
						return ending(e, context.DeadlineExceeded)
					}
				},
			},
		},
	}
}

func tailLatency() *Scenario {
	const count, usual, slow, hedgeAfter = 1000, 10 * ms, 1000 * ms, 20 * ms
	calls, want := numbered("request", count, usual)
	for _, i := range rand.New(rand.NewPCG(3, 4)).Perm(count)[:count/100] {
		calls[i].takes = slow
	}
	second := func(c call) call {
		c.takes = usual
		return c
	}
	p50 := newMetric("p50", "p50-ns/op", func(s Sample) float64 { return percentile(s, 0.5) })
	p999 := newMetric("p99.9", "p99.9-ns/op", func(s Sample) float64 { return percentile(s, 0.999) })
	extra := newMetric("extra", "extra-requests/op", func(s Sample) float64 { return float64(len(s.Waits) - count) })
	return &Scenario{
		Name:     "TailLatency",
		Question: "One request in a hundred is very slow: does a second request help?",
		Meaning:  "Most requests never notice. The slowest few are many times faster, for about one extra request in a hundred.",
		About:    p999, Also: []*Metric{p50, extra, Time},
		Busy:   true, // a thousand timers at once
		Params: Params{"calls": calls, "usual": usual, "hedgeAfter": hedgeAfter},
		Claims: []Claim{{Text: "hedging cuts p99.9 to under a tenth", Style: "hedged", AtMost: 0.1, Of: "plain"}},
		Styles: []Style{{
			Name: "plain", Ideal: slow, Want: want, Outcome: "all",
			Loop: requestTogether(calls...), Go: fetchTogether(noLimit, calls...),
		}, {
			Name: "hedged", Ideal: hedgeAfter + usual, Want: want, Outcome: "all",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				var hedged []*loop.Promise[int]
				for _, c := range calls {
					hedged = append(hedged, loop.New(t.Loop, func(r loop.Resolver[int]) {
						timer := t.SetTimeout(hedgeAfter, func() { e.RequestThen(second(c), r.Settle) })
						e.RequestThen(c, func(answer int, err error) {
							timer.Clear()
							r.Settle(answer, err)
						})
					}))
				}
				return loop.All(t.Loop, hedged...).Await(t)
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				return mapTogether(ctx, noLimit, calls, func(ctx context.Context, c call) (int, error) {
					ctx, cancel := context.WithCancel(ctx)
					defer cancel()
					first, hedge := e.FetchAsync(ctx, c), time.After(hedgeAfter)
					var again <-chan reply
					for {
						select {
						case <-hedge:
							again = e.FetchAsync(ctx, second(c))
						case r := <-first:
							return r.answer, r.err
						case r := <-again:
							return r.answer, r.err
						}
					}
				})
			},
		}},
	}
}

// percentile is taken over requests, each from its first try to its first answer.
func percentile(s Sample, p float64) float64 {
	type span struct{ start, end time.Duration }
	requests := map[string]span{}
	for _, w := range s.Waits {
		r, seen := requests[w.Label]
		if !seen {
			r = span{w.Start, w.End}
		}
		requests[w.Label] = span{r.start, min(r.end, w.End)}
	}
	var latencies []time.Duration
	for _, r := range requests {
		latencies = append(latencies, r.end-r.start)
	}
	slices.Sort(latencies)
	return float64(latencies[int(math.Ceil(p*float64(len(latencies))))-1])
}
