package loop_test

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/loop"
)

func TestPromiseSettlesOnce(t *testing.T) {
	run(t, "1, !A, 3@1ms, 1@1ms, !loop: a promise cannot adopt itself@1ms", func(t *loop.Task, tr *trace) {
		first := loop.New(t.Loop, func(r loop.Resolver[int]) {
			r.Resolve(1)
			r.Reject(errA)
			r.Resolve(2)
		})
		tr.outcome(first.Await(t))
		tr.outcome(loop.New(t.Loop, func(r loop.Resolver[int]) {
			r.Settle(1, errA)
			r.Adopt(first)
		}).Await(t))
		tr.outcome(loop.New(t.Loop, func(r loop.Resolver[int]) {
			r.Adopt(loop.Delay(t.Loop, ms, 3))
			r.Resolve(4)
		}).Await(t))
		tr.outcome(first.Await(t))

		var resolver loop.Resolver[int]
		self := loop.New(t.Loop, func(r loop.Resolver[int]) { resolver = r })
		resolver.Adopt(self)
		tr.outcome(self.Await(t))
	})
}

func TestHandlers(t *testing.T) {
	type promise = *loop.Promise[int]
	double := func(v int) (int, error) { return 2 * v, nil }
	for name, c := range map[string]struct {
		attach       func(*loop.Loop, promise) promise
		ofOne, ofErr string
	}{
		"Then": {func(_ *loop.Loop, p promise) promise { return loop.Then(p, double) }, "2", "!A"},
		"ThenPromise": {func(l *loop.Loop, p promise) promise {
			return loop.ThenPromise(p, func(v int) promise { return loop.Delay(l, ms, v+2) })
		}, "3@1ms", "!A"},
		"Catch": {func(_ *loop.Loop, p promise) promise {
			return p.Catch(func(error) (int, error) { return 7, nil })
		}, "1", "7"},
		"CatchPromise": {func(l *loop.Loop, p promise) promise {
			return loop.CatchPromise(p, func(error) promise { return failAfter(l, ms, errB) })
		}, "1", "!B@1ms"},
		"Finally": {func(_ *loop.Loop, p promise) promise {
			return p.Finally(func() error { return nil })
		}, "1", "!A"},
		"Finally fails": {func(_ *loop.Loop, p promise) promise {
			return p.Finally(func() error { return errB })
		}, "!B", "!B"},
		"FinallyPromise": {func(l *loop.Loop, p promise) promise {
			return loop.FinallyPromise(p, func() promise { return loop.Delay(l, ms, 9) })
		}, "1@1ms", "!A@1ms"},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, c.ofOne, func(t *loop.Task, tr *trace) {
				tr.outcome(c.attach(t.Loop, loop.Resolve(t.Loop, 1)).Await(t))
			})
			run(t, c.ofErr, func(t *loop.Task, tr *trace) {
				tr.outcome(c.attach(t.Loop, loop.Reject[int](t.Loop, errA)).Await(t))
			})
		})
	}
}

func TestAsyncRunsToItsFirstAwait(t *testing.T) {
	run(t, "started, caller, resumed", func(t *loop.Task, tr *trace) {
		spawn(t.Loop, func(t *loop.Task) {
			tr.add("started")
			wait(t, loop.Resolve(t.Loop, 0))
			tr.add("resumed")
		})
		tr.add("caller")
	})
}

func TestLongChainsNeedNoStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	run(t, "1000000@1ms, 1000000@1ms", func(t *loop.Task, tr *trace) {
		p := loop.Delay(t.Loop, ms, 0)
		for range 1_000_000 {
			p = loop.Then(p, func(n int) (int, error) { return n + 1, nil })
		}
		tr.outcome(p.Await(t))
		for range 100_000 {
			p = loop.New(t.Loop, func(r loop.Resolver[int]) { r.Adopt(p) })
		}
		tr.outcome(p.Await(t))
	})
}

// There are more tasks than the loop keeps stacks for, so it ends some midway.
func TestManyTasks(t *testing.T) {
	const tasks = 17_000
	if raceDetector {
		t.Skip("the race detector takes too much memory for each goroutine")
	}
	run(t, fmt.Sprintf("%d@2ms, unwound@2ms", tasks), func(t *loop.Task, tr *trace) {
		ps := make([]*loop.Promise[int], tasks)
		for i := range ps {
			ps[i] = spawn(t.Loop, func(t *loop.Task) { wait(t, t.Sleep(2*ms)) })
		}
		suspend(t.Loop, func(*loop.Task) { tr.add("unwound") })
		values, err := loop.All(t.Loop, ps...).Await(t)
		tr.outcome(len(values), err)
	})
}

func TestMisuseGivesAClearMessage(t *testing.T) {
	var (
		oldTask *loop.Task
		old     *loop.Promise[int]
	)
	run(t, "", func(t *loop.Task, _ *trace) { oldTask, old = t, loop.Resolve(t.Loop, 1) })
	for message, misuses := range map[string][]func(*loop.Task){
		"not the running one": {
			func(t *loop.Task) { t.SetImmediate(func() { wait(t, t.Sleep(0)) }) },
			func(t *loop.Task) { spawn(t.Loop, func(*loop.Task) { wait(t, t.Sleep(0)) }) },
			func(t *loop.Task) {
				spawn(t.Loop, func(child *loop.Task) { t = child })
				wait(t, t.Sleep(0))
			},
		},
		"belongs to another loop": {
			func(t *loop.Task) { wait(t, old) },
			func(t *loop.Task) { wait(t, new(loop.Promise[int])) },
			func(t *loop.Task) { loop.All(t.Loop, old) },
			func(t *loop.Task) { loop.All2(never(t.Loop), old) },
			func(t *loop.Task) { loop.New(t.Loop, func(r loop.Resolver[int]) { r.Adopt(old) }) },
			func(t *loop.Task) { loop.ThenPromise(t.Sleep(0), func(struct{}) *loop.Promise[int] { return old }) },
		},
		"after its run ended": {
			func(*loop.Task) { wait(oldTask, old) },
			func(*loop.Task) { old.Finally(func() error { return nil }) },
			func(*loop.Task) { oldTask.SetTimeout(0, func() {}) },
			func(*loop.Task) { oldTask.WithCancel(context.Background()) },
		},
		"nil error":        {func(t *loop.Task) { loop.Reject[int](t.Loop, nil) }},
		"at least one try": {func(t *loop.Task) { loop.Retry[int](t.Context(), t.Loop, 0, nil, nil) }},
	} {
		for i, misuse := range misuses {
			t.Run(message+" "+strconv.Itoa(i), func(t *testing.T) {
				err := try(t, func(t *loop.Task) error {
					misuse(t)
					return nil
				})
				p, ok := errors.AsType[*loop.PanicError](err)
				if !ok || !strings.Contains(fmt.Sprint(p.Value), message) {
					t.Errorf("Run: %v", err)
				}
			})
		}
	}
}
