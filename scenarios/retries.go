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

func init() { register(retries, retry(), retryStorm()) }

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

func doubling(first time.Duration) backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, Multiplier: 2, MaxInterval: time.Minute}
}

func retry() *Scenario {
	const maxTries, firstPause, linearStep, goodTry = 5, 100 * ms, 1000 * ms, 3
	errRefused := errors.New("access refused")

	flaky := func(try int) error {
		if try < goodTry {
			return errDown
		}
		return nil
	}
	broken := func(try int) error { return fmt.Errorf("try %d failed", try) }
	refusing := func(int) error { return errRefused }

	exponential := func() backoff.BackOff { return doubling(firstPause) }
	linear := func() backoff.BackOff {
		return &schedule{pauses: []time.Duration{linearStep, 2 * linearStep, 3 * linearStep, 4 * linearStep}}
	}

	// style retries a service that fails at once, and gives the tries and the last error.
	style := func(name string, ideal time.Duration, pauses func() backoff.BackOff, service func(try int) error, outcome string) Style {
		attempt := func(tries *int, permanent func(error) error) call {
			*tries++
			err := service(*tries)
			if errors.Is(err, errRefused) {
				err = permanent(err)
			}
			return call{label: fmt.Sprint("try ", *tries), err: err}
		}
		describe := func(tries int, err error) string {
			if err != nil {
				return fmt.Sprint(tries, ": ", err)
			}
			return fmt.Sprint(tries, ": ok")
		}
		return Style{
			Name: name, Ideal: ideal, Want: outcome, Outcome: outcome,
			Loop: func(e *Env, t *loop.Task) (any, error) {
				tries := 0
				_, err := loop.Retry(t.Context(), t.Loop, maxTries, pauses(), func(t *loop.Task) (int, error) {
					return e.Request(attempt(&tries, loop.Permanent)).Await(t)
				}).Await(t)
				return describe(tries, err), nil
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				tries := 0
				_, err := backoff.Retry(ctx, func() (int, error) {
					return e.Fetch(ctx, attempt(&tries, backoff.Permanent))
				}, backoff.WithBackOff(pauses()), backoff.WithMaxTries(maxTries))
				return describe(tries, err), nil
			},
		}
	}
	return &Scenario{
		Name:     "Retry",
		Question: "What does each way of retrying cost?",
		Meaning: "The failures are instant, so all of the time is pauses. The outcome gives the number of tries, " +
			"and the last error. An error that trying again cannot mend is returned at once.",
		Params: Params{"maxTries": maxTries, "firstPause": firstPause, "linearStep": linearStep, "goodTry": goodTry, "refused": errRefused},
		Claims: []Claim{{Text: "short doubling pauses take a tenth of the time of long linear ones", Style: "exponential", AtMost: 0.1, Of: "linear"}},
		Styles: []Style{
			style("exponential", 300*ms, exponential, flaky, "3: ok"),
			style("linear", 3000*ms, linear, flaky, "3: ok"),
			style("exhausted", 1500*ms, exponential, broken, "5: try 5 failed"),
			style("permanent", 0, exponential, refusing, "1: access refused"),
		},
	}
}

func retryStorm() *Scenario {
	const clients, firstPause, maxJitter, window = 100, 100, 100, 10 * ms

	// A plan holds each client's two pauses, in whole milliseconds. The first
	// retry fails too, and the second succeeds.
	plans := map[string][][]int{}
	random := rand.New(rand.NewPCG(1, 2))
	for range clients {
		plans["immediate"] = append(plans["immediate"], []int{0, 0})
		plans["backoff"] = append(plans["backoff"], []int{firstPause, 2 * firstPause})
		plans["jitter"] = append(plans["jitter"], []int{firstPause + random.IntN(maxJitter+1), 2*firstPause + random.IntN(maxJitter+1)})
	}
	pauses := func(plan []int) *schedule {
		return &schedule{pauses: []time.Duration{time.Duration(plan[0]) * ms, time.Duration(plan[1]) * ms}}
	}
	tries := []call{{label: "request", err: errDown}, {label: "retry", err: errDown}, {label: "retry", answer: 1}}

	style := func(name string) Style {
		var slowest int
		for _, plan := range plans[name] {
			slowest = max(slowest, plan[0]+plan[1])
		}
		return Style{
			Name: name, Ideal: time.Duration(slowest) * ms, Want: slices.Repeat([]int{1}, clients), Outcome: "100 answers",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return loop.Map(t.Loop, plans[name], clients, func(t *loop.Task, plan []int) (int, error) {
					policy := pauses(plan)
					return loop.Retry(t.Context(), t.Loop, len(tries), policy, func(t *loop.Task) (int, error) {
						return e.Request(tries[policy.next]).Await(t)
					}).Await(t)
				}).Await(t)
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				return mapTogether(ctx, noLimit, plans[name], func(ctx context.Context, plan []int) (int, error) {
					policy := pauses(plan)
					return backoff.Retry(ctx, func() (int, error) { return e.Fetch(ctx, tries[policy.next]) }, backoff.WithBackOff(policy))
				})
			},
		}
	}
	peak := newMetric("peak retries", "peak-retries/op", func(s Sample) float64 {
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
	})
	return &Scenario{
		Name:     "RetryStorm",
		Question: "A hundred clients fail together: how many retries hit the server in any 10 ms?",
		Meaning:  "A backoff alone only moves the crowd to a later moment. Jitter spreads it out.",
		About:    peak, Also: []*Metric{Time},
		Params: Params{"plans": plans, "tries": tries},
		Claims: []Claim{
			{Text: "backoff alone brings the whole crowd back at once", Style: "backoff", AtLeast: clients},
			{Text: "jitter cuts the peak to under a third", Style: "jitter", AtMost: 1.0 / 3, Of: "backoff"},
		},
		Styles: []Style{style("immediate"), style("backoff"), style("jitter")},
	}
}
