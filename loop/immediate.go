package loop

// An Immediate is a callback that waits for the check phase.
type Immediate struct {
	loop  *Loop
	f     func() // nil once it has run or is cleared
	unref bool   // it does not keep the loop alive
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
	l := im.loop
	if l == nil { // the zero Immediate
		return
	}
	l.checkThreadUnlessEnded()
	if !im.unref {
		im.unref = true
		l.refs--
		l.immediateRefs--
	}
}

// runImmediates is the check phase. What it queues waits for the next one.
func (l *Loop) runImmediates() {
	for range l.immediates.len() {
		if l.stopped.Load() {
			return
		}
		im := l.immediates.pop()
		if f := im.f; f != nil {
			im.Clear()
			l.turn(phaseCheck, callback(f))
		}
	}
}
