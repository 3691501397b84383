package loop

// Then returns a promise of what f makes of p's value. If p is rejected, so is
// the result, and f is not called.
func Then[T, U any](p *Promise[T], f func(T) (U, error)) *Promise[U] {
	p.loop.checkThread()
	next := &then[T, U]{source: p, f: f}
	next.loop = p.loop
	p.subscribe(next)
	return &next.Promise
}

// A then is a chain without the closure. Then is common enough to earn it.
type then[T, U any] struct {
	Promise[U]
	source *Promise[T]
	f      func(T) (U, error)
}

func (n *then[T, U]) react(*core) {
	source, f := n.source, n.f
	n.source, n.f = nil, nil // the end of a chain must not keep all of it alive
	if err := source.err(); err != nil {
		n.reject(err)
		return
	}
	n.settle(f(source.value))
}

func (n *then[T, U]) function() any { return n.f }

// A chain is a promise that its step settles, once an earlier one has settled.
type chain[T any] struct {
	Promise[T]
	step func(next *Promise[T])
}

func (c *chain[T]) react(*core) {
	step := c.step
	c.step = nil // as in then.react
	step(&c.Promise)
}

// after returns a promise that step settles, once source has settled.
func after[T any](source *core, step func(next *Promise[T])) *Promise[T] {
	source.loop.checkThread()
	next := &chain[T]{step: step}
	next.loop = source.loop
	source.subscribe(next)
	return &next.Promise
}

// ThenPromise is [Then] for an f that returns a promise, which the result
// adopts.
func ThenPromise[T, U any](p *Promise[T], f func(T) *Promise[U]) *Promise[U] {
	return after(&p.core, func(next *Promise[U]) {
		if p.err() != nil {
			next.reject(p.err())
		} else {
			next.adopt(f(p.value))
		}
	})
}

// Catch returns a promise of what f makes of p's error. If p is fulfilled, so
// is the result, and f is not called.
func (p *Promise[T]) Catch(f func(error) (T, error)) *Promise[T] {
	return p.catch(func(next *Promise[T]) { next.settle(f(p.err())) })
}

// CatchPromise is [Promise.Catch] for an f that returns a promise, which the
// result adopts.
func CatchPromise[T any](p *Promise[T], f func(error) *Promise[T]) *Promise[T] {
	return p.catch(func(next *Promise[T]) { next.adopt(f(p.err())) })
}

func (p *Promise[T]) catch(onError func(next *Promise[T])) *Promise[T] {
	return after(&p.core, func(next *Promise[T]) {
		if p.err() != nil {
			onError(next)
		} else {
			next.settle(p.value, nil)
		}
	})
}

// Finally calls f when p settles. The result settles as p did, unless f
// returns an error.
func (p *Promise[T]) Finally(f func() error) *Promise[T] {
	return after(&p.core, func(next *Promise[T]) {
		if err := f(); err != nil {
			next.reject(err)
			return
		}
		// JavaScript waits for f's result as a promise even if it is not one,
		// and the microtasks that this takes show in the order.
		cleanup := Resolve(p.loop, struct{}{})
		next.adopt(outcomeAfter(p, cleanup))
	})
}

// FinallyPromise is [Promise.Finally] for an f that returns a promise, which
// the result waits for.
func FinallyPromise[T, U any](p *Promise[T], f func() *Promise[U]) *Promise[T] {
	return after(&p.core, func(next *Promise[T]) {
		cleanup := f()
		next.adopt(outcomeAfter(p, cleanup))
	})
}

// outcomeAfter returns a promise of p's outcome, once cleanup is fulfilled.
func outcomeAfter[T, U any](p *Promise[T], cleanup *Promise[U]) *Promise[T] {
	cleanup.checkLoop(p.loop)
	return Then(cleanup, func(U) (T, error) { return p.value, p.err() })
}
