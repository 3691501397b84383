package loop

import "slices"

// All returns a promise of the values of ps, in order. The first rejection
// rejects it at once; the other promises go on.
func All[T any](l *Loop, ps ...*Promise[T]) *Promise[[]T] {
	return newJoin(l, ps, firstError, func(ps []*Promise[T], failed *core) ([]T, error) {
		if failed != nil {
			return nil, failed.err()
		}
		return collect(ps, func(p *Promise[T]) T { return p.value }), nil
	})
}

// A Pair holds the values of [All2].
type Pair[A, B any] struct {
	First  A
	Second B
}

// All2 is [All] for two promises of different types.
func All2[A, B any](a *Promise[A], b *Promise[B]) *Promise[Pair[A, B]] {
	return allOf(func() Pair[A, B] { return Pair[A, B]{a.value, b.value} }, &a.core, &b.core)
}

// A Triple holds the values of [All3].
type Triple[A, B, C any] struct {
	First  A
	Second B
	Third  C
}

// All3 is [All] for three promises of different types.
func All3[A, B, C any](a *Promise[A], b *Promise[B], c *Promise[C]) *Promise[Triple[A, B, C]] {
	values := func() Triple[A, B, C] { return Triple[A, B, C]{a.value, b.value, c.value} }
	return allOf(values, &a.core, &b.core, &c.core)
}

// allOf is All for promises of any types. Once all are fulfilled, values reads them.
func allOf[R any](values func() R, cs ...*core) *Promise[R] {
	return newJoin(cs[0].loop, cs, firstError, func(_ []*core, failed *core) (R, error) {
		if failed != nil {
			var zero R
			return zero, failed.err()
		}
		return values(), nil
	})
}

// A Result is the outcome of a promise: a value, or an error.
type Result[T any] struct {
	Value T
	Err   error
}

// AllSettled returns a promise of the outcomes of ps, in order. It is never
// rejected.
func AllSettled[T any](l *Loop, ps ...*Promise[T]) *Promise[[]Result[T]] {
	return newJoin(l, ps, noShortcut, func(ps []*Promise[T], _ *core) ([]Result[T], error) {
		return collect(ps, func(p *Promise[T]) Result[T] { return Result[T]{p.value, p.err()} }), nil
	})
}

// Race returns a promise that settles as the first of ps does. The others go
// on. With no promises it never settles.
func Race[T any](l *Loop, ps ...*Promise[T]) *Promise[T] {
	if len(ps) == 0 {
		return New(l, func(Resolver[T]) {})
	}
	return newJoin(l, ps, firstOutcome, outcomeOf[T])
}

// Any returns a promise of the first value among ps. If all are rejected, or
// there are none, it is rejected with an [*AggregateError].
func Any[T any](l *Loop, ps ...*Promise[T]) *Promise[T] {
	return newJoin(l, ps, firstValue, func(ps []*Promise[T], winner *core) (T, error) {
		if winner == nil {
			var zero T
			return zero, &AggregateError{Errors: collect(ps, (*Promise[T]).err)}
		}
		return outcomeOf(ps, winner)
	})
}

// outcomeOf returns the outcome of the one among ps whose core is winner.
func outcomeOf[T any](ps []*Promise[T], winner *core) (T, error) {
	i := slices.IndexFunc(ps, func(p *Promise[T]) bool { return &p.core == winner })
	return ps[i].value, ps[i].err()
}

func collect[P, V any](ps []P, get func(P) V) []V {
	vs := make([]V, len(ps))
	for i, p := range ps {
		vs[i] = get(p)
	}
	return vs
}

// A shortcut says which outcomes of an input decide a join at once, without the
// other inputs.
type shortcut struct{ onValue, onError bool }

var (
	noShortcut   = shortcut{}
	firstValue   = shortcut{onValue: true}
	firstError   = shortcut{onError: true}
	firstOutcome = shortcut{onValue: true, onError: true}
)

// takenBy reports whether an input that has settled in state s decides the join.
func (sc shortcut) takenBy(s state) bool {
	if s == fulfilled {
		return sc.onValue
	}
	return sc.onError
}

// A decider makes the outcome of a join: from first, the input that took the
// shortcut, or from all the inputs if that is nil.
type decider[P promise, R any] func(inputs []P, first *core) (R, error)

// A join settles one promise from many. It is the reaction of all its inputs.
type join[P promise, R any] struct {
	result   *Promise[R] // nil once decided
	inputs   []P
	left     int // how many more times it will react
	shortcut shortcut
	decide   decider[P, R]
}

func newJoin[P promise, R any](l *Loop, ps []P, sc shortcut, decide decider[P, R]) *Promise[R] {
	l.checkThread()
	result := &Promise[R]{core: core{loop: l}}
	if len(ps) == 0 {
		result.settle(decide(nil, nil))
		return result
	}
	inputs := slices.Clone(ps) // the caller may reuse its slice
	j := &join[P, R]{result: result, inputs: inputs, shortcut: sc, decide: decide}

	// An input that has settled and decides nothing would queue a microtask
	// that only counts. Nothing can come between those, so one stands for all.
	var settled *core
	for _, p := range ps {
		c := p.base()
		c.checkLoop(l)
		if s := c.state(); s != pending && !sc.takenBy(s) {
			c.markHandled()
			settled = c
			continue
		}
		j.left++
		c.subscribe(j)
	}
	if settled != nil {
		j.left++
		settled.subscribe(j)
	}
	return result
}

func (j *join[P, R]) react(input *core) {
	j.left--
	if j.decided() {
		return
	}
	if j.shortcut.takenBy(input.state()) {
		j.finish(input)
	} else if j.left == 0 {
		j.finish(nil)
	}
}

func (j *join[P, R]) finish(first *core) {
	// An input that is still pending may hold j for long, so j lets go of
	// everything, and asks each such input to let go of it.
	result, inputs, decide := j.result, j.inputs, j.decide
	j.result, j.inputs, j.decide = nil, nil, nil
	result.settle(decide(inputs, first))
	if j.left == 0 {
		return
	}
	for _, p := range inputs {
		if c := p.base(); c.state() == pending {
			c.dropJoin()
		}
	}
}

func (j *join[P, R]) decided() bool { return j.result == nil }

// isDecided reports whether r is a join that has been decided.
func isDecided(r reaction) bool {
	j, ok := r.(interface{ decided() bool })
	return ok && j.decided()
}
