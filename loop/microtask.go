package loop

// A reaction is anything that the loop runs: a callback, a handler, a task.
// Its source is the promise that it waited for, if any. Each kind is its own
// type and not a closure, which lets a promise and what settles it share
// one allocation.
type reaction interface {
	react(source *core)
}

// A job is a reaction in the microtask queue.
type job struct {
	reaction reaction
	source   *core
}

// A callback is a plain function as a reaction.
type callback func()

func (f callback) react(*core) { f() }

// QueueMicrotask runs f when the current callback, and the microtasks before
// f, have finished.
func (l *Loop) QueueMicrotask(f func()) {
	l.checkThread()
	l.microtasks.push(job{reaction: callback(f)})
}

// NextTick runs f when the current callback has finished, before microtasks.
// Called from a microtask, or after an await, it runs f when no microtask is
// left.
func (l *Loop) NextTick(f func()) {
	l.checkThread()
	l.ticks.push(f)
}

// turn runs a callback of one of the loop's phases, and all that it queues.
func (l *Loop) turn(phase string, r reaction) {
	if l.monitor != nil {
		l.monitor.begin(l.now(), r)
	}
	l.call(r)
	for l.queued() {
		l.drain()
	}
	if l.monitor != nil {
		l.monitor.end(l.now(), phase)
	}
}

// queued reports whether the current turn has more to do.
func (l *Loop) queued() bool {
	return l.ticks.len()+l.microtasks.len()+len(l.rejections) > 0 && !l.stopped.Load()
}

// call runs r, and reports it if it panics.
func (l *Loop) call(r reaction) {
	defer func() {
		if v := recover(); v != nil {
			l.panicked(r, v)
		}
	}()
	r.react(nil)
}

// drain runs ticks, then microtasks, and, if those left no tick, reports
// rejections.
func (l *Loop) drain() {
	for l.ticks.len() > 0 && !l.stopped.Load() {
		l.call(callback(l.ticks.pop()))
	}
	for l.microtasks.len() > 0 && !l.stopped.Load() { // again after a panic
		l.runMicrotasks()
	}
	if l.ticks.len() == 0 && len(l.rejections) > 0 {
		l.reportRejections()
	}
}

// runMicrotasks runs microtasks until none is left or one panics. A deferred
// recover for each would double the cost of a microtask.
func (l *Loop) runMicrotasks() {
	var j job
	defer func() {
		if v := recover(); v != nil {
			l.panicked(j.reaction, v)
		}
	}()
	for l.microtasks.len() > 0 && !l.stopped.Load() {
		j = l.microtasks.pop()
		j.reaction.react(j.source)
	}
}
