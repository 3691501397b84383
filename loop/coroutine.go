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
	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool

	scheduler   *scheduler
	body        body // nil when idle
	inMicrotask bool // it was resumed after an await, so no caller waits for it
	index       int  // in scheduler.all
}

func (c *coroutine) serve(yield func(struct{}) bool) {
	c.yield = yield
	defer func() {
		if c.body != nil { // runtime.Goexit, which spreads to every caller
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
	host      *Task // the task that the loop itself resumed
	closed    bool  // tasks are unwinding: none starts, and none is resumed
}

func (s *scheduler) close() { s.closed, s.running, s.host = true, nil, nil }

func (s *scheduler) start(t *Task, b body) {
	if s.closed {
		return
	}
	var c *coroutine
	if n := len(s.idle) - 1; n >= 0 {
		c, s.idle = s.idle[n], s.idle[:n]
	} else {
		c = &coroutine{scheduler: s, index: len(s.all)}
		c.next, c.stop = iter.Pull(c.serve)
		s.all = append(s.all, c)
	}
	c.body, c.inMicrotask = b, false
	caller := s.running
	t.coroutine, s.running = c, t
	c.next()
	s.leave(t, caller)
}

// leave follows a switch back from t, which has awaited or ended.
func (s *scheduler) leave(t, caller *Task) {
	s.running = caller
	if t.coroutine.body == nil {
		s.release(t)
	}
}

func (s *scheduler) release(t *Task) {
	c := t.coroutine
	t.coroutine = nil
	if len(s.idle) < maxIdle {
		s.idle = append(s.idle, c)
		return
	}
	c.stop()
	last := len(s.all) - 1
	s.all[c.index], s.all[last].index = s.all[last], c.index
	s.all = slices.Delete(s.all, last, last+1)
}

// unwind ends every coroutine, and so runs the deferred calls of suspended
// tasks. Those leave by runtime.Goexit, since a task could recover a panic.
// Goexit spreads to the caller of stop, so that is a goroutine to spare.
func (s *scheduler) unwind() {
	s.close()
	for len(s.all) > 0 {
		onGoroutine(func() {
			for n, c := range slices.Backward(s.all) {
				s.all = s.all[:n]
				c.stop()
			}
		})
	}
	s.all, s.idle = nil, nil
}
