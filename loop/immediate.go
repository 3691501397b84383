package loop

// An Immediate is a callback that waits for the check phase.
type Immediate struct {
	loop *Loop  // nil unless it keeps the loop alive
	f    func() // nil once it has run or is cleared
}

// SetImmediate runs f after the loop has next polled. Unlike a microtask, it
// lets timers and workers have their turn.
func (l *Loop) SetImmediate(f func()) *Immediate {
	l.checkThread()
	im := l.newImmediates.new()
	im.loop, im.f = l, f
	l.refs++
	l.immediateRefs++
	l.immediates.push(im)
	return im
}

// Clear stops the callback from running, if it has not yet.
func (im *Immediate) Clear() {
	im.Unref()
	im.f = nil
}

// Unref lets the loop sleep, or the run end, before the callback runs.
func (im *Immediate) Unref() {
	if l := im.loop; l != nil {
		im.loop = nil
		l.refs--
		l.immediateRefs--
	}
}

// runImmediates is the check phase. What it queues waits for the next one.
func (l *Loop) runImmediates() {
	for n := l.immediates.len(); n > 0 && !l.stopped.Load(); n-- {
		im := l.immediates.pop()
		if f := im.f; f != nil {
			im.Clear()
			l.turn(phaseCheck, callback(f))
		}
	}
}
