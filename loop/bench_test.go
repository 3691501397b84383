package loop_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/waitbench/waitbench/loop"
)

type noPause struct{}

func (noPause) NextBackOff() time.Duration { return 0 }

// BenchmarkCalls times the calls that the suite "cost" leaves out, with few and
// with many under way at once. The cost of an item should not grow with n.
func BenchmarkCalls(b *testing.B) {
	type promise = *loop.Promise[int]
	errFailed := errors.New("failed")
	nothing := func() {}
	soon := func(l *loop.Loop, err error) promise {
		return loop.New(l, func(r loop.Resolver[int]) { l.NextTick(func() { r.Settle(1, err) }) })
	}
	// each starts n of something, and joins them.
	each := func(start func(t *loop.Task, shared promise, i int) promise) func(*loop.Task, int) error {
		return func(t *loop.Task, n int) error {
			shared := loop.New(t.Loop, func(loop.Resolver[int]) {})
			ps := make([]promise, n)
			for i := range ps {
				ps[i] = start(t, shared, i)
			}
			_, err := loop.AllSettled(t.Loop, ps...).Await(t)
			return err
		}
	}
	done := func(p *loop.Promise[struct{}]) promise {
		return loop.Then(p, func(struct{}) (int, error) { return 1, nil })
	}
	for _, call := range []struct {
		name string
		do   func(t *loop.Task, n int) error
	}{
		{"New", each(func(t *loop.Task, _ promise, _ int) promise { return soon(t.Loop, nil) })},
		{"Catch", each(func(t *loop.Task, _ promise, _ int) promise {
			return loop.Reject[int](t.Loop, errFailed).Catch(func(error) (int, error) { return 1, nil })
		})},
		{"Finally", each(func(t *loop.Task, _ promise, _ int) promise {
			return soon(t.Loop, nil).Finally(func() error { return nil })
		})},
		{"ThenPromise", each(func(t *loop.Task, _ promise, _ int) promise {
			return loop.ThenPromise(soon(t.Loop, nil), func(v int) promise { return loop.Resolve(t.Loop, v) })
		})},
		{"Race", each(func(t *loop.Task, shared promise, _ int) promise {
			return loop.Race(t.Loop, shared, soon(t.Loop, nil))
		})},
		{"Any", each(func(t *loop.Task, _ promise, _ int) promise {
			return loop.Any(t.Loop, soon(t.Loop, errFailed), soon(t.Loop, nil))
		})},
		{"Go", each(func(t *loop.Task, _ promise, i int) promise {
			return loop.Go(t.Loop, func(context.Context) (int, error) { return i, nil })
		})},
		{"Retry", each(func(t *loop.Task, _ promise, _ int) promise {
			return loop.Retry(t.Context(), t.Loop, 3, noPause{}, func(*loop.Task) (int, error) { return 0, errFailed })
		})},
		{"WithTimeout+SleepContext", each(func(t *loop.Task, _ promise, i int) promise {
			ctx, cancel := t.WithTimeout(t.Context(), time.Hour+time.Duration(i))
			t.NextTick(cancel)
			return done(t.SleepContext(ctx, time.Hour))
		})},
		{"Clear", func(t *loop.Task, n int) error {
			timers := make([]*loop.Timer, n)
			for i := range timers {
				timers[i] = t.SetInterval(time.Hour, nothing)
			}
			for i := range timers {
				timers[n-1-i].Clear()
			}
			return nil
		}},
		{"Map", func(t *loop.Task, n int) error {
			_, err := loop.Map(t.Loop, make([]int, n), 8, func(t *loop.Task, _ int) (int, error) {
				return soon(t.Loop, nil).Await(t)
			}).Await(t)
			return err
		}},
	} {
		for _, n := range []int{10, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/n=%d", call.name, n), func(b *testing.B) {
				err := loop.Run(b.Context(), func(t *loop.Task) (err error) {
					for i := 0; i < b.N && err == nil; i++ {
						err = call.do(t, n)
					}
					return err
				})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/item")
			})
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if err := loop.Run(b.Context(), func(*loop.Task) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
