package scenarios

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/waitbench/waitbench/loop"
)

var chapter = &Topic{
	Title:  "The three headline results",
	Suite:  "chapter",
	Advice: "Start every wait that does not need another's answer before you await any of them, and keep long computations off an event loop's thread.",
	order:  1,
}

func init() { register(chapter, twoWaits(), eachItem(), blockedTimer()) }

func twoWaits() *Scenario {
	balance := call{label: "balance", takes: 500 * ms, answer: 1500}
	rate := call{label: "rate", takes: 500 * ms, answer: 92}
	want := []int{1500, 92}
	return &Scenario{
		Name:     "TwoWaits",
		Question: "Two independent requests: one after the other, or together?",
		Meaning: "The second await does not start its request until the first has finished, so the times add up. " +
			"Started together, the two take as long as the slower one. What counts is when they start: " +
			"early awaits them in a row too, but has started both by then.",
		Params: Params{"balance": balance, "rate": rate},
		Claims: []Claim{{Text: "all takes half the time of sequential", Style: "all", AtMost: 0.5, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 1000 * ms, Reference: 1003 * ms, Want: want, Outcome: "1500, 92",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				b, err := e.Request(balance).Await(t)
				if err != nil {
					return nil, err
				}
				r, err := e.Request(rate).Await(t)
				return []int{b, r}, err
			},
			Go: fetchInTurn(balance, rate),
		}, {
			Name: "all", Ideal: 500 * ms, Reference: 501458 * time.Microsecond, Want: want, Outcome: "1500, 92",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return loop.All(t.Loop, e.Request(balance), e.Request(rate)).Await(t)
			},
			Go: fetchTogether(noLimit, balance, rate),
		}, {
			Name: "early", Ideal: 500 * ms, Want: want, Outcome: "1500, 92",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				pendingBalance, pendingRate := e.Request(balance), e.Request(rate)
				b, err := pendingBalance.Await(t)
				if err != nil {
					return nil, err
				}
				r, err := pendingRate.Await(t)
				return []int{b, r}, err
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				pendingBalance, pendingRate := e.FetchAsync(ctx, balance), e.FetchAsync(ctx, rate)
				b, r := <-pendingBalance, <-pendingRate
				return []int{b.answer, r.answer}, errors.Join(b.err, r.err)
			},
		}},
	}
}

func eachItem() *Scenario {
	items, want := numbered("item", 4, 200*ms)
	return &Scenario{
		Name:     "EachItem",
		Question: "A request for each item: a for-of loop, or map + All?",
		Meaning: "An await inside a loop holds the loop up, so each item waits for the one before it. " +
			"Mapping the items to promises starts every request at once, and All keeps the answers in order.",
		Params: Params{"calls": items},
		Claims: []Claim{{Text: "all takes a quarter of the time of sequential", Style: "all", AtMost: 0.25, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 800 * ms, Reference: 805023 * time.Microsecond, Want: want, Outcome: "4 answers",
			Loop: requestInTurn(items...), Go: fetchInTurn(items...),
		}, {
			Name: "all", Ideal: 200 * ms, Reference: 200574 * time.Microsecond, Want: want, Outcome: "4 answers",
			Loop: requestTogether(items...), Go: fetchTogether(noLimit, items...),
		}},
	}
}

// requestInTurn is the for-of loop with an await inside.
func requestInTurn(calls ...call) LoopStyle {
	return func(e *Env, t *loop.Task) (any, error) {
		var answers []int
		for _, c := range calls {
			answer, err := e.Request(c).Await(t)
			if err != nil {
				return nil, err
			}
			answers = append(answers, answer)
		}
		return answers, nil
	}
}

// requestTogether is map + All.
func requestTogether(calls ...call) LoopStyle {
	return func(e *Env, t *loop.Task) (any, error) {
		return loop.All(t.Loop, e.RequestEach(calls)...).Await(t)
	}
}

func fetchInTurn(calls ...call) GoStyle {
	return func(ctx context.Context, e *Env) (any, error) {
		var answers []int
		for _, c := range calls {
			answer, err := e.Fetch(ctx, c)
			if err != nil {
				return nil, err
			}
			answers = append(answers, answer)
		}
		return answers, nil
	}
}

const noLimit = -1

func fetchTogether(limit int, calls ...call) GoStyle {
	return func(ctx context.Context, e *Env) (any, error) {
		return mapTogether(ctx, limit, calls, e.Fetch)
	}
}

// mapTogether calls f for each item on a goroutine, at most limit at a time.
func mapTogether[T, U any](ctx context.Context, limit int, items []T, f func(context.Context, T) (U, error)) ([]U, error) {
	results := make([]U, len(items))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(limit)
	for i, item := range items {
		g.Go(func() (err error) {
			results[i], err = f(ctx, item)
			return err
		})
	}
	return results, g.Wait()
}

func blockedTimer() *Scenario {
	const busy = 1000 * ms
	timerLast, timerFirst := []string{"work done", "timer"}, []string{"timer", "work done"}

	// zeroTimer begins a wait, and returns the callback of the timer that ends it.
	zeroTimer := func(e *Env, fired func()) func() {
		e.Probe()
		end := e.Begin("zero-delay timer")
		return func() {
			end()
			e.Log("timer")
			fired()
		}
	}
	onLoop := func(work func(*Env, *loop.Task) error) LoopStyle {
		return func(e *Env, t *loop.Task) (any, error) {
			timer := loop.New(t.Loop, func(r loop.Resolver[any]) {
				t.SetTimeout(0, zeroTimer(e, func() { r.Resolve(nil) }))
			})
			if err := work(e, t); err != nil {
				return nil, err
			}
			e.Log("work done")
			return timer.Await(t)
		}
	}
	onGo := func(work func(*Env)) GoStyle {
		return func(_ context.Context, e *Env) (any, error) {
			fired := make(chan struct{})
			time.AfterFunc(0, zeroTimer(e, func() { close(fired) }))
			work(e)
			e.Log("work done")
			<-fired
			return nil, nil
		}
	}
	blocking := onGo(func(e *Env) { e.Work(busy) })

	return &Scenario{
		Name:     "BlockedTimer",
		Question: "How late does a zero-delay timer fire behind a second of busy looping?",
		Meaning: "An event loop runs each callback to its end, so the timer waits for all of the busy loop. " +
			"With the work on a worker it fires after the shortest delay that a loop allows, a millisecond. " +
			"In plain Go it is not held up, even with one processor (oneproc): " +
			"the runtime preempts a goroutine that has run for about ten milliseconds.",
		About: Lag, Also: []*Metric{Late}, Busy: true,
		Params: Params{"busy": busy},
		Claims: []Claim{
			{Text: "blocking holds the timer for all of the work", Style: "blocking", AtLeast: busy.Seconds(), Engines: eventLoops},
			{Text: "a worker leaves the timer on time", Style: "worker", AtMost: 0.05, Of: "blocking", Engines: eventLoops},
			{Text: "Go does not hold the timer up", Style: "blocking", AtMost: busy.Seconds() / 10, Engines: []Engine{Go}, Only: Real},
			{Text: "nor does it with one processor", Style: "oneproc", AtMost: busy.Seconds() / 10},
		},
		Styles: []Style{{
			Name: "blocking", Ideal: busy, Reference: busy,
			Events: timerLast, Outcome: "timer last", GoEvents: timerFirst, GoOutcome: "timer first",
			Loop: onLoop(func(e *Env, _ *loop.Task) error {
				e.Work(busy)
				return nil
			}),
			Go: blocking,
		}, {
			Name: "worker", Ideal: busy, Events: timerFirst, GoEvents: timerFirst, Outcome: "timer first",
			Loop: onLoop(func(e *Env, t *loop.Task) error {
				_, err := loop.Go(t.Loop, func(context.Context) (struct{}, error) {
					e.Work(busy)
					return struct{}{}, nil
				}).Await(t)
				return err
			}),
			Go: onGo(func(e *Env) {
				var worker sync.WaitGroup
				worker.Go(func() { e.Work(busy) })
				worker.Wait()
			}),
		}, {
			Name: "oneproc", Ideal: busy, GoEvents: timerFirst, Outcome: "timer first", Only: Real,
			Go: func(ctx context.Context, e *Env) (any, error) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
				return blocking(ctx, e)
			},
		}},
	}
}
