package loop_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/loop"
)

func panicA() { panic(errA) }

func panicWith[T any](T) (int, error) {
	panicA()
	return 0, nil
}

// panicSites return the promise that the panic is to reject, if there is one.
var panicSites = map[string]func(*loop.Loop) *loop.Promise[int]{
	"tick": func(l *loop.Loop) *loop.Promise[int] {
		l.NextTick(panicA)
		return nil
	},
	"microtask": func(l *loop.Loop) *loop.Promise[int] {
		l.QueueMicrotask(panicA)
		return nil
	},
	"immediate": func(l *loop.Loop) *loop.Promise[int] {
		l.SetImmediate(panicA)
		return nil
	},
	"timeout": func(l *loop.Loop) *loop.Promise[int] {
		l.SetTimeout(0, panicA)
		return nil
	},
	"AfterFunc": func(l *loop.Loop) *loop.Promise[int] {
		ctx, cancel := l.WithCancel(l.Context())
		l.AfterFunc(ctx, panicA)
		cancel()
		return nil
	},
	"Then":  func(l *loop.Loop) *loop.Promise[int] { return loop.Then(l.Sleep(0), panicWith) },
	"Catch": func(l *loop.Loop) *loop.Promise[int] { return failAfter(l, 0, errB).Catch(panicWith) },
	"Finally": func(l *loop.Loop) *loop.Promise[int] {
		return loop.Resolve(l, 0).Finally(func() error {
			panicA()
			return nil
		})
	},
	"worker":   func(l *loop.Loop) *loop.Promise[int] { return loop.Go(l, panicWith[context.Context]) },
	"new task": func(l *loop.Loop) *loop.Promise[int] { return loop.Async(l, panicWith[*loop.Task]) },
	"resumed task": func(l *loop.Loop) *loop.Promise[int] {
		return spawn(l, func(t *loop.Task) {
			wait(t, loop.Resolve(l, 0))
			panicA()
		})
	},
}

func checkPanicked(t *testing.T, err error) {
	t.Helper()
	p, ok := errors.AsType[*loop.PanicError](err)
	if !ok || !errors.Is(p, errA) || !strings.Contains(p.Error(), "loop_test.panicA(") {
		t.Errorf("got %v, want the panic and its stack", err)
	}
}

func TestAPanicEndsTheRun(t *testing.T) {
	for name, site := range panicSites {
		t.Run(name, func(t *testing.T) {
			checkPanicked(t, try(t, func(task *loop.Task) error {
				if p := site(task.Loop); p != nil {
					p.Catch(func(error) (int, error) {
						t.Error("Catch ran")
						return 0, nil
					})
				}
				wait(task, task.Sleep(5*ms))
				t.Error("the run went on")
				return nil
			}))
		})
	}
}

func TestOnUnhandledObservesAPanic(t *testing.T) {
	for name, site := range panicSites {
		t.Run(name, func(t *testing.T) {
			run(t, "observed", func(task *loop.Task, tr *trace) {
				task.OnUnhandled(func(err error) {
					checkPanicked(t, err)
					*tr = append(*tr, "observed")
				})
				wait(task, loop.Resolve(task.Loop, 0)) // from here on, this task resumes others
				if p := site(task.Loop); p != nil {
					_, err := p.Await(task)
					checkPanicked(t, err)
				}
				wait(task, task.Sleep(5*ms))
			})
		})
	}
}

func TestAnIntervalOutlivesAnObservedPanic(t *testing.T) {
	run(t, "panic@2ms, panic@4ms", func(t *loop.Task, tr *trace) {
		t.OnUnhandled(func(error) { tr.add("panic") })
		t.SetTimeout(5*ms, t.SetInterval(2*ms, panicA).Clear)
	})
}

func TestPanicsThatOnUnhandledCannotStop(t *testing.T) {
	checkPanicked(t, try(t, func(t *loop.Task) error {
		t.OnUnhandled(func(error) {})
		panicA()
		return nil
	}))
	err := try(t, func(t *loop.Task) error {
		t.OnUnhandled(func(error) { panicA() })
		loop.Reject[int](t.Loop, errB)
		return nil
	})
	checkPanicked(t, err)
	if !errors.Is(err, errB) {
		t.Errorf("the rejection is lost: %v", err)
	}
}

func TestAPanicAfterAFailureIsKept(t *testing.T) {
	for name, late := range map[string]func(*loop.Loop){
		"deferred call": func(l *loop.Loop) { suspend(l, func(*loop.Task) { panicA() }) },
		"worker": func(l *loop.Loop) {
			loop.Go(l, func(ctx context.Context) (int, error) { return panicWith(<-ctx.Done()) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			err := try(t, func(t *loop.Task) error {
				late(t.Loop)
				return errB
			})
			checkPanicked(t, err)
			if !errors.Is(err, errB) {
				t.Errorf("the first failure is lost: %v", err)
			}
		})
	}
}

func TestAnUnhandledRejectionEndsTheRun(t *testing.T) {
	err := try(t, func(t *loop.Task) error {
		p := loop.Reject[int](t.Loop, errA)
		loop.Reject[int](t.Loop, errB)
		wait(t, t.Sleep(0))
		wait(t, p) // too late
		return nil
	})
	if r, ok := errors.AsType[*loop.RejectionError](err); !ok || !errors.Is(r, errA) {
		t.Errorf("Run: %v", err)
	}
}

func TestOnUnhandledObservesRejections(t *testing.T) {
	run(t, "loop: unhandled rejection: A, loop: unhandled rejection: B, alive@1ms", func(t *loop.Task, tr *trace) {
		t.OnUnhandled(func(err error) { tr.add(err) })
		loop.Reject[int](t.Loop, errA)
		handled := loop.Reject[int](t.Loop, context.Canceled)
		wait(t, loop.Resolve(t.Loop, 0))
		wait(t, handled)
		loop.Reject[int](t.Loop, errB)
		t.SetTimeout(0, tr.adder("alive"))
	})
}
