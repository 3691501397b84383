package loop_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/waitbench/waitbench/loop"
)

func checkPrints(t *testing.T, v any, want string) {
	t.Helper()
	for _, verb := range []string{"%v", "%+v", "%s"} {
		if got := fmt.Sprintf(verb, v); got != want {
			t.Errorf("%T prints with %s as %s, want %s", v, verb, got, want)
		}
	}
}

func TestPromisesPrintTheirState(t *testing.T) {
	run(t, "", func(task *loop.Task, _ *trace) {
		l := task.Loop
		delayed := loop.Delay(l, ms, 42)
		checkPrints(t, delayed, "promise(pending)")
		wait(task, delayed)
		checkPrints(t, delayed, "promise(fulfilled: 42)")
		checkPrints(t, []*loop.Promise[int]{delayed, never(l), nil}, "[promise(fulfilled: 42) promise(pending) <nil>]")
		checkPrints(t, loop.Resolve(l, loop.Pair[int, string]{1, "a"}), "promise(fulfilled: {First:1 Second:a})")
		checkPrints(t, loop.Resolve(l, delayed), "promise(fulfilled: promise(fulfilled: 42))")

		loop.New(l, func(r loop.Resolver[int]) { checkPrints(t, r, "resolver of promise(pending)") })
		checkPrints(t, loop.Resolver[int]{}, "resolver of no promise")
	})
}

func TestPrintingDoesNotHandleARejection(t *testing.T) {
	err := try(t, func(task *loop.Task) error {
		checkPrints(t, loop.Reject[int](task.Loop, errA), "promise(rejected: A)")
		return nil
	})
	if _, ok := errors.AsType[*loop.RejectionError](err); !ok {
		t.Errorf("Run: %v", err)
	}
}

func TestAValueThatHoldsItsOwnPromisePrints(t *testing.T) {
	type entry struct{ Loaded *loop.Promise[*entry] }
	run(t, "", func(task *loop.Task, _ *trace) {
		e := new(entry)
		e.Loaded = loop.Resolve(task.Loop, e)
		checkPrints(t, e.Loaded, "promise(fulfilled: &{Loaded:promise(...)})")
	})
}

func TestTimersAndImmediatesPrintTheirState(t *testing.T) {
	run(t, "", func(task *loop.Task, _ *trace) {
		timeout := task.SetTimeout(5*ms, func() {})
		immediate := task.SetImmediate(func() {})
		var interval *loop.Timer
		interval = task.SetInterval(2*ms, func() {
			checkPrints(t, interval, "interval(2ms)")
			interval.Clear()
		})
		checkPrints(t, timeout, "timeout(5ms)")
		checkPrints(t, immediate, "immediate(waiting)")

		wait(task, task.Sleep(10*ms))
		checkPrints(t, timeout, "timer(done)")
		checkPrints(t, interval, "timer(done)")
		checkPrints(t, immediate, "immediate(done)")
	})
}

func TestTasksAndLoopsPrintTheirState(t *testing.T) {
	var child, suspended *loop.Task
	run(t, "", func(task *loop.Task, _ *trace) {
		done := spawn(task.Loop, func(task *loop.Task) {
			child = task
			wait(task, task.Sleep(ms))
		})
		checkPrints(t, task.Loop, "loop(running)")
		checkPrints(t, task, "task(running)")
		checkPrints(t, child, "task(waiting)")
		wait(task, done)
		checkPrints(t, child, "task(done)")
		suspend(task.Loop, func(task *loop.Task) { suspended = task })
	})
	checkPrints(t, suspended, "task(done)")
	checkPrints(t, suspended.Loop, "loop(ended)")
}

func TestOtherTypesPrintNoPointers(t *testing.T) {
	run(t, "", func(task *loop.Task, _ *trace) {
		parent, _ := task.WithCancel(context.Background())
		ctx, _ := task.WithTimeout(parent, time.Second)
		deadline := time.Now().Add(time.Second).Round(0)
		checkPrints(t, ctx, fmt.Sprintf("context.Background.WithCancel.WithDeadline(%v)", deadline))
		checkPrints(t, twoItems("end", nil), "generator")

		const want = "&{Timers:0 MaxLag:0s TotalLag:0s LongTurns:[]}"
		if got := fmt.Sprintf("%+v", task.Monitor()); got != want {
			t.Errorf("a Monitor prints as %s, want %s", got, want)
		}
	})
}
