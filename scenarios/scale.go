package scenarios

import (
	"context"
	"sync"
	"time"

	"github.com/sourcegraph/conc/iter"
	"golang.org/x/sync/errgroup"

	"github.com/waitbench/waitbench/loop"
)

var scale = &Topic{
	Title: "Very many waits at once",
	Suite: "cost",
	Advice: "For a very large number of waits in Go, use a promise or a timer for each and not a task or a " +
		"goroutine: a Delay is under a hundred bytes, and a stack is kilobytes.",
	Peers: true,
	order: 11,
}

func init() { register(scale, fanOut, doxbee, parallel) }

// The waits here are not recorded, since that would cost more than they do.
// Each gives 1, and a style returns the sum.

func total(values []int) int {
	sum := 0
	for _, v := range values {
		sum += v
	}
	return sum
}

// sumOfAll starts n promises, awaits them under one All, and adds up their values.
func sumOfAll(t *loop.Task, n int, start func() *loop.Promise[int]) (int, error) {
	promises := make([]*loop.Promise[int], n)
	for i := range promises {
		promises[i] = start()
	}
	values, err := loop.All(t.Loop, promises...).Await(t)
	return total(values), err
}

// sumOfGoroutines calls f on n goroutines, and adds up the results.
func sumOfGoroutines(n int, f func() int) int {
	results := make([]int, n)
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() { results[i] = f() })
	}
	wg.Wait()
	return total(results)
}

// waitForTimers sets n timers, which need no goroutine, and counts them as they fire.
func waitForTimers(n int, wait time.Duration) int {
	timers := make([]<-chan time.Time, n)
	for i := range timers {
		timers[i] = time.After(wait)
	}
	fired := 0
	for _, timer := range timers {
		<-timer
		fired++
	}
	return fired
}

const longWait = 200 * ms

var fanOut = &Scenario{
	Name:     "FanOut",
	Question: "What do ten thousand to a million waits at once cost?",
	Meaning: "The times and their ratios are of lateness, the time beyond the 200 ms that each wait takes: " +
		"the whole times are closer. It is the time to start the waits and to finish them. On an event loop all " +
		"of them exist at once, because no timer fires until the last is set. Go's million goroutines are never " +
		"all alive: starting them takes longer than a wait, so the first have ended before the last begin.",
	About: Late, Also: []*Metric{RSS}, Busy: true, RealOnly: true, Isolated: true,
	Params: Params{"wait": longWait},
	Claims: []Claim{{Style: "promises", Metric: RSS, Is: atMost(0.75), Of: "tasks", Engines: []Engine{Loop}}},
	Styles: atEachSize([]Style{{
		Name: "promises", Loop: fanOutPromises, Go: fanOutPromisesGo,
		Note: "A timer for each wait. The loop has a fused Delay, whose promise is its own timer, in one " +
			"allocation; JavaScript makes a promise, its resolving functions and a timer.",
	}, {
		Name: "tasks", Loop: fanOutTasks, Go: fanOutTasksGo,
		Note: "An async function or a goroutine for each wait. A task on loop needs a new stack of kilobytes, " +
			"as a goroutine does; JavaScript saves only the function's frame.",
	}, {
		Name: "waitgroup", Go: fanOutWaitGroupGo,
		Note: "A goroutine for each wait, under a sync.WaitGroup.",
	}, {
		Name: "errgroup", Go: fanOutErrGroupGo,
		Note: "A goroutine for each wait, under an errgroup.Group.",
	}, {
		Name: "conc", Go: fanOutConcGo,
		Note: "As many goroutines as waits, from sourcegraph/conc. One that has finished takes the next wait.",
	}}),
}

func atEachSize(styles []Style) []Style {
	var sized []Style
	for _, style := range styles {
		for _, n := range []int{10_000, 100_000, 1_000_000} {
			style.N, style.Ideal, style.Want = n, longWait, n
			sized = append(sized, style)
		}
	}
	return sized
}

func fanOutPromises(e *Env, t *loop.Task) (any, error) {
	return sumOfAll(t, e.N, func() *loop.Promise[int] { return loop.Delay(t.Loop, longWait, 1) })
}

func fanOutTasks(e *Env, t *loop.Task) (any, error) {
	task := func(t *loop.Task) (int, error) { return loop.Delay(t.Loop, longWait, 1).Await(t) }
	return sumOfAll(t, e.N, func() *loop.Promise[int] { return loop.Async(t.Loop, task) })
}

func fanOutPromisesGo(_ context.Context, e *Env) (any, error) {
	return waitForTimers(e.N, longWait), nil
}

func fanOutTasksGo(_ context.Context, e *Env) (any, error) {
	results := make(chan int, e.N)
	for range e.N {
		go func() {
			time.Sleep(longWait)
			results <- 1
		}()
	}
	sum := 0
	for range e.N {
		sum += <-results
	}
	return sum, nil
}

func fanOutWaitGroupGo(_ context.Context, e *Env) (any, error) {
	results := make([]int, e.N)
	var wg sync.WaitGroup
	for i := range results {
		wg.Go(func() {
			time.Sleep(longWait)
			results[i] = 1
		})
	}
	wg.Wait()
	return total(results), nil
}

func fanOutErrGroupGo(_ context.Context, e *Env) (any, error) {
	results := make([]int, e.N)
	var g errgroup.Group
	for i := range results {
		g.Go(func() error {
			time.Sleep(longWait)
			results[i] = 1
			return nil
		})
	}
	err := g.Wait()
	return total(results), err
}

func fanOutConcGo(_ context.Context, e *Env) (any, error) {
	results := make([]int, e.N)
	iter.Iterator[int]{MaxGoroutines: e.N}.ForEach(results, func(result *int) {
		time.Sleep(longWait)
		*result = 1
	})
	return total(results), nil
}

// Doxbee and Parallel are the two workloads of the bluebird library's benchmark.
const (
	jobs, shortWait = 10_000, ms

	uploadSteps = 6
	waitsPerJob = 25
)

var doxbee = &Scenario{
	Name:     "Doxbee",
	Question: "How fast are ten thousand uploads at once, each of six dependent waits?",
	Meaning: "The waits are so short that most of the time is the engine's own: timers, promises and switches " +
		"between tasks. The stacks are warm: a sample is the mean of 15 runs after 15 untimed ones, so each task " +
		"on loop takes over the stack of an earlier one. FanOut's tasks show what new stacks cost.",
	Busy: true, RealOnly: true, InTurns: true, Repeats: 15,
	Params: Params{"jobs": jobs, "steps": uploadSteps, "wait": shortWait},
	Styles: []Style{
		{Name: "await", Loop: doxbeeAwait, Go: doxbeeAwaitGo, Ideal: uploadSteps * shortWait, Want: jobs * uploadSteps},
	},
}

func doxbeeAwait(_ *Env, t *loop.Task) (any, error) {
	upload := func(t *loop.Task) (done int, err error) {
		for range uploadSteps {
			done, err = loop.Delay(t.Loop, shortWait, done+1).Await(t)
			if err != nil {
				return 0, err
			}
		}
		return done, nil
	}
	return sumOfAll(t, jobs, func() *loop.Promise[int] { return loop.Async(t.Loop, upload) })
}

func doxbeeAwaitGo(context.Context, *Env) (any, error) {
	upload := func() (done int) {
		for range uploadSteps {
			time.Sleep(shortWait)
			done++
		}
		return done
	}
	return sumOfGoroutines(jobs, upload), nil
}

var parallel = &Scenario{
	Name:     "Parallel",
	Question: "How fast are ten thousand jobs at once, each with 25 waits under All?",
	Meaning: "Here most waits are plain promises, which on loop are fused Delays, with one task for every 25. " +
		"The stacks are warm, as in Doxbee. " +
		"Plain Go has a goroutine for each job, and a timer's channel for each wait.",
	Busy: true, RealOnly: true, InTurns: true, Repeats: 3,
	Params: Params{"jobs": jobs, "waits": waitsPerJob, "wait": shortWait},
	Styles: []Style{
		{Name: "await", Loop: parallelAwait, Go: parallelAwaitGo, Ideal: shortWait, Want: jobs * waitsPerJob},
	},
}

func parallelAwait(_ *Env, t *loop.Task) (any, error) {
	job := func(t *loop.Task) (int, error) {
		return sumOfAll(t, waitsPerJob, func() *loop.Promise[int] { return loop.Delay(t.Loop, shortWait, 1) })
	}
	return sumOfAll(t, jobs, func() *loop.Promise[int] { return loop.Async(t.Loop, job) })
}

func parallelAwaitGo(context.Context, *Env) (any, error) {
	job := func() int { return waitForTimers(waitsPerJob, shortWait) }
	return sumOfGoroutines(jobs, job), nil
}
