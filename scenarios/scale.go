package scenarios

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/sourcegraph/conc/iter"
	"golang.org/x/sync/errgroup"

	"github.com/waitbench/waitbench/loop"
)

var scale = &Topic{
	Title: "Very many waits at once",
	Suite: "cost",
	Advice: "For a very large number of waits, use a promise for each and not a task or a goroutine: " +
		"a promise is under a hundred bytes, and a stack is kilobytes.",
	Peers: true,
	order: 11,
}

func init() { register(scale, fanOut(), doxbee(), parallel()) }

// The waits here are not recorded, since that would cost more than they do.
// Each gives 1, and a style returns the sum.

func total(ones []int, err error) (sum int, _ error) {
	for _, v := range ones {
		sum += v
	}
	return sum, err
}

// allOf starts n promises, awaits them under one All, and adds up their values.
func allOf(t *loop.Task, n int, start func() *loop.Promise[int]) (int, error) {
	promises := make([]*loop.Promise[int], n)
	for i := range promises {
		promises[i] = start()
	}
	return total(loop.All(t.Loop, promises...).Await(t))
}

// tasksOf is allOf for n calls of an async function.
func tasksOf(t *loop.Task, n int, f func(*loop.Task) (int, error)) (int, error) {
	return allOf(t, n, func() *loop.Promise[int] { return loop.Async(t.Loop, f) })
}

// timersOf is allOf for n timers.
func timersOf(t *loop.Task, n int, wait time.Duration) (int, error) {
	return allOf(t, n, func() *loop.Promise[int] { return loop.Delay(t.Loop, wait, 1) })
}

// channelsOf is timersOf in plain Go, which needs no goroutine for a timer.
func channelsOf(n int, wait time.Duration) (fired int) {
	timers := make([]<-chan time.Time, n)
	for i := range timers {
		timers[i] = time.After(wait)
	}
	for _, timer := range timers {
		<-timer
		fired++
	}
	return fired
}

// goroutinesOf calls f on n goroutines, and adds up the results.
func goroutinesOf(n int, f func() int) int {
	results := make([]int, n)
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() { results[i] = f() })
	}
	wg.Wait()
	sum, _ := total(results, nil)
	return sum
}

func fanOut() *Scenario {
	const wait = 200 * ms
	sleep := func() int {
		time.Sleep(wait)
		return 1
	}

	styles := []Style{{
		Name: "promises",
		Loop: func(e *Env, t *loop.Task) (any, error) { return timersOf(t, e.N, wait) },
		Go:   func(_ context.Context, e *Env) (any, error) { return channelsOf(e.N, wait), nil },
	}, {
		Name: "tasks",
		Loop: func(e *Env, t *loop.Task) (any, error) {
			return tasksOf(t, e.N, func(t *loop.Task) (int, error) { return loop.Delay(t.Loop, wait, 1).Await(t) })
		},
		Go: func(_ context.Context, e *Env) (any, error) {
			results, sum := make(chan int, e.N), 0
			for range e.N {
				go func() { results <- sleep() }()
			}
			for range e.N {
				sum += <-results
			}
			return sum, nil
		},
	}, {
		Name: "waitgroup",
		Go:   func(_ context.Context, e *Env) (any, error) { return goroutinesOf(e.N, sleep), nil },
	}, {
		Name: "errgroup",
		Go: func(_ context.Context, e *Env) (any, error) {
			results := make([]int, e.N)
			var g errgroup.Group
			for i := range results {
				g.Go(func() error { results[i] = sleep(); return nil })
			}
			return total(results, g.Wait())
		},
	}, {
		Name: "conc",
		Go: func(_ context.Context, e *Env) (any, error) {
			results := make([]int, e.N)
			iter.Iterator[int]{MaxGoroutines: e.N}.ForEach(results, func(result *int) { *result = sleep() })
			return total(results, nil)
		},
	}}
	s := &Scenario{
		Name:     "FanOut",
		Question: "What do ten thousand to a million waits at once cost?",
		Meaning: "The lateness is mostly the time to start the waits. A task on loop needs a stack, as a goroutine does, " +
			"and all of them exist at once, because no timer fires until the last has started.",
		About: Late, Also: []*Metric{RSS}, Busy: true, RealOnly: true, InTurns: true, Isolated: true,
		Params: Params{"wait": wait},
		Claims: []Claim{{Text: "on loop, promises take less memory than tasks", Metric: RSS, Style: "promises", AtMost: 0.75, Of: "tasks", Engines: []Engine{Loop}}},
	}
	for _, n := range []int{10_000, 100_000, 1_000_000} {
		for _, style := range styles {
			style.N, style.Ideal, style.Want, style.Outcome = n, wait, n, "all"
			s.Styles = append(s.Styles, style)
		}
	}
	return s
}

// bluebird returns one of the two workloads of the bluebird library's benchmark:
// ten thousand jobs at once, each with some waits of a millisecond.
func bluebird(s Scenario, waits, repeats int, ideal time.Duration, job func(*loop.Task) (int, error), goJob func() int) *Scenario {
	const jobs = 10_000
	s.Busy, s.RealOnly, s.InTurns, s.Repeats = true, true, true, repeats
	s.Params = Params{"jobs": jobs, "waits": waits, "wait": ms}
	s.Styles = []Style{{
		Name: "await", Ideal: ideal, Want: jobs * waits, Outcome: fmt.Sprint(jobs*waits, " waits"),
		Loop: func(_ *Env, t *loop.Task) (any, error) { return tasksOf(t, jobs, job) },
		Go:   func(context.Context, *Env) (any, error) { return goroutinesOf(jobs, goJob), nil },
	}}
	return &s
}

func doxbee() *Scenario {
	const waits = 6
	return bluebird(Scenario{
		Name:     "Doxbee",
		Question: "How fast are ten thousand uploads at once, each of six dependent waits?",
		Meaning:  "The waits are so short that the time is the engine's own: timers, promises and switches between tasks.",
	}, waits, 15, waits*ms, func(t *loop.Task) (done int, err error) {
		for i := 0; i < waits && err == nil; i++ {
			done, err = loop.Delay(t.Loop, ms, done+1).Await(t)
		}
		return done, err
	}, func() (done int) {
		for range waits {
			time.Sleep(ms)
			done++
		}
		return done
	})
}

func parallel() *Scenario {
	const waits = 25
	return bluebird(Scenario{
		Name:     "Parallel",
		Question: "How fast are ten thousand jobs at once, each with 25 waits under All?",
		Meaning:  "Here most waits are plain promises, with one task for every 25. Plain Go has a goroutine for each job, and a timer's channel for each wait.",
	}, waits, 3, ms,
		func(t *loop.Task) (int, error) { return timersOf(t, waits, ms) },
		func() int { return channelsOf(waits, ms) })
}
