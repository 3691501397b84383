package loop

import "iter"

// A Generator is an async generator: an iterator that may await, and may fail.
// As with [iter.Seq], it returns when yield returns false, and its deferred
// calls clean up.
type Generator[T any] func(t *Task, yield func(T) bool) error

// All returns the generator's items for t to range over, as "for await" does.
// An error is the last item.
//
// The generator runs only while its reader waits, so it borrows the reader's
// task, and an item costs no switch. It still takes the microtasks that it
// takes in JavaScript.
func (g Generator[T]) All(t *Task) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		reading := true
		err := g(t, func(v T) bool {
			if !reading {
				panic("loop: a generator went on after yield returned false")
			}
			t.skipMicrotask() // yield awaits its operand
			t.skipMicrotask() // the reader awaits next()
			reading = yield(v, nil)
			if !reading {
				t.skipMicrotask() // return() awaits its operand
			}
			return reading
		})
		t.skipMicrotask() // the reader awaits the last next(), or return()
		if err == nil {
			return
		}
		if reading {
			var zero T
			yield(zero, err)
		} else {
			Reject[T](t.Loop, err) // the reader has left, and the error must not be lost
		}
	}
}
