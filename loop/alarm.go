package loop

import "time"

// An alarm wakes the loop for its next timer. It is the loop's only runtime
// timer.
type alarm struct {
	timer *time.Timer
	fd    timerFD
}

// set returns a channel that receives after d.
func (a *alarm) set(d time.Duration) <-chan time.Time {
	if a.timer == nil {
		a.fd.open()
		a.timer = time.NewTimer(d)
	} else {
		a.timer.Reset(d)
	}
	a.fd.set(d)
	return a.timer.C
}

func (a *alarm) close() {
	if a.timer != nil {
		a.timer.Stop()
		a.fd.close()
	}
}
