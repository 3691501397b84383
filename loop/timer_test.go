package loop_test

import (
	"cmp"
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waitbench/waitbench/loop"
)

func TestPhases(t *testing.T) {
	run(t, "main, tick, microtask, immediate, timeout@1ms", func(t *loop.Task, tr *trace) {
		t.SetTimeout(0, tr.adder("timeout"))
		t.SetImmediate(tr.adder("immediate"))
		t.QueueMicrotask(tr.adder("microtask"))
		t.NextTick(tr.adder("tick"))
		tr.add("main")
	})
}

func TestAfterWorkAnImmediateComesBeforeADueTimeout(t *testing.T) {
	run(t, "immediate@5ms, timeout@5ms", func(t *loop.Task, tr *trace) {
		wait(t, loop.Go(t.Loop, func(context.Context) (int, error) { return 0, nil }))
		t.SetTimeout(0, tr.adder("timeout"))
		t.SetImmediate(tr.adder("immediate"))
		time.Sleep(5 * ms)
	})
}

func TestClearAndUnref(t *testing.T) {
	run(t, "immediate@1ms, early@1ms, last@2ms", func(t *loop.Task, tr *trace) {
		cleared := t.SetImmediate(tr.adder("cleared"))
		cleared.Clear()
		cleared.Clear()
		t.SetImmediate(tr.adder("immediate")).Unref()
		t.SetTimeout(ms, tr.adder("early")).Unref()
		t.SetInterval(3*ms, tr.adder("late")).Unref()
		twice := t.SetTimeout(ms, tr.adder("cleared"))
		twice.Unref()
		twice.Clear()
		twice.Clear()
		t.SetTimeout(2*ms, tr.adder("last"))
	})
}

func TestIntervalCountsFromTheStartOfItsCall(t *testing.T) {
	run(t, "call@10ms, call@20ms, call@45ms, call@55ms", func(t *loop.Task, tr *trace) {
		var interval *loop.Timer
		blocks := []time.Duration{4 * ms, 25 * ms, 0, 0}
		interval = t.SetInterval(10*ms, func() {
			tr.add("call")
			time.Sleep(blocks[0])
			blocks = blocks[1:]
			if len(blocks) == 0 {
				interval.Clear()
			}
		})
	})
}

func TestExtremeDelays(t *testing.T) {
	run(t, "negative@1ms, fraction@1.5ms", func(t *loop.Task, tr *trace) {
		t.SetTimeout(1500*time.Microsecond, tr.adder("fraction"))
		t.SetTimeout(math.MinInt64, func() {
			tr.add("negative")
			t.SetTimeout(math.MaxInt64, tr.adder("overflow")).Unref()
		})
	})
}

// A step sets a timer, may clear an earlier one, and then lets time pass.
type step struct {
	Delay, Gap int // milliseconds
	Clear      int // which timer, if there is one of that number
}

type firing struct {
	id, delay int
	due, at   time.Duration
}

// fire plays random steps, and checks that just the timers that were not
// cleared in time fire, once.
func fire(t *rapid.T, pass func(*loop.Task, time.Duration)) (fired []firing) {
	steps := rapid.SliceOf(rapid.Custom(func(t *rapid.T) step {
		return step{
			Delay: rapid.IntRange(0, 8).Draw(t, "delay"),
			Gap:   rapid.IntRange(0, 3).Draw(t, "gap"),
			Clear: rapid.IntRange(0, 20).Draw(t, "clear"),
		}
	})).Draw(t, "steps")
	waiting := map[int]bool{}
	check(t, func(task *loop.Task) {
		var timers []*loop.Timer
		for id, s := range steps {
			delay := max(s.Delay, 1)
			due := elapsed() + time.Duration(delay)*ms
			waiting[id] = true
			timers = append(timers, task.SetTimeout(time.Duration(s.Delay)*ms, func() {
				if !waiting[id] {
					t.Errorf("timer %d fired twice, or after Clear", id)
				}
				delete(waiting, id)
				fired = append(fired, firing{id, delay, due, elapsed()})
			}))
			if s.Clear < len(timers) {
				timers[s.Clear].Clear()
				delete(waiting, s.Clear)
			}
			if s.Gap > 0 {
				pass(task, time.Duration(s.Gap)*ms)
			}
		}
	})
	if len(waiting) > 0 {
		t.Errorf("never fired: %v", waiting)
	}
	return fired
}

func TestTimersOfAnIdleLoopAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, f := range fire(t, func(t *loop.Task, d time.Duration) { wait(t, t.Sleep(d)) }) {
			if f.at != f.due {
				t.Errorf("timer %d fired at %v, want %v", f.id, f.at, f.due)
			}
		}
	})
}

func TestTimersOfABlockedLoopAreInOrderAndNeverEarly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fired := fire(t, func(t *loop.Task, d time.Duration) {
			time.Sleep(d)
			if d > 2*ms {
				wait(t, t.Sleep(0))
			}
		})
		slices.SortStableFunc(fired, func(a, b firing) int { return cmp.Compare(a.delay, b.delay) })
		for i, f := range fired {
			if f.at < f.due {
				t.Errorf("timer %d fired at %v, before %v", f.id, f.at, f.due)
			}
			if i > 0 && fired[i-1].delay == f.delay && fired[i-1].id > f.id {
				t.Errorf("timer %d overtook timer %d of the same delay", fired[i-1].id, f.id)
			}
		}
	})
}
