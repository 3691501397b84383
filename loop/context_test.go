package loop_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waitbench/waitbench/loop"
)

func TestOwnContextsCancelInLoopOrder(t *testing.T) {
	type key struct{}
	run(t, "first, child, value, cancelled, late, v", func(t *loop.Task, tr *trace) {
		ctx, cancel := t.WithCancel(context.WithValue(t.Context(), key{}, "v"))
		t.AfterFunc(ctx, func() {
			cancel()
			tr.add("first")
		})
		child, _ := t.WithTimeout(ctx, time.Hour)
		t.AfterFunc(child, tr.adder("child"))
		stop := t.AfterFunc(ctx, tr.adder("stopped"))
		stop()
		t.AfterFunc(context.WithValue(ctx, key{}, "w"), tr.adder("value"))
		cancel()
		t.AfterFunc(ctx, tr.adder("late"))
		stop = t.AfterFunc(ctx, tr.adder("stopped"))
		stop()
		tr.add("cancelled")
		t.QueueMicrotask(tr.adder(child.Value(key{})))
	})
}

func TestAPanicDoesNotStopOtherListeners(t *testing.T) {
	run(t, "panic, !context canceled", func(t *loop.Task, tr *trace) {
		t.OnUnhandled(func(error) { tr.add("panic") })
		ctx, cancel := t.WithCancel(t.Context())
		t.AfterFunc(ctx, panicA)
		sleep := t.SleepContext(ctx, time.Hour)
		cancel()
		tr.outcome(sleep.Await(t))
	})
}

func TestAContextStopsAWaitAndFreesItsTimer(t *testing.T) {
	foreign := func(parent context.Context) context.Context {
		ctx, cancel := context.WithCancelCause(parent)
		time.AfterFunc(5*ms, func() { cancel(errA) })
		return ctx
	}
	timeout := func(l *loop.Loop, parent context.Context, d time.Duration) context.Context {
		ctx, _ := l.WithTimeout(parent, d)
		return ctx
	}
	for name, c := range map[string]struct {
		make func(*loop.Loop) context.Context
		want string
	}{
		"cancel": {func(l *loop.Loop) context.Context {
			ctx, cancel := l.WithCancel(l.Context())
			l.SetTimeout(5*ms, cancel)
			return ctx
		}, "!context canceled@5ms"},
		"timeout": {func(l *loop.Loop) context.Context {
			return timeout(l, l.Context(), 5*ms)
		}, "!context deadline exceeded@5ms"},
		"no timeout": {func(l *loop.Loop) context.Context {
			return timeout(l, l.Context(), 0)
		}, "!context deadline exceeded"},
		"ended parent": {func(l *loop.Loop) context.Context {
			parent, cancel := context.WithCancelCause(l.Context())
			cancel(errA)
			return timeout(l, parent, time.Minute)
		}, "!A"},
		"foreign": {func(l *loop.Loop) context.Context { return foreign(l.Context()) }, "!A@5ms"},
		"own from foreign": {func(l *loop.Loop) context.Context {
			return timeout(l, foreign(l.Context()), time.Minute)
		}, "!A@5ms"},
		"foreign from own": {func(l *loop.Loop) context.Context {
			return foreign(timeout(l, l.Context(), 2*ms))
		}, "!context deadline exceeded@2ms"},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, c.want, func(t *loop.Task, tr *trace) {
				t.SetTimeout(time.Second, tr.adder("still alive")).Unref()
				tr.outcome(t.SleepContext(c.make(t.Loop), time.Hour).Await(t))
			})
			// With no timer, only the context can wake the main task.
			run(t, c.want, func(t *loop.Task, tr *trace) {
				ctx := c.make(t.Loop)
				tr.outcome(loop.New(t.Loop, func(r loop.Resolver[int]) {
					t.AfterFunc(ctx, func() { r.Reject(context.Cause(ctx)) })
				}).Await(t))
			})
		})
	}
}

func TestAForeignContextIsNoticedInThePollPhase(t *testing.T) {
	run(t, "microtask, noticed, immediate", func(t *loop.Task, tr *trace) {
		ctx, cancel := context.WithCancel(t.Context())
		t.AfterFunc(ctx, tr.adder("noticed"))
		stop := t.AfterFunc(ctx, tr.adder("stopped"))
		cancel()
		synctest.Wait()
		stop()
		t.SetImmediate(tr.adder("immediate"))
		t.QueueMicrotask(tr.adder("microtask"))
	})
}

func TestContextsThatCannotWakeMainAreADeadlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outer := t.Context()
		foreign, cancel := context.WithCancel(outer)
		defer cancel()
		err := loop.Run(outer, func(t *loop.Task) error {
			t.WithCancel(foreign)
			t.WithTimeout(outer, time.Hour)
			wait(t, t.SleepContext(foreign, ms))
			own, _ := t.WithCancel(outer)
			for _, ctx := range []context.Context{own, outer, t.Context(), context.Background()} {
				t.AfterFunc(ctx, panicA)
			}
			wait(t, never(t.Loop))
			return nil
		})
		if err != loop.ErrDeadlock || elapsed() != ms { //nolint:errorlint // nothing may be added to it
			t.Errorf("Run, after %v: %v", elapsed(), err)
		}
	})
}

func TestDeadlineIsTheEarliest(t *testing.T) {
	run(t, "false, 1s, 2s, 2s", func(t *loop.Task, tr *trace) {
		plain, _ := t.WithCancel(t.Context())
		_, ok := plain.Deadline()
		tr.add(ok)
		parent, _ := t.WithTimeout(plain, 2*time.Second)
		shorter, _ := t.WithTimeout(parent, time.Second)
		longer, _ := t.WithTimeout(parent, time.Hour)
		same, _ := t.WithCancel(parent)
		for _, ctx := range []context.Context{shorter, longer, same} {
			deadline, _ := ctx.Deadline()
			tr.add(time.Until(deadline))
		}
	})
}

func TestContextsAtAndAfterTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			expired, open, late context.Context
			cancelOpen, stop    func()
			tr                  trace
		)
		err := loop.Run(t.Context(), func(t *loop.Task) error {
			expired, _ = t.WithTimeout(t.Context(), ms)
			open, cancelOpen = t.WithTimeout(context.Background(), time.Hour)
			stop = t.AfterFunc(open, tr.adder("after the run"))
			deferred, cancel := t.WithCancel(t.Context())
			t.AfterFunc(deferred, tr.adder("in a deferred call"))
			suspend(t.Loop, func(t *loop.Task) {
				cancel()
				late, _ = t.WithCancel(context.Background())
			})
			t.Sleep(2 * ms)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		if !errors.Is(open.Err(), context.Canceled) || !errors.Is(late.Err(), context.Canceled) {
			t.Errorf("contexts outlive the run: %v, %v", open.Err(), late.Err())
		}
		cause := context.Cause(expired)
		if !errors.Is(expired.Err(), context.DeadlineExceeded) || !errors.Is(cause, context.DeadlineExceeded) {
			t.Errorf("an expired context has error %v and cause %v", expired.Err(), cause)
		}
		cancelOpen()
		stop()
		tr.check(t, "in a deferred call@2ms")
	})
}
