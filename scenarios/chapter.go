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
		params: params{"balance": balance, "rate": rate},
		Claims: []Claim{{Text: "all takes half the time of sequential", Style: "all", AtMost: 0.5, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 1000 * ms, Reference: 1003 * ms, want: want, Outcome: "1500, 92",
			onLoop: func(e *env, t *loop.Task) (any, error) {
				b, err := e.request(balance).Await(t)
				if err != nil {
					return nil, err
				}
				r, err := e.request(rate).Await(t)
				return []int{b, r}, err
			},
			onGo: fetchInTurn(balance, rate),
		}, {
			Name: "all", Ideal: 500 * ms, Reference: 501458 * time.Microsecond, want: want, Outcome: "1500, 92",
			onLoop: func(e *env, t *loop.Task) (any, error) {
				return loop.All(t.Loop, e.request(balance), e.request(rate)).Await(t)
			},
			onGo: fetchTogether(noLimit, balance, rate),
		}, {
			Name: "early", Ideal: 500 * ms, want: want, Outcome: "1500, 92",
			onLoop: func(e *env, t *loop.Task) (any, error) {
				pendingBalance, pendingRate := e.request(balance), e.request(rate)
				b, err := pendingBalance.Await(t)
				if err != nil {
					return nil, err
				}
				r, err := pendingRate.Await(t)
				return []int{b, r}, err
			},
			onGo: func(ctx context.Context, e *env) (any, error) {
				pendingBalance, pendingRate := e.fetchAsync(ctx, balance), e.fetchAsync(ctx, rate)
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
		params: params{"calls": items},
		Claims: []Claim{{Text: "all takes a quarter of the time of sequential", Style: "all", AtMost: 0.25, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 800 * ms, Reference: 805023 * time.Microsecond, want: want, Outcome: "4 answers",
			onLoop: requestInTurn(items...), onGo: fetchInTurn(items...),
		}, {
			Name: "all", Ideal: 200 * ms, Reference: 200574 * time.Microsecond, want: want, Outcome: "4 answers",
			onLoop: requestTogether(items...), onGo: fetchTogether(noLimit, items...),
		}},
	}
}

// requestInTurn is the for-of loop with an await inside.
func requestInTurn(calls ...call) loopStyle {
	return func(e *env, t *loop.Task) (any, error) {
		var answers []int
		for _, c := range calls {
			answer, err := e.request(c).Await(t)
			if err != nil {
				return nil, err
			}
			answers = append(answers, answer)
		}
		return answers, nil
	}
}

// requestTogether is map + All.
func requestTogether(calls ...call) loopStyle {
	return func(e *env, t *loop.Task) (any, error) {
		return loop.All(t.Loop, e.requestEach(calls)...).Await(t)
	}
}

func fetchInTurn(calls ...call) goStyle {
	return func(ctx context.Context, e *env) (any, error) {
		var answers []int
		for _, c := range calls {
			answer, err := e.fetch(ctx, c)
			if err != nil {
				return nil, err
			}
			answers = append(answers, answer)
		}
		return answers, nil
	}
}

const noLimit = -1

func fetchTogether(limit int, calls ...call) goStyle {
	return func(ctx context.Context, e *env) (any, error) {
		return mapTogether(ctx, limit, calls, e.fetch)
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
	zeroTimer := func(e *env, fired func()) func() {
		e.probe()
		end := e.begin("zero-delay timer")
		return func() {
			end()
			e.log("timer")
			fired()
		}
	}
	onLoop := func(work func(*env, *loop.Task) error) loopStyle {
		return func(e *env, t *loop.Task) (any, error) {
			timer := loop.New(t.Loop, func(r loop.Resolver[any]) {
				t.SetTimeout(0, zeroTimer(e, func() { r.Resolve(nil) }))
			})
			if err := work(e, t); err != nil {
				return nil, err
			}
			e.log("work done")
			return timer.Await(t)
		}
	}
	onGo := func(work func(*env)) goStyle {
		return func(_ context.Context, e *env) (any, error) {
			fired := make(chan struct{})
			time.AfterFunc(0, zeroTimer(e, func() { close(fired) }))
			work(e)
			e.log("work done")
			<-fired
			return nil, nil
		}
	}
	blocking := onGo(func(e *env) { e.work(busy) })

	return &Scenario{
		Name:     "BlockedTimer",
		Question: "How late does a zero-delay timer fire behind a second of busy looping?",
		Meaning: "An event loop runs each callback to its end, so the timer waits for all of the busy loop. " +
			"With the work on a worker it fires after the shortest delay that a loop allows, a millisecond. " +
			"In plain Go it is not held up, even with one processor (oneproc): " +
			"the runtime preempts a goroutine that has run for about ten milliseconds.",
		About: Lag, Also: []*Metric{Late}, Busy: true,
		params: params{"busy": busy},
		Claims: []Claim{
			{Text: "blocking holds the timer for all of the work", Style: "blocking", AtLeast: busy.Seconds(), Engines: eventLoops},
			{Text: "a worker leaves the timer on time", Style: "worker", AtMost: 0.05, Of: "blocking", Engines: eventLoops},
			{Text: "Go does not hold the timer up", Style: "blocking", AtMost: busy.Seconds() / 10, Engines: []Engine{Go}, Only: Real},
			{Text: "nor does it with one processor", Style: "oneproc", AtMost: busy.Seconds() / 10},
		},
		Styles: []Style{{
			Name: "blocking", Ideal: busy, Reference: busy,
			events: timerLast, Outcome: "timer last", goEvents: timerFirst, GoOutcome: "timer first",
			onLoop: onLoop(func(e *env, _ *loop.Task) error {
				e.work(busy)
				return nil
			}),
			onGo: blocking,
		}, {
			Name: "worker", Ideal: busy, events: timerFirst, goEvents: timerFirst, Outcome: "timer first",
			onLoop: onLoop(func(e *env, t *loop.Task) error {
				_, err := loop.Go(t.Loop, func(context.Context) (struct{}, error) {
					e.work(busy)
					return struct{}{}, nil
				}).Await(t)
				return err
			}),
			onGo: onGo(func(e *env) {
				var worker sync.WaitGroup
				worker.Go(func() { e.work(busy) })
				worker.Wait()
			}),
		}, {
			Name: "oneproc", Ideal: busy, goEvents: timerFirst, Outcome: "timer first", Only: Real,
			onGo: func(ctx context.Context, e *env) (any, error) {
				defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
				return blocking(ctx, e)
			},
		}},
	}
}
