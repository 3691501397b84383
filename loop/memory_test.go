package loop_test

import (
	"context"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/waitbench/waitbench/loop"
)

// TestAllocationBudgets pins the allocations of each operation, once the
// loop's queues have grown. A figure that falls is to be lowered here too.
func TestAllocationBudgets(t *testing.T) {
	const batch = 1200
	nothing := func() {}
	identity := func(v int) (int, error) { return v, nil }
	awaitOnce := func(t *loop.Task) (int, error) { return loop.Resolve(t.Loop, 0).Await(t) }
	endless := loop.Generator[int](func(_ *loop.Task, yield func(int) bool) error {
		for yield(0) {
			continue
		}
		return nil
	})
	// repeat does op for a batch, and lets all that it has queued run.
	repeat := func(op func(t *loop.Task, settled *loop.Promise[int])) func(*loop.Task, int) {
		return func(t *loop.Task, n int) {
			settled := loop.Resolve(t.Loop, 0)
			for range n {
				op(t, settled)
			}
			wait(t, t.Sleep(ms))
		}
	}
	type promise = *loop.Promise[int]
	for name, c := range map[string]struct {
		budget float64
		do     func(t *loop.Task, n int)
	}{
		"await": {0, repeat(func(t *loop.Task, p promise) {
			t.QueueMicrotask(nothing)
			wait(t, p)
		})},
		"async call": {1, repeat(func(t *loop.Task, _ promise) {
			wait(t, loop.Async(t.Loop, func(*loop.Task) (int, error) { return 0, nil }))
		})},
		// One of the two is the promise that it awaits.
		"async call that awaits": {2, repeat(func(t *loop.Task, _ promise) { loop.Async(t.Loop, awaitOnce) })},
		"then":                   {1, repeat(func(_ *loop.Task, p promise) { loop.Then(p, identity) })},
		"microtask":              {0, repeat(func(t *loop.Task, _ promise) { t.QueueMicrotask(nothing) })},
		"tick":                   {0, repeat(func(t *loop.Task, _ promise) { t.NextTick(nothing) })},
		"immediate":              {1.0 / 12, repeat(func(t *loop.Task, _ promise) { t.SetImmediate(nothing) })},
		"timer":                  {1.0 / 12, repeat(func(t *loop.Task, _ promise) { t.SetTimeout(ms, nothing) })},
		"Delay":                  {1, repeat(func(t *loop.Task, _ promise) { loop.Delay(t.Loop, ms, 0) })},
		// That one is the item's Delay.
		"item of All": {1, func(t *loop.Task, n int) {
			ps := make([]promise, n)
			for i := range ps {
				ps[i] = loop.Delay(t.Loop, ms, i)
			}
			wait(t, loop.All(t.Loop, ps...))
		}},
		"generator item": {0, func(t *loop.Task, n int) {
			for _, err := range endless.All(t) {
				n--
				if n == 0 || err != nil {
					break
				}
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, "", func(task *loop.Task, _ *trace) {
				// The difference between two sizes leaves out what a batch costs.
				allocs := func(n int) float64 { return testing.AllocsPerRun(20, func() { c.do(task, n) }) }
				if got := (allocs(2*batch) - allocs(batch)) / batch; got != c.budget {
					t.Errorf("%v allocations each, want %v", got, c.budget)
				}
			})
		})
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestWhatIsOverRetainsNothing(t *testing.T) {
	const rounds = 20_000
	type lasting struct {
		promise      *loop.Promise[int]
		own, foreign context.Context
	}
	for name, round := range map[string]func(*loop.Task, lasting, time.Duration){
		"lost races": func(t *loop.Task, long lasting, _ time.Duration) {
			wait(t, loop.Race(t.Loop, long.promise, loop.Resolve(t.Loop, 0)))
		},
		"overlapping lost races": func(t *loop.Task, long lasting, _ time.Duration) {
			loop.Any(t.Loop, long.promise, loop.Delay(t.Loop, 5*ms, 0))
			wait(t, loop.All(t.Loop, long.promise, failAfter(t.Loop, ms, errA)))
		},
		"failures within one turn": func(t *loop.Task, _ lasting, _ time.Duration) {
			wait(t, loop.Reject[int](t.Loop, errA))
		},
		"a burst": func(t *loop.Task, _ lasting, d time.Duration) {
			t.QueueMicrotask(func() {})
			if d == ms+rounds-1 {
				wait(t, t.Sleep(ms))
			}
		},
		"cleared timers": func(t *loop.Task, _ lasting, d time.Duration) { t.SetTimeout(d, panicA).Clear() },
		"sleeps": func(t *loop.Task, long lasting, d time.Duration) {
			wait(t, loop.All(t.Loop, t.SleepContext(long.own, d), t.SleepContext(long.foreign, d)))
		},
		"cancelled contexts": func(t *loop.Task, long lasting, d time.Duration) {
			for _, parent := range []context.Context{long.own, long.foreign} {
				_, cancel := t.WithTimeout(parent, d)
				cancel()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, "", func(task *loop.Task, _ *trace) {
				foreign, cancel := context.WithCancel(task.Context())
				defer cancel()
				own, _ := task.WithCancel(foreign)
				long := lasting{never(task.Loop), own, foreign}
				spawn(task.Loop, func(t *loop.Task) { wait(t, long.promise) })
				before := liveHeap()
				for i := range time.Duration(rounds) {
					round(task, long, ms+i)
				}
				// Any object that each round left would take eight bytes or more.
				if grown := liveHeap() - before; grown > 4*rounds {
					t.Errorf("%d bytes are kept for each round", grown/rounds)
				}
				runtime.KeepAlive(long)
			})
		})
	}
}

func TestValuesAreLetGo(t *testing.T) {
	type value = *[1024]byte
	run(t, "true, true", func(t *loop.Task, tr *trace) {
		loser := loop.New(t.Loop, func(loop.Resolver[value]) {})
		winner, head := new([1024]byte), new([1024]byte)
		weakWinner, weakHead := weak.Make(winner), weak.Make(head)
		wait(t, loop.Race(t.Loop, loser, loop.Resolve(t.Loop, winner)))
		tail := loop.Then(loop.Resolve(t.Loop, head), func(value) (int, error) { return 0, nil })
		wait(t, tail)
		wait(t, loop.New(t.Loop, func(r loop.Resolver[int]) { t.SetImmediate(func() { r.Resolve(0) }) }))
		runtime.GC()
		tr.add(weakWinner.Value() == nil)
		tr.add(weakHead.Value() == nil)
		runtime.KeepAlive(loser)
		runtime.KeepAlive(tail)
	})
}
