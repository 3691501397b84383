package loop_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waitbench/waitbench/loop"
)

// endings are the ways in which a run can end.
var endings = map[string]struct {
	main func(t *loop.Task, cancel func()) error
	want error
}{
	"success": {func(*loop.Task, func()) error { return nil }, nil},
	"error": {func(t *loop.Task, _ func()) error {
		t.Sleep(time.Hour)
		return errA
	}, errA},
	"panic": {func(t *loop.Task, _ func()) error {
		t.NextTick(func() { panic(errA) })
		return nil
	}, errA},
	"rejection": {func(t *loop.Task, _ func()) error {
		failAfter(t.Loop, 0, errA)
		return nil
	}, errA},
	"deadlock": {func(t *loop.Task, _ func()) error {
		wait(t, loop.Race[int](t.Loop))
		return nil
	}, loop.ErrDeadlock},
	"cancel": {func(t *loop.Task, cancel func()) error {
		time.AfterFunc(ms, cancel)
		wait(t, t.Sleep(time.Hour))
		return nil
	}, context.Canceled},
}

func TestEveryEndingUnwindsTasks(t *testing.T) {
	for name, ending := range endings {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				unwound := 0
				err := loop.Run(ctx, func(task *loop.Task) error {
					own, _ := task.WithCancel(context.Background())
					for range 3 {
						suspend(task.Loop, func(task *loop.Task) {
							v := recover()
							if v != nil || own.Err() == nil || task.Context().Err() == nil {
								t.Errorf("while unwinding: panic %v, contexts %v and %v",
									v, own.Err(), task.Context().Err())
							}
							unwound++
						})
					}
					return ending.main(task, cancel)
				})
				if !errors.Is(err, ending.want) || unwound != 3 || elapsed() > ms {
					t.Errorf("Run unwound %d tasks after %v, with error %v", unwound, elapsed(), err)
				}
			})
		})
	}
}

func TestEveryEndingClosesItsDescriptor(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // or a finalizer would close it
	descriptors := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Skip("cannot list descriptors:", err)
		}
		return len(entries)
	}
	descriptors() // the runtime opens its poller
	before := descriptors()
	for name, ending := range endings {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			_ = loop.Run(ctx, func(t *loop.Task) error {
				wait(t, t.Sleep(ms))
				return ending.main(t, cancel)
			})
		})
		if after := descriptors(); after != before {
			t.Fatalf("%s: %d descriptors, from %d", name, after, before)
		}
	}
}

func TestDeferredCallsWhileUnwinding(t *testing.T) {
	run(t, "before await, next call", func(t *loop.Task, tr *trace) {
		spawn(t.Loop, func(t *loop.Task) {
			defer tr.add("next call")
			defer func() {
				t.SetTimeout(0, tr.adder("timeout"))
				t.QueueMicrotask(tr.adder("microtask"))
				loop.Go(t.Loop, func(ctx context.Context) (int, error) { return 0, pause(ctx, time.Hour) })
				task := spawn(t.Loop, func(*loop.Task) { tr.add("task") })
				tr.add("before await")
				wait(t, task)
				tr.add("after await")
			}()
			defer wait(t, loop.Resolve(t.Loop, 0))
			wait(t, never(t.Loop))
			tr.add("resumed")
		})
	})
}

func TestCancelEndsTheRunWithItsCause(t *testing.T) {
	forever := func(queue func(func())) {
		var again func()
		again = func() { queue(again) }
		again()
	}
	spin := func(t *loop.Task) {
		for {
			wait(t, loop.Resolve(t.Loop, 0))
		}
	}
	for name, main := range map[string]func(*loop.Task){
		"microtasks": func(t *loop.Task) { forever(t.QueueMicrotask) },
		"ticks":      func(t *loop.Task) { forever(t.NextTick) },
		"immediates": func(t *loop.Task) { forever(func(f func()) { t.SetImmediate(f) }) },
		"rejections": func(t *loop.Task) {
			forever(func(f func()) {
				t.OnUnhandled(func(error) { f() })
				loop.Reject[int](t.Loop, errB)
			})
		},
		"one task": spin,
		"two tasks": func(t *loop.Task) {
			spawn(t.Loop, spin)
			spin(t)
		},
		// These two are faster than the goroutine that tells the loop.
		"no deadlock": func(t *loop.Task) { wait(t, never(t.Loop)) },
		"no rejection": func(t *loop.Task) {
			loop.Go(t.Loop, func(ctx context.Context) (int, error) { return 0, ctx.Err() })
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancelCause(t.Context())
				err := loop.Run(ctx, func(t *loop.Task) error {
					cancel(errA)
					main(t)
					return nil
				})
				if !errors.Is(err, errA) {
					t.Errorf("Run: %v", err)
				}
				if err := loop.Run(ctx, func(*loop.Task) error { return errB }); !errors.Is(err, errA) {
					t.Errorf("Run, cancelled beforehand: %v", err)
				}
			})
		})
	}
}

// SkipNow leaves by runtime.Goexit as Fatal does, without failing the test.
func TestGoexitReachesTheCaller(t *testing.T) {
	for name, main := range map[string]func(t *loop.Task, exit func()){
		"main":     func(_ *loop.Task, exit func()) { exit() },
		"callback": func(t *loop.Task, exit func()) { t.SetTimeout(0, exit) },
		"new task": func(t *loop.Task, exit func()) { spawn(t.Loop, func(*loop.Task) { exit() }) },
		"resumed task": func(t *loop.Task, exit func()) {
			wait(t, t.Sleep(0))
			spawn(t.Loop, func(t *loop.Task) {
				wait(t, loop.Resolve(t.Loop, 0))
				exit()
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			unwound := 0
			t.Cleanup(func() {
				if unwound != 2 {
					t.Errorf("%d tasks unwound cleanly, want 2", unwound)
				}
			})
			count := func(*loop.Task) { unwound++ }
			synctest.Test(t, func(t *testing.T) {
				err := loop.Run(t.Context(), func(task *loop.Task) error {
					suspend(task.Loop, count)
					defer func() {
						if recover() == nil {
							count(task)
						}
					}()
					if name != "main" { // its own Goexit would wait for this
						defer wait(task, never(task.Loop))
					}
					main(task, t.SkipNow)
					wait(task, never(task.Loop))
					return nil
				})
				t.Errorf("Run returned %v", err)
			})
		})
	}
}

func TestManyLoopsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var wg sync.WaitGroup
		for i := range 32 {
			wg.Go(func() {
				runtime.LockOSThread()
				defer runtime.UnlockOSThread()
				sum := 0
				err := loop.Run(t.Context(), func(t *loop.Task) error {
					loop.Map(t.Loop, make([]int, 20), 4, func(t *loop.Task, _ int) (int, error) {
						wait(t, t.Sleep(ms))
						work := func(ctx context.Context) (int, error) { return i, pause(ctx, ms) }
						v, err := loop.Go(t.Loop, work).Await(t)
						sum += v
						return v, err
					})
					return nil
				})
				if err != nil || sum != 20*i || elapsed() != 10*ms {
					t.Errorf("loop %d: sum %d after %v, error %v", i, sum, elapsed(), err)
				}
			})
		}
		wg.Wait()
	})
}
