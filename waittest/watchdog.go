package waittest

import (
	"errors"
	"slices"
	"time"
)

// watchInterval is the real time between the watchdog's checks.
// It is a variable so that tests need not wait for seconds.
var watchInterval = 250 * time.Millisecond

// The limits count checks, not seconds, so a suspended process does not trip them.
const (
	quietChecks    = 4   // a second with no new wait, before the stacks are dumped
	stoppedChecks  = 8   // 2 s more blocked on something outside the bubble
	spinningChecks = 12  // found reading the clock, with no new wait in between
	leftoverChecks = 40  // 10 s busy after the function returned
	overtimeChecks = 40  // 10 s more after longRun
	busyChecks     = 240 // a minute busy with no new wait

	maxWaits = 2_000_000
)

// A watchdog looks into a bubble from outside, to tell a run that cannot end
// from one that is merely slow.
type watchdog struct {
	e *Env

	waits   int         // at the last check
	blocked []goroutine // at the last check

	stopped, spinning, leftover, overtime, quiet int // checks that found the run so
}

// check returns an error if the run should be given up.
func (w *watchdog) check() error {
	waits := w.e.recorder.Len()
	progress := waits != w.waits
	w.waits = waits

	if w.e.overtime.Load() {
		w.overtime++
	}
	if !w.e.returned.Load() && (waits > maxWaits || w.overtime > overtimeChecks) {
		return w.e.blame(endlessError)
	}
	if progress {
		w.stopped, w.spinning, w.quiet = 0, 0, 0
		return nil
	}
	// A dump stops the world, for long if there are many goroutines.
	w.quiet++
	if w.quiet < quietChecks {
		return nil
	}

	gs, err := goroutinesIn(w.e.bubble)
	if errors.Is(err, errNoGoroutines) && w.e.returned.Load() {
		return nil // the run has just ended
	}
	if err != nil {
		return err
	}
	busy, blocked := filter(gs, goroutine.busy), filter(gs, goroutine.stopsClock)
	if len(busy) == 0 && len(blocked) > 0 && slices.EqualFunc(blocked, w.blocked, goroutine.same) {
		w.stopped++
	} else {
		w.stopped = 0
	}
	w.blocked = blocked
	if slices.ContainsFunc(busy, readsClock) {
		w.spinning++
	}
	if w.e.returned.Load() && !slices.ContainsFunc(busy, makesResult) {
		w.leftover++
	}

	switch {
	case w.stopped >= stoppedChecks:
		return stoppedError(gs)
	case w.leftover >= leftoverChecks:
		return leakError(gs)
	case w.spinning >= spinningChecks, w.quiet >= busyChecks:
		return spinningError(busy)
	}
	return nil
}

// makesResult reports whether g sums up the waits, which for millions takes seconds.
func makesResult(g goroutine) bool { return g.calls(thisPackage + ".(*Env).result") }

func readsClock(g goroutine) bool {
	return g.calls("time.Now") || g.calls("time.Since") || g.calls("time.Until")
}
