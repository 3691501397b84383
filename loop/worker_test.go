package loop_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waitbench/waitbench/loop"
)

// pause sleeps off the loop, as a worker would.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func TestWorkersRunBesideTheLoop(t *testing.T) {
	const want = "timeout@1ms, [{1 <nil>} {0 A} {0 loop: a worker called runtime.Goexit}]@5ms"
	run(t, want, func(t *loop.Task, tr *trace) {
		t.SetTimeout(ms, tr.adder("timeout"))
		tr.outcome(loop.AllSettled(t.Loop,
			loop.Go(t.Loop, func(ctx context.Context) (int, error) { return 1, pause(ctx, 5*ms) }),
			loop.Go(t.Loop, func(context.Context) (int, error) {
				time.Sleep(5 * ms)
				return 2, errA
			}),
			loop.Go(t.Loop, func(context.Context) (int, error) {
				runtime.Goexit()
				return 3, nil
			}),
		).Await(t))
	})
}

func TestAWorkerKeepsTheLoopAlive(t *testing.T) {
	run(t, "done@1s", func(t *loop.Task, tr *trace) {
		loop.Go(t.Loop, func(ctx context.Context) (int, error) { return 0, pause(ctx, time.Second) }).
			Finally(func() error {
				tr.add("done")
				return nil
			})
	})
}

func TestRunCancelsItsWorkersAndWaits(t *testing.T) {
	var tr trace
	err := try(t, func(t *loop.Task) error {
		loop.Go(t.Loop, func(ctx context.Context) (int, error) {
			defer tr.add("cleaned up")
			defer time.Sleep(10 * ms)
			return 0, pause(ctx, time.Hour)
		}).Finally(func() error {
			tr.add("handler")
			return nil
		})
		return errA
	})
	tr.check(t, "cleaned up@10ms")
	if err != errA { //nolint:errorlint // nothing may be added to it
		t.Errorf("Run: %v", err)
	}
}

func TestRunReportsAWorkerThatIgnoresItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan int)
		defer close(release)
		err := loop.Run(t.Context(), func(t *loop.Task) error {
			loop.Go(t.Loop, func(context.Context) (int, error) { return <-release, nil })
			return errA
		})
		if !errors.Is(err, errA) || !strings.Contains(err.Error(), "still running: 1") || elapsed() != 250*ms {
			t.Errorf("Run, after %v: %v", elapsed(), err)
		}
	})
}

// All three results are fetched by one poll, and the first ends the run.
func TestResultsThatComeTooLateAreAccountedFor(t *testing.T) {
	err := try(t, func(t *loop.Task) error {
		first := loop.Go(t.Loop, func(context.Context) (int, error) { return 0, errA })
		loop.Go(t.Loop, func(ctx context.Context) (int, error) { return 0, pause(ctx, ms) })
		loop.Go(t.Loop, func(context.Context) (int, error) {
			time.Sleep(ms)
			panic(errB)
		})
		time.Sleep(2 * ms)
		_, err := first.Await(t)
		return err
	})
	if !errors.Is(err, errA) || !errors.Is(err, errB) || strings.Contains(err.Error(), "still running") {
		t.Errorf("Run: %v", err)
	}
}
