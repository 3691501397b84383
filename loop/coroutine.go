package loop

import (
	"iter"
	"slices"
)

// maxIdle is how many coroutines are kept for reuse. Starting one costs as
// much as ten switches, and keeping one costs its stack, a few kilobytes.
const maxIdle = 1 << 14

// A body is what a task runs.
type body interface {
	run()
	function() any // the user's function, to name in a Turn
}

// A coroutine is a stack that runs the bodies of tasks, one after another.
type coroutine struct {
	// These three are those of iter.Pull.
	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool

	scheduler   *scheduler
	body        body // nil when idle
	inMicrotask bool // it was resumed after an await, so no caller waits for it
	index       int  // in scheduler.all
}

// serve runs each body that c is given, and yields in between.
func (c *coroutine) serve(yield func(struct{}) bool) {
	c.yield = yield
	defer func() {
		// A body that has not returned has called runtime.Goexit, which
		// iter.Pull repeats in every caller, up to the loop.
		if c.body != nil {
			c.scheduler.close()
		}
	}()
	for {
		c.body.run()
		c.body = nil
		if !yield(struct{}{}) {
			return
		}
	}
}

// A scheduler lends coroutines to tasks, and switches between them.
type scheduler struct {
	all, idle []*coroutine
	running   *Task // nil in a callback
	resumer   *Task // the task that the loop itself resumed
	closed    bool  // tasks are unwinding: none starts, and none is resumed
}

func (s *scheduler) close() {
	s.closed = true
	s.running = nil
	s.resumer = nil
}

// start runs b as the task t, until it first awaits.
func (s *scheduler) start(t *Task, b body) {
	if s.closed {
		return
	}
	c := s.acquire()
	c.body = b
	c.inMicrotask = false
	t.coroutine = c

	caller := s.running
	s.running = t
	c.resume()
	s.switchedBack(t, caller)
}

// switchedBack follows a switch from t, which has awaited or ended, to caller.
func (s *scheduler) switchedBack(t, caller *Task) {
	s.running = caller
	if t.coroutine.body == nil {
		s.release(t)
	}
}

// acquire returns an idle coroutine, or a new one.
func (s *scheduler) acquire() *coroutine {
	if last := len(s.idle) - 1; last >= 0 {
		c := s.idle[last]
		s.idle = s.idle[:last]
		return c
	}
	c := &coroutine{scheduler: s, index: len(s.all)}
	c.resume, c.stop = iter.Pull(c.serve)
	s.all = append(s.all, c)
	return c
}

// release takes back the coroutine of a task that has ended.
func (s *scheduler) release(t *Task) {
	c := t.coroutine
	t.coroutine = nil
	if len(s.idle) < maxIdle {
		s.idle = append(s.idle, c)
		return
	}
	c.stop()

	// The last one takes c's place, so that no other has to move.
	last := len(s.all) - 1
	moved := s.all[last]
	moved.index = c.index
	s.all[c.index] = moved
	s.all = slices.Delete(s.all, last, last+1)
}

// unwind ends every coroutine, and so runs the deferred calls of suspended
// tasks. Those leave by runtime.Goexit, since a task could recover a panic.
// Goexit also ends the goroutine that called stop, so stop is called on a spare
// one, and another carries on from there.
func (s *scheduler) unwind() {
	s.close()
	for len(s.all) > 0 {
		onGoroutine(func() {
			for i, c := range slices.Backward(s.all) {
				s.all = s.all[:i]
				c.stop()
			}
		})
	}
	s.all, s.idle = nil, nil
}
