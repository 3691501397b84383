package loop

import "time"

// A Timer is a timeout or an interval.
type Timer struct {
	loop     *Loop
	list     *timerList    // nil unless it is waiting
	f        func()        // nil once it is done or cleared
	interval time.Duration // zero for a timeout
	unref    bool          // it does not keep the loop alive
}

// SetTimeout runs f once, no sooner than after d. As in Node, a delay under a
// millisecond is a millisecond.
func (l *Loop) SetTimeout(d time.Duration, f func()) *Timer {
	l.checkThread()
	t := l.newTimers.new()
	t.loop, t.f = l, f
	t.list = l.startTimer(d, t)
	return t
}

// SetInterval runs f every d, counted from the start of its last call, until
// the timer is cleared.
func (l *Loop) SetInterval(d time.Duration, f func()) *Timer {
	t := l.SetTimeout(d, f)
	t.interval = t.list.delay
	return t
}

// Clear stops the timer, if it has not finished.
func (t *Timer) Clear() {
	t.Unref()
	t.f = nil
	if list := t.list; list != nil {
		t.list = nil
		list.cleared++
		t.loop.timers.dropCleared(list)
	}
}

// Unref lets the run end before the timer fires.
func (t *Timer) Unref() {
	t.loop.checkThreadUnlessEnded()
	if !t.unref {
		t.unref = true
		t.loop.refs--
	}
}

func (t *Timer) react(*core) {
	f := t.f
	t.list = nil
	if t.interval == 0 {
		t.Clear()
	} else {
		start := t.loop.now()
		defer t.rearm(start) // even if f panics, which the run may survive
	}
	f()
}

// rearm queues an interval again, unless its callback has cleared it.
func (t *Timer) rearm(start time.Duration) {
	if t.f != nil {
		t.list = t.loop.timers.add(t, start, t.interval)
	}
}

// Delay returns a promise that a timeout of d fulfils with v.
func Delay[T any](l *Loop, d time.Duration, v T) *Promise[T] {
	l.checkThread()
	p := new(delay[T])
	p.loop, p.value = l, v
	l.startTimer(d, p)
	return &p.Promise
}

// Sleep returns a promise that a timeout of d fulfils.
func (l *Loop) Sleep(d time.Duration) *Promise[struct{}] {
	return Delay(l, d, struct{}{})
}

// A delay is a promise that is its own timer. It holds its value from the start.
type delay[T any] struct {
	Promise[T]
}

func (p *delay[T]) react(*core) {
	p.loop.refs--
	p.setOutcome(fulfilment{})
}

func (l *Loop) startTimer(d time.Duration, r reaction) *timerList {
	l.refs++
	return l.timers.add(r, l.now(), d)
}

// runTimers is the timers phase. The clock is read once, so that timers which
// come due meanwhile cannot keep the other phases waiting.
func (l *Loop) runTimers() {
	if len(l.timers.heap) == 0 || l.stopped.Load() {
		return
	}
	l.timers.popDue(l.now(), func(t timer) bool {
		if l.monitor != nil {
			l.monitor.fired(l.now() - t.due)
		}
		l.turn(phaseTimers, t.reaction)
		return !l.stopped.Load()
	})
}
