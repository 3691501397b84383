package scenarios

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var sequences = &Topic{
	Title: "Steps and streams",
	Suite: "waiting",
	Advice: "Choose between callbacks, then and await for clarity: the time is the same. " +
		"To read a stream faster, start its requests ahead of the reader.",
	order: 3,
}

func init() { register(sequences, steps, interleave, blocks, interval) }

var (
	addressStep = call{label: "address", takes: 30 * ms, answer: 7}
	balanceStep = call{label: "balance", takes: 30 * ms, key: 7, answer: 1500}
	rateStep    = call{label: "rate", takes: 30 * ms, key: 1500, answer: 92}
)

const worth = "138000 RUB"

var steps = &Scenario{
	Name:     "Steps",
	Question: "Are callbacks, then or await faster for three dependent steps?",
	Meaning:  "They are three spellings of the same waits, and take the same time.",
	Params:   Params{"address": addressStep, "balance": balanceStep, "rate": rateStep},
	Claims: []Claim{
		{Style: "then", Is: between(0.9, 1.1), Of: "callbacks"},
		{Style: "await", Is: between(0.9, 1.1), Of: "callbacks", Engines: eventLoops},
	},
	Want: worth,
	Styles: []Style{
		{Name: "callbacks", Loop: stepsCallbacks, Ideal: 90 * ms},
		{Name: "then", Loop: stepsThen, Ideal: 90 * ms},
		{Name: "await", Loop: stepsAwait, Go: stepsAwaitGo, Ideal: 90 * ms},
	},
}

func price(balance, rate int) string { return fmt.Sprint(balance*rate, " RUB") }

func stepsCallbacks(e *Env, t *loop.Task) (any, error) {
	return loop.New(t.Loop, func(done loop.Resolver[string]) {
		e.RequestThen(addressStep, func(a int, err error) {
			if err != nil {
				done.Reject(err)
				return
			}
			e.RequestThen(balanceStep.of(a), func(b int, err error) {
				if err != nil {
					done.Reject(err)
					return
				}
				e.RequestThen(rateStep.of(b), func(r int, err error) {
					done.Settle(price(b, r), err)
				})
			})
		})
	}).Await(t)
}

func stepsThen(e *Env, t *loop.Task) (any, error) {
	funds := loop.ThenPromise(e.Request(addressStep), func(a int) *loop.Promise[int] {
		return e.Request(balanceStep.of(a))
	})
	return loop.ThenPromise(funds, func(b int) *loop.Promise[string] {
		return loop.Then(e.Request(rateStep.of(b)), func(r int) (string, error) {
			return price(b, r), nil
		})
	}).Await(t)
}

func stepsAwait(e *Env, t *loop.Task) (any, error) {
	a, err := e.Request(addressStep).Await(t)
	if err != nil {
		return nil, err
	}
	b, err := e.Request(balanceStep.of(a)).Await(t)
	if err != nil {
		return nil, err
	}
	r, err := e.Request(rateStep.of(b)).Await(t)
	return price(b, r), err
}

func stepsAwaitGo(ctx context.Context, e *Env) (any, error) {
	a, err := e.Fetch(ctx, addressStep)
	if err != nil {
		return nil, err
	}
	b, err := e.Fetch(ctx, balanceStep.of(a))
	if err != nil {
		return nil, err
	}
	r, err := e.Fetch(ctx, rateStep.of(b))
	return price(b, r), err
}

const stepsEach, stepPause = 3, 10 * ms

var (
	aThenB = []string{"A0", "A1", "A2", "B0", "B1", "B2"}
	aWithB = []string{"A0", "B0", "A1", "B1", "A2", "B2"}
)

var interleave = &Scenario{
	Name:     "Interleave",
	Question: "How do two workers share one thread?",
	Meaning: "Each await lets the other worker take a step, so their pauses overlap. " +
		"On a loop the order is always the same; goroutines promise none.",
	Params: Params{"steps": stepsEach, "pause": stepPause},
	Claims: []Claim{{Style: "all", Is: atMost(0.75), Of: "sequential"}},
	Styles: []Style{{
		Name: "sequential", Loop: interleaveSequential, Go: interleaveSequentialGo,
		Ideal: 60 * ms, Want: []int{3, 3}, Events: aThenB, GoEvents: aThenB, Outcome: "A A A B B B",
	}, {
		Name: "all", Loop: interleaveAll, Go: interleaveAllGo,
		Ideal: 30 * ms, Want: []int{3, 3}, Events: aWithB, Outcome: "A B A B A B", GoOutcome: "any order",
	}},
}

// startWorker logs each of its steps, and pauses after it.
func startWorker(e *Env, name string) *loop.Promise[int] {
	return loop.Async(e.Loop, func(t *loop.Task) (done int, _ error) {
		for ; done < stepsEach; done++ {
			step := fmt.Sprint(name, done)
			e.Log(step)
			if _, err := e.Request(call{label: step, takes: stepPause}).Await(t); err != nil {
				return done, err
			}
		}
		return done, nil
	})
}

func interleaveSequential(e *Env, t *loop.Task) (any, error) {
	a, err := startWorker(e, "A").Await(t)
	if err != nil {
		return nil, err
	}
	b, err := startWorker(e, "B").Await(t)
	return []int{a, b}, err
}

func interleaveAll(e *Env, t *loop.Task) (any, error) {
	return loop.All(t.Loop, startWorker(e, "A"), startWorker(e, "B")).Await(t)
}

// runWorker logs each of its steps, and pauses after it.
func runWorker(ctx context.Context, e *Env, name string) (done int, _ error) {
	for ; done < stepsEach; done++ {
		step := fmt.Sprint(name, done)
		e.Log(step)
		if _, err := e.Fetch(ctx, call{label: step, takes: stepPause}); err != nil {
			return done, err
		}
	}
	return done, nil
}

func interleaveSequentialGo(ctx context.Context, e *Env) (any, error) {
	a, err := runWorker(ctx, e, "A")
	if err != nil {
		return nil, err
	}
	b, err := runWorker(ctx, e, "B")
	return []int{a, b}, err
}

func interleaveAllGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, []string{"A", "B"}, func(ctx context.Context, name string) (int, error) {
		return runWorker(ctx, e, name)
	})
}

// The answer for a block is its number of transactions.
var chain = []call{
	{label: "block 101", takes: 50 * ms, answer: 2},
	{label: "block 102", takes: 50 * ms, answer: 0},
	{label: "block 103", takes: 50 * ms, answer: 1},
	{label: "block 104", takes: 50 * ms, answer: 2},
}

var blocks = &Scenario{
	Name:     "Blocks",
	Question: "Does an async generator overlap its requests?",
	Meaning: "No: it asks for the next block only when the reader does. " +
		"Prefetching keeps the order and overlaps the waits.",
	Params: Params{"chain": chain},
	Claims: []Claim{{Style: "prefetch", Is: atMost(0.4), Of: "sequential"}},
	Want:   answersOf(chain), Outcome: "4 in order",
	Styles: []Style{
		{Name: "sequential", Loop: blocksSequential, Go: blocksSequentialGo, Ideal: 200 * ms},
		{Name: "prefetch", Loop: blocksPrefetch, Go: blocksPrefetchGo, Ideal: 50 * ms},
	},
}

func readAll(stream iter.Seq2[int, error]) ([]int, error) {
	var read []int
	for item, err := range stream {
		if err != nil {
			return nil, err
		}
		read = append(read, item)
	}
	return read, nil
}

func blocksSequential(e *Env, t *loop.Task) (any, error) {
	stream := loop.Generator[int](func(t *loop.Task, yield func(int) bool) error {
		for _, block := range chain {
			answer, err := e.Request(block).Await(t)
			if err != nil || !yield(answer) {
				return err
			}
		}
		return nil
	})
	return readAll(stream.All(t))
}

func blocksPrefetch(e *Env, t *loop.Task) (any, error) {
	stream := loop.Generator[int](func(t *loop.Task, yield func(int) bool) error {
		started := e.RequestEach(chain)
		for _, pending := range started {
			answer, err := pending.Await(t)
			if err != nil || !yield(answer) {
				return err
			}
		}
		return nil
	})
	return readAll(stream.All(t))
}

func blocksSequentialGo(ctx context.Context, e *Env) (any, error) {
	stream := func(yield func(int, error) bool) {
		for _, block := range chain {
			if !yield(e.Fetch(ctx, block)) {
				return
			}
		}
	}
	return readAll(stream)
}

func blocksPrefetchGo(ctx context.Context, e *Env) (any, error) {
	stream := func(yield func(int, error) bool) {
		var started []<-chan Reply
		for _, block := range chain {
			started = append(started, e.FetchAsync(ctx, block))
		}
		for _, pending := range started {
			r := <-pending
			if !yield(r.answer, r.err) {
				return
			}
		}
	}
	return readAll(stream)
}

const lastTick, period = 5, 20 * ms

var interval = &Scenario{
	Name:     "Interval",
	Question: "Does an interval keep time, and stop when it is cleared?",
	Meaning: "The loop, like Node, counts each period from the start of the last tick, so its lateness adds up; " +
		"Go's Ticker keeps to the first schedule. No tick comes after clearing.",
	Params: Params{"lastTick": lastTick, "period": period},
	Styles: []Style{
		{Name: "interval", Loop: intervalTicks, Go: intervalTicksGo, Ideal: 100 * ms, Want: 5, Outcome: "5 ticks"},
	},
}

func intervalTicks(e *Env, t *loop.Task) (any, error) {
	ticks := 0
	cleared := loop.New(t.Loop, func(r loop.Resolver[int]) {
		var timer *loop.Timer
		endWait := e.Begin("tick")
		timer = t.SetInterval(period, func() {
			endWait()
			ticks++
			if ticks == lastTick {
				timer.Clear()
				r.Resolve(ticks)
				return
			}
			endWait = e.Begin("tick")
		})
	})
	if _, err := cleared.Await(t); err != nil {
		return nil, err
	}
	e.StopClock()

	_, err := t.Sleep(2 * period).Await(t) // time enough for a tick too many
	return ticks, err
}

func intervalTicksGo(_ context.Context, e *Env) (any, error) {
	ticks := 0
	ticker := time.NewTicker(period)
	for ticks < lastTick {
		endWait := e.Begin("tick")
		<-ticker.C
		endWait()
		ticks++
	}
	ticker.Stop()
	e.StopClock()

	select {
	case <-ticker.C:
		ticks++
	case <-time.After(2 * period): // time enough for a tick too many
	}
	return ticks, nil
}
