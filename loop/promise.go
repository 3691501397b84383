package loop

import "errors"

// A Promise is a value of type T, or an error, that may not be there yet. It
// settles once, and belongs to the loop that made it.
type Promise[T any] struct {
	core
	value T
}

// A promise is a Promise of any type.
type promise interface {
	base() *core
}

func (p *Promise[T]) settle(v T, err error) {
	if err != nil {
		p.reject(err)
		return
	}
	p.value = v
	p.setOutcome(fulfilment{})
}

// adopt makes p settle as q does. As in JavaScript, that takes one microtask
// to subscribe and one to pass the outcome on.
func (p *Promise[T]) adopt(q *Promise[T]) {
	q.checkLoop(p.loop)
	if p == q {
		p.reject(errors.New("loop: a promise cannot adopt itself"))
		return
	}
	p.loop.QueueMicrotask(func() {
		q.subscribe(callback(func() { p.settle(q.value, q.err()) }))
	})
}

// Resolve returns a promise that is fulfilled with v.
func Resolve[T any](l *Loop, v T) *Promise[T] {
	l.checkThread()
	return &Promise[T]{core: core{loop: l, slot: fulfilment{}}, value: v}
}

// Reject returns a promise that is rejected with err, which must not be nil.
func Reject[T any](l *Loop, err error) *Promise[T] {
	return New(l, func(r Resolver[T]) { r.Reject(err) })
}

// New returns a promise that is settled through a [Resolver]. It calls start
// at once. It is the way to wrap a function that takes a callback, if the loop
// runs that callback. For a result from another goroutine, use [Go].
func New[T any](l *Loop, start func(Resolver[T])) *Promise[T] {
	l.checkThread()
	p := new(resolvable[T])
	p.loop = l
	start(Resolver[T]{p})
	return &p.Promise
}

// A Resolver settles the promise of [New]. Only the first call of its methods
// has any effect. Like the promise, it is not for other goroutines: see [Go].
type Resolver[T any] struct {
	p *resolvable[T]
}

type resolvable[T any] struct {
	Promise[T]
	resolved bool // it may still be pending, if it adopts another
}

// claim reports whether this is the first call that resolves the promise.
func (r Resolver[T]) claim() bool {
	r.p.loop.checkThread()
	first := !r.p.resolved
	r.p.resolved = true
	return first
}

// Settle rejects the promise if err is not nil, and otherwise fulfils it.
func (r Resolver[T]) Settle(v T, err error) {
	if r.claim() {
		r.p.settle(v, err)
	}
}

// Resolve fulfils the promise with v.
func (r Resolver[T]) Resolve(v T) { r.Settle(v, nil) }

// Reject rejects the promise with err, which must not be nil.
func (r Resolver[T]) Reject(err error) {
	if err == nil {
		panic("loop: Reject with a nil error; use Settle where the error may be nil")
	}
	var zero T
	r.Settle(zero, err)
}

// Adopt makes the promise settle as q does.
func (r Resolver[T]) Adopt(q *Promise[T]) {
	q.checkLoop(r.p.loop)
	if r.claim() {
		r.p.adopt(q)
	}
}
