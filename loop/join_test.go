package loop_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waitbench/waitbench/loop"
)

// An input settles with its index, or fails, after a delay or at once.
type input struct {
	index int
	delay time.Duration
	err   error
}

func drawInputs(t *rapid.T) []input {
	inputs := make([]input, rapid.IntRange(0, 8).Draw(t, "inputs"))
	for i := range inputs {
		inputs[i] = input{index: i, delay: time.Duration(rapid.IntRange(0, 4).Draw(t, "delay")) * ms}
		if rapid.IntRange(0, 2).Draw(t, "outcome") == 2 {
			inputs[i].err = fmt.Errorf("e%d", i)
		}
	}
	return inputs
}

func (in input) start(l *loop.Loop) *loop.Promise[int] {
	return loop.New(l, func(r loop.Resolver[int]) {
		if in.delay == 0 {
			r.Settle(in.index, in.err)
		} else {
			l.SetTimeout(in.delay, func() { r.Settle(in.index, in.err) })
		}
	})
}

// An outcome is how and when a promise settled.
type outcome struct {
	value any
	err   error
	at    time.Duration
}

func (o outcome) String() string {
	if o.err != nil {
		return fmt.Sprint("error ", o.err, " at ", o.at)
	}
	return fmt.Sprint(o.value, " at ", o.at)
}

// check runs main in a bubble, as one trial of a property.
func check(t *rapid.T, main func(*loop.Task)) {
	rapid.SyncTest(t, func(t *rapid.T) {
		if err := loop.Run(t.Context(), func(task *loop.Task) error {
			main(task)
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	})
}

func settle[T any](t *loop.Task, p *loop.Promise[T]) outcome {
	v, err := p.Await(t)
	return outcome{v, err, elapsed()}
}

// checkJoin compares join with a model: the first input that decides gives the
// outcome, and otherwise whole does, when the last has settled.
func checkJoin[R any](t *testing.T, join func(*loop.Loop, ...*loop.Promise[int]) *loop.Promise[R],
	decides func(input) bool, whole func([]input) (any, error),
) {
	rapid.Check(t, func(t *rapid.T) {
		inputs := drawInputs(t)
		if whole == nil && len(inputs) == 0 {
			t.Skip()
		}
		byTime := slices.Clone(inputs)
		slices.SortStableFunc(byTime, func(a, b input) int { return cmp.Compare(a.delay, b.delay) })
		var got, want outcome
		if i := slices.IndexFunc(byTime, decides); i >= 0 {
			want = outcome{byTime[i].index, byTime[i].err, byTime[i].delay}
		} else {
			want.value, want.err = whole(inputs)
			for _, in := range inputs {
				want.at = max(want.at, in.delay)
			}
		}
		check(t, func(t *loop.Task) {
			ps := each(inputs, func(in input) *loop.Promise[int] { return in.start(t.Loop) })
			joined := join(t.Loop, ps...)
			clear(ps) // the slice is still the caller's
			got = settle(t, joined)
		})
		if got.String() != want.String() {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func each[T any](inputs []input, f func(input) T) (results []T) {
	for _, in := range inputs {
		results = append(results, f(in))
	}
	return results
}

func indexes(inputs []input) (any, error) {
	return each(inputs, func(in input) int { return in.index }), nil
}

func TestAll(t *testing.T) {
	checkJoin(t, loop.All[int], func(in input) bool { return in.err != nil }, indexes)
}

func TestRace(t *testing.T) {
	checkJoin(t, loop.Race[int], func(input) bool { return true }, nil)
}

func TestAny(t *testing.T) {
	checkJoin(t, loop.Any[int], func(in input) bool { return in.err == nil }, func(inputs []input) (any, error) {
		return nil, &loop.AggregateError{Errors: each(inputs, func(in input) error { return in.err })}
	})
}

func TestAllSettled(t *testing.T) {
	checkJoin(t, loop.AllSettled[int], func(input) bool { return false }, func(inputs []input) (any, error) {
		return each(inputs, func(in input) loop.Result[int] {
			if in.err != nil {
				return loop.Result[int]{Err: in.err}
			}
			return loop.Result[int]{Value: in.index}
		}), nil
	})
}

func TestAnyHoldsEveryCause(t *testing.T) {
	err := try(t, func(t *loop.Task) error {
		_, err := loop.Any(t.Loop, failAfter(t.Loop, 2*ms, errA), failAfter(t.Loop, ms, errB)).Await(t)
		return err
	})
	if !errors.Is(err, errA) || !errors.Is(err, errB) || err.Error() != "all promises were rejected: [A; B]" {
		t.Errorf("Any: %v", err)
	}
}

func TestAllOfDifferentTypes(t *testing.T) {
	run(t, "{1 a}@2ms, {1 a true}@3ms, !A@4ms", func(t *loop.Task, tr *trace) {
		a, b, c := loop.Delay(t.Loop, 2*ms, 1), loop.Resolve(t.Loop, "a"), loop.Delay(t.Loop, 3*ms, true)
		tr.outcome(loop.All2(a, b).Await(t))
		tr.outcome(loop.All3(a, b, c).Await(t))
		tr.outcome(loop.All3(never(t.Loop), b, failAfter(t.Loop, ms, errA)).Await(t))
	})
}

func TestLostRacesLeaveOtherHandlersInOrder(t *testing.T) {
	run(t, "0@1s, 1@1s, 2@1s, 3@1s", func(t *loop.Task, tr *trace) {
		slow := loop.Delay(t.Loop, time.Second, 0)
		for i := range 4 {
			won := loop.Race(t.Loop, slow, slow, loop.Delay(t.Loop, ms, 0))
			loop.Then(slow, func(int) (int, error) {
				tr.add(i)
				return 0, nil
			})
			wait(t, won)
		}
	})
}

func TestMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs, limit := drawInputs(t), rapid.IntRange(-1, 4).Draw(t, "limit")
		width := limit
		if limit < 1 {
			width = len(inputs)
		}
		lanes := make([]time.Duration, width) // when each is free
		var (
			got, want outcome
			started   int
		)
		check(t, func(task *loop.Task) {
			got = settle(task, loop.Map(task.Loop, inputs, limit, func(task *loop.Task, in input) (int, error) {
				lane := slices.Index(lanes, slices.Min(lanes))
				if in.index != started || elapsed() != lanes[lane] || want.err != nil {
					t.Errorf("item %d started at %v, after %d others and error %v; lanes %v",
						in.index, elapsed(), started, want.err, lanes)
				}
				started++
				lanes[lane] += in.delay
				if in.delay > 0 {
					wait(task, task.Sleep(in.delay))
				}
				if want.err == nil {
					want.err, want.at = in.err, elapsed()
				}
				return in.index, in.err
			}))
		})
		want.value, _ = indexes(inputs)
		if got.String() != want.String() {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
