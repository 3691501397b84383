package loop

import (
	"errors"
	"slices"
)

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

type state uint8

const (
	pending state = iota
	fulfilled
	rejected
)

// A core is all of a promise but its value. Most promises have one reaction
// and no error, so the rest is kept aside.
type core struct {
	loop     *Loop
	first    reaction
	rare     *rarities
	state    state
	handled  bool // it has had a reaction
	resolved bool // its Resolver has been used
}

type rarities struct {
	err   error
	later []reaction // the reactions after the first
	stale int        // how many of those belong to a decided join
}

func (c *core) base() *core { return c }

func (c *core) rarities() *rarities {
	if c.rare == nil {
		c.rare = new(rarities)
	}
	return c.rare
}

func (c *core) err() error {
	if c.state != rejected {
		return nil
	}
	return c.rare.err
}

// checkLoop panics unless c belongs to l.
func (c *core) checkLoop(l *Loop) {
	if c.loop != l {
		panic("loop: the promise belongs to another loop, or to none; " +
			"a promise is used only in the run that made it")
	}
}

// subscribe queues r as a microtask once c has settled.
func (c *core) subscribe(r reaction) {
	c.handled = true
	switch {
	case c.state != pending:
		c.loop.microtasks.push(job{r, c})
	case c.first == nil && c.rare == nil:
		c.first = r
	default:
		rare := c.rarities()
		rare.later = append(rare.later, r)
	}
}

// unsubscribe lets go of r, a join that is decided. Many races can share one
// promise, so they are swept in batches, at a constant cost for each.
func (c *core) unsubscribe(r reaction) {
	if c.first == r {
		c.first = nil
		return
	}
	rare := c.rarities()
	if rare.stale++; 2*rare.stale > len(rare.later) {
		rare.later = slices.Clone(slices.DeleteFunc(rare.later, isDecided))
		rare.stale = 0
	}
}

func (c *core) announce(s state) {
	c.state = s
	if c.first != nil {
		c.loop.microtasks.push(job{c.first, c})
		c.first = nil
	}
	if c.rare != nil {
		for _, r := range c.rare.later {
			c.loop.microtasks.push(job{r, c})
		}
		c.rare.later = nil
	}
}

func (c *core) reject(err error) {
	c.rarities().err = err
	c.announce(rejected)
	if !c.handled {
		c.loop.watchRejection(c)
	}
}

func (p *Promise[T]) settle(v T, err error) {
	if err != nil {
		p.reject(err)
		return
	}
	p.value = v
	p.announce(fulfilled)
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
	return &Promise[T]{core{loop: l, state: fulfilled}, v}
}

// Reject returns a promise that is rejected with err, which must not be nil.
func Reject[T any](l *Loop, err error) *Promise[T] {
	return New(l, func(r Resolver[T]) { r.Reject(err) })
}

// New returns a promise that is settled through a [Resolver]. It calls start
// at once. It is the way to wrap a function that takes a callback.
func New[T any](l *Loop, start func(Resolver[T])) *Promise[T] {
	p := &Promise[T]{core: core{loop: l}}
	start(Resolver[T]{p})
	return p
}

// A Resolver settles the promise of [New]. Only the first call of its methods
// has any effect.
type Resolver[T any] struct {
	p *Promise[T]
}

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
