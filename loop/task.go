package loop

import "runtime"

// A Task is a running async function. A function that takes one may await.
// It is of use only to the function that it was given to, until that returns.
type Task struct {
	*Loop
	coroutine *coroutine
}

// Async calls f as a task, and returns a promise of its result. Like an async
// function, f runs at once, up to its first await. Once the run is unwinding
// its tasks, f is not called.
func Async[T any](l *Loop, f func(*Task) (T, error)) *Promise[T] {
	l.checkThread()
	a := &async[T]{f: f}
	a.loop, a.task.Loop = l, l
	l.tasks.start(&a.task, a)
	return &a.Promise
}

// An async is one call of an async function.
type async[T any] struct {
	Promise[T]
	task Task
	f    func(*Task) (T, error)
}

func (a *async[T]) run() {
	defer func() {
		a.f = nil
		if v := recover(); v != nil {
			a.abandon(newPanicError(v))
		}
	}()
	a.settle(a.f(&a.task))
}

func (a *async[T]) function() any { return a.f }

// A mainTask is the task of Run. Nothing awaits it, and its failure is the run's.
type mainTask struct {
	task Task
	f    func(*Task) error
	done bool
}

func (m *mainTask) react(*core) { m.task.tasks.start(&m.task, m) }

func (m *mainTask) run() {
	defer func() {
		if v := recover(); v != nil {
			m.task.crash(newPanicError(v))
		}
	}()
	if err := m.f(&m.task); err != nil {
		m.task.fail(err)
	}
	m.done = true
}

func (m *mainTask) function() any { return m.f }

// Await suspends t until p has settled, and returns p's outcome. Other
// callbacks and tasks run meanwhile, and even if p has settled already, the
// microtasks in the queue go first.
//
// If the run ends first, Await does not return: t's deferred calls run, as
// with [runtime.Goexit]. An Await in one of those ends that call in turn.
func (p *Promise[T]) Await(t *Task) (T, error) {
	err := t.await(&p.core)
	return p.value, err
}

func (t *Task) await(c *core) error {
	l := t.Loop
	if l.tasks.running != t {
		if l.tasks.closed && !l.ended() {
			runtime.Goexit() // from a deferred call, on to the next one
		}
		panic("loop: Await with a task that is not the running one; " +
			"a callback cannot await, and each Async function awaits with its own task")
	}
	c.checkLoop(l)
	co := t.coroutine
	if _, ok := c.slot.(fulfilment); ok && co.inMicrotask && l.microtasks.len() == 0 && !l.stopped.Load() {
		return nil // t would run next, so it goes on
	}
	c.subscribe(t)

	// The task that the loop resumed is a host: it resumes the tasks ahead of
	// it, since going back to the loop for each would take twice the switches.
	for l.tasks.host == t {
		guest := l.popTask()
		if guest == t {
			return c.err()
		}
		if guest == nil {
			break
		}
		guest.wake().next()
		l.tasks.leave(guest, t)
	}
	if !co.yield(struct{}{}) {
		runtime.Goexit()
	}
	return c.err()
}

// skipMicrotask lets the queued microtasks go first, as "await null" does.
func (t *Task) skipMicrotask() {
	_ = t.await(&t.settled)
}

// react continues t after an await.
func (t *Task) react(*core) {
	s := &t.tasks
	s.host = t
	t.wake().next()
	s.leave(t, nil)
	s.host = nil
}

// wake makes t the running task, and returns the coroutine to switch to. The
// caller switches, because the processor mispredicts the return from every
// function that a switch is made in.
func (t *Task) wake() *coroutine {
	co := t.coroutine
	if t.monitor != nil {
		t.monitor.blame(co.body.function())
	}
	co.inMicrotask, t.tasks.running = true, t
	return co
}

// popTask takes the next microtask, if that resumes a task. Other jobs are left
// to the loop, so that their panics do not unwind a host's stack.
func (l *Loop) popTask() *Task {
	if l.microtasks.len() == 0 || l.stopped.Load() {
		return nil
	}
	t, _ := l.microtasks.front().reaction.(*Task)
	if t != nil {
		l.microtasks.pop()
	}
	return t
}
