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
	a.loop = l
	a.task.Loop = l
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
		a.f = nil // the promise must not keep alive what f captured
		if v := recover(); v != nil {
			a.rejectWithPanic(newPanicError(v))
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
			m.task.failWithPanic(newPanicError(v))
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

// await suspends t until c has settled, and returns c's error.
func (t *Task) await(c *core) error {
	l := t.Loop
	if l.tasks.running != t {
		l.refuseAwait()
	}
	c.checkLoop(l)

	// If t would be the next microtask, it need not stop at all. That holds only
	// after its first await: until then, its caller is the next to run.
	co := t.coroutine
	_, isFulfilled := c.slot.(fulfilment)
	if isFulfilled && co.inMicrotask && l.microtasks.len() == 0 && !l.stopped.Load() {
		return nil
	}
	c.subscribe(t)

	// The task that the loop itself resumed goes on to resume the tasks that are
	// queued ahead of it. Going back to the loop for each would take twice the
	// switches.
	for l.tasks.resumer == t {
		next := l.popTask()
		if next == t {
			return c.err()
		}
		if next == nil {
			break
		}
		next.wake().resume()
		l.tasks.switchedBack(next, t)
	}

	resumed := co.yield(struct{}{})
	if !resumed { // the run has ended
		runtime.Goexit()
	}
	return c.err()
}

// refuseAwait ends an Await whose task is not the running one. It does not return.
func (l *Loop) refuseAwait() {
	l.checkThread()
	if l.tasks.closed {
		runtime.Goexit() // from a deferred call, on to the next one
	}
	panic("loop: Await with a task that is not the running one; each Async function awaits with its own task, " +
		"and neither a callback nor the work of loop.Go can await")
}

// skipMicrotask lets the queued microtasks go first, as "await null" does.
func (t *Task) skipMicrotask() {
	_ = t.await(&t.fulfilled)
}

// react continues t after an await.
func (t *Task) react(*core) {
	s := &t.tasks
	s.resumer = t
	t.wake().resume()
	s.switchedBack(t, nil)
	s.resumer = nil
}

// wake makes t the running task, and returns the coroutine to switch to. The
// caller switches, because the processor mispredicts the return from every
// function that a switch is made in.
func (t *Task) wake() *coroutine {
	co := t.coroutine
	if t.monitor != nil {
		t.monitor.noteFunc(co.body.function())
	}
	co.inMicrotask = true
	t.tasks.running = t
	return co
}

// popTask takes the next microtask, if that resumes a task. Other jobs are left
// to the loop, so that their panics do not unwind the stack of a task.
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
