package loop

import (
	"fmt"
	"sync"
)

// printing holds the promises whose String method is under way. An outcome may
// refer to its own promise, and package fmt would follow that for ever.
var printing sync.Map

// String describes p as it is now: "promise(pending)", "promise(fulfilled: 42)"
// or "promise(rejected: no such file)". It does not count as handling p.
func (p *Promise[T]) String() string {
	if _, again := printing.LoadOrStore(p, true); again {
		return "promise(...)"
	}
	defer printing.Delete(p)

	switch p.state() {
	case fulfilled:
		return fmt.Sprintf("promise(fulfilled: %+v)", p.value)
	case rejected:
		return fmt.Sprintf("promise(rejected: %v)", p.err())
	}
	return "promise(pending)"
}

// String describes r by its promise, as in "resolver of promise(pending)".
func (r Resolver[T]) String() string {
	if r.p == nil {
		return "resolver of no promise"
	}
	return "resolver of " + r.p.String()
}

// String returns "loop(running)" or "loop(ended)".
func (l *Loop) String() string {
	if l.hasEnded() {
		return "loop(ended)"
	}
	return "loop(running)"
}

// String returns "task(running)", "task(waiting)" or "task(done)".
func (t *Task) String() string {
	switch {
	case t.coroutine == nil || t.hasEnded():
		return "task(done)"
	case t.tasks.running == t:
		return "task(running)"
	}
	return "task(waiting)"
}

// String describes t, as in "timeout(5ms)" or "interval(1s)". Once it has
// fired for the last time, or is cleared, it is "timer(done)".
func (t *Timer) String() string {
	switch {
	case t.f == nil:
		return "timer(done)"
	case t.interval > 0:
		return fmt.Sprintf("interval(%v)", t.interval)
	}
	return fmt.Sprintf("timeout(%v)", t.list.delay)
}

// String returns "immediate(waiting)" or "immediate(done)".
func (im *Immediate) String() string {
	if im.f == nil {
		return "immediate(done)"
	}
	return "immediate(waiting)"
}

// String returns "generator". A generator has no state until it is read.
func (Generator[T]) String() string { return "generator" }

// String names c after its parent, as package context does. Unlike the other
// fields, those that it reads are safe on any goroutine.
func (c *loopContext) String() string {
	parent := fmt.Sprintf("%T", c.parent)
	if named, ok := c.parent.(fmt.Stringer); ok {
		parent = named.String()
	}
	if c.deadline.IsZero() {
		return parent + ".WithCancel"
	}
	return fmt.Sprintf("%s.WithDeadline(%v)", parent, c.deadline.Round(0))
}
