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
	Title: "The three headline results",
	Suite: "chapter",
	Advice: "Start every wait that does not need another's answer before you await any of them, " +
		"and keep long computations off an event loop's thread.",
	order: 1,
}

func init() { register(chapter, twoWaits, eachItem, blockedTimer) }

var (
	balance = call{label: "balance", takes: 500 * ms, answer: 1500}
	rate    = call{label: "rate", takes: 500 * ms, answer: 92}
)

var twoWaits = &Scenario{
	Name:     "TwoWaits",
	Question: "Two independent requests: one after the other, or together?",
	Meaning: "The second await does not start its request until the first has finished, so the times add up. " +
		"Started together, the two take as long as the slower one. What counts is when they start: " +
		"early awaits them in a row too, but has started both by then.",
	Params: Params{"balance": balance, "rate": rate},
	Claims: []Claim{{Style: "all", Is: atMost(0.6), Of: "sequential"}},
	Want:   []int{1500, 92}, Outcome: "1500, 92",
	Styles: []Style{{
		Name: "sequential", Loop: twoWaitsSequential, Go: twoWaitsSequentialGo,
		Ideal: 1000 * ms, Reference: 1003 * ms,
	}, {
		Name: "all", Loop: twoWaitsAll, Go: twoWaitsAllGo,
		Ideal: 500 * ms, Reference: 501458 * time.Microsecond,
	}, {
		Name: "early", Loop: twoWaitsEarly, Go: twoWaitsEarlyGo,
		Ideal: 500 * ms,
	}},
}

func twoWaitsSequential(e *Env, t *loop.Task) (any, error) {
	b, err := e.Request(balance).Await(t)
	if err != nil {
		return nil, err
	}
	r, err := e.Request(rate).Await(t)
	return []int{b, r}, err
}

func twoWaitsAll(e *Env, t *loop.Task) (any, error) {
	return loop.All(t.Loop, e.Request(balance), e.Request(rate)).Await(t)
}

func twoWaitsEarly(e *Env, t *loop.Task) (any, error) {
	pendingBalance := e.Request(balance)
	pendingRate := e.Request(rate)
	b, err := pendingBalance.Await(t)
	if err != nil {
		return nil, err
	}
	r, err := pendingRate.Await(t)
	return []int{b, r}, err
}

func twoWaitsSequentialGo(ctx context.Context, e *Env) (any, error) {
	b, err := e.Fetch(ctx, balance)
	if err != nil {
		return nil, err
	}
	r, err := e.Fetch(ctx, rate)
	return []int{b, r}, err
}

func twoWaitsAllGo(ctx context.Context, e *Env) (any, error) {
	var b, r int
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		b, err = e.Fetch(ctx, balance)
		return err
	})
	g.Go(func() (err error) {
		r, err = e.Fetch(ctx, rate)
		return err
	})
	err := g.Wait()
	return []int{b, r}, err
}

func twoWaitsEarlyGo(ctx context.Context, e *Env) (any, error) {
	pendingBalance := e.FetchAsync(ctx, balance)
	pendingRate := e.FetchAsync(ctx, rate)
	b := <-pendingBalance
	r := <-pendingRate
	return []int{b.answer, r.answer}, errors.Join(b.err, r.err)
}

var items = numbered("item", 4, 200*ms)

var eachItem = &Scenario{
	Name:     "EachItem",
	Question: "A request for each item: a for-of loop, or map + All?",
	Meaning: "An await inside a loop holds the loop up, so each item waits for the one before it. " +
		"Mapping the items to promises starts every request at once, and All keeps the answers in order.",
	Params: Params{"items": items},
	Claims: []Claim{{Style: "all", Is: atMost(0.33), Of: "sequential"}},
	Want:   answersOf(items), Outcome: "4 answers",
	Styles: []Style{{
		Name: "sequential", Loop: eachItemSequential, Go: eachItemSequentialGo,
		Ideal: 800 * ms, Reference: 805023 * time.Microsecond,
	}, {
		Name: "all", Loop: eachItemAll, Go: eachItemAllGo,
		Ideal: 200 * ms, Reference: 200574 * time.Microsecond,
	}},
}

func eachItemSequential(e *Env, t *loop.Task) (any, error) {
	var answers []int
	for _, item := range items {
		answer, err := e.Request(item).Await(t)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

func eachItemAll(e *Env, t *loop.Task) (any, error) {
	var pending []*loop.Promise[int]
	for _, item := range items {
		pending = append(pending, e.Request(item))
	}
	return loop.All(t.Loop, pending...).Await(t)
}

func eachItemSequentialGo(ctx context.Context, e *Env) (any, error) {
	var answers []int
	for _, item := range items {
		answer, err := e.Fetch(ctx, item)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

func eachItemAllGo(ctx context.Context, e *Env) (any, error) {
	answers := make([]int, len(items))
	g, ctx := errgroup.WithContext(ctx)
	for i, item := range items {
		g.Go(func() (err error) {
			answers[i], err = e.Fetch(ctx, item)
			return err
		})
	}
	return answers, g.Wait()
}

const busyTime = 1000 * ms

var (
	timerFirst = []string{"timer", "work done"}
	timerLast  = []string{"work done", "timer"}
)

var blockedTimer = &Scenario{
	Name:     "BlockedTimer",
	Question: "How late does a zero-delay timer fire behind a second of busy looping?",
	Meaning: "An event loop runs each callback to its end, so the timer waits for all of the busy loop. " +
		"With the work on a worker it fires after the shortest delay that a loop allows, a millisecond. " +
		"In plain Go it does not wait for the work, even with one processor (oneproc): " +
		"the runtime preempts a goroutine that has run for ten to twenty milliseconds.",
	About: Lag, Also: []*Metric{Time}, Busy: true,
	Params: Params{"busyTime": busyTime},
	Claims: []Claim{
		{Style: "blocking", Is: atLeast(busyTime.Seconds()), Engines: eventLoops},
		{Style: "worker", Is: atMost(0.1)},
		{Style: "blocking", Is: atMost(0.1), Engines: []Engine{Go}, Only: Real},
		{Style: "oneproc", Is: atMost(0.1)},
	},
	Styles: []Style{{
		Name: "blocking", Loop: blockedTimerBlocking, Go: blockedTimerBlockingGo,
		Ideal: busyTime, Events: timerLast, Outcome: "timer last", GoEvents: timerFirst, GoOutcome: "timer first",
	}, {
		Name: "worker", Loop: blockedTimerWorker, Go: blockedTimerWorkerGo,
		Ideal: busyTime, Events: timerFirst, GoEvents: timerFirst, Outcome: "timer first",
	}, {
		Name: "oneproc", Go: blockedTimerOneProcGo, Only: Real,
		Ideal: busyTime, Want: 1, GoEvents: timerFirst, Outcome: "timer first",
	}},
}

func blockedTimerBlocking(e *Env, t *loop.Task) (any, error) {
	callback, fired := e.WatchTimer()
	t.SetTimeout(0, callback)
	e.Work(busyTime)
	e.Log("work done")
	return fired.Await(t)
}

func blockedTimerWorker(e *Env, t *loop.Task) (any, error) {
	callback, fired := e.WatchTimer()
	t.SetTimeout(0, callback)
	worker := loop.Go(t.Loop, func(context.Context) (struct{}, error) {
		e.Work(busyTime)
		return struct{}{}, nil
	})
	if _, err := worker.Await(t); err != nil {
		return nil, err
	}
	e.Log("work done")
	return fired.Await(t)
}

func blockedTimerBlockingGo(_ context.Context, e *Env) (any, error) {
	callback, fired := e.WatchGoTimer()
	time.AfterFunc(0, callback)
	e.Work(busyTime)
	e.Log("work done")
	<-fired
	return nil, nil
}

func blockedTimerWorkerGo(_ context.Context, e *Env) (any, error) {
	callback, fired := e.WatchGoTimer()
	time.AfterFunc(0, callback)
	var worker sync.WaitGroup
	worker.Go(func() { e.Work(busyTime) })
	worker.Wait()
	e.Log("work done")
	<-fired
	return nil, nil
}

func blockedTimerOneProcGo(_ context.Context, e *Env) (any, error) {
	before := runtime.GOMAXPROCS(1)
	defer runtime.GOMAXPROCS(before)

	callback, fired := e.WatchGoTimer()
	time.AfterFunc(0, callback)
	e.Work(busyTime)
	e.Log("work done")
	<-fired
	return runtime.GOMAXPROCS(0), nil // how many processors it had
}
