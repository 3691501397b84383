package waittest

import (
	"errors"
	"fmt"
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
		return endlessError(goroutinesIn(w.e.bubble), waits)
	}
	if progress {
		w.stopped, w.spinning, w.quiet = 0, 0, 0
		return nil
	}
	// A dump stops the world, for long if there are many goroutines.
	if w.quiet++; w.quiet < quietChecks {
		return nil
	}

	gs := goroutinesIn(w.e.bubble)
	busy, blocked := filter(gs, goroutine.busy), filter(gs, goroutine.stopsClock)
	if len(busy) == 0 && len(blocked) > 0 && slices.Equal(blocked, w.blocked) {
		w.stopped++
	} else {
		w.stopped = 0
	}
	w.blocked = blocked
	if slices.ContainsFunc(busy, readsClock) {
		w.spinning++
	}
	if w.e.returned.Load() {
		w.leftover++
	}

	switch {
	case w.stopped >= stoppedChecks:
		return stoppedError(gs)
	case w.leftover >= leftoverChecks:
		return leakError(gs)
	case w.spinning >= spinningChecks, w.quiet >= busyChecks:
		return fmt.Errorf("%w: a goroutine runs on and never blocks.\n"+
			"The clock moves only while all are blocked, so a loop that watches time.Now or polls never ends.\n"+
			"Make it sleep or wait on a channel.%s", errStopped, describe(busy))
	}
	return nil
}

func readsClock(g goroutine) bool {
	return g.calls("time.Now") || g.calls("time.Since") || g.calls("time.Until")
}

var errStopped = errors.New("virtual time has stopped")

func stoppedError(gs []goroutine) error {
	if polling := filter(gs, goroutine.polling); len(polling) > 0 {
		return fmt.Errorf("%w: a goroutine is parked on a real socket or pipe.\n"+
			"Replace httptest.NewServer and real clients with e.HTTPClient or e.HTTPTransport,\n"+
			"and other connections with net.Pipe or a fake that calls e.Wait.%s", errStopped, describe(polling))
	}
	if locking := filter(gs, goroutine.locking); len(locking) > 0 {
		sleeping := filter(gs, func(g goroutine) bool { return g.idle() && g.origin() != plumbing })
		advice := "Unlock before waiting, or lock with a channel of capacity 1, which lets the clock move."
		if slices.ContainsFunc(locking, func(g goroutine) bool { return g.calls("database/sql.withLock") }) {
			advice = "A sql.Tx or sql.Conn runs one statement at a time: use it from one goroutine."
		}
		return fmt.Errorf("%w: a mutex is held across a wait, and another goroutine wants it.\n"+
			"%s%s\n\nThe holder is likely among these:%s", errStopped, advice, describe(locking), describe(sleeping))
	}
	return fmt.Errorf("%w: a goroutine waits on a channel, context or WaitGroup from outside the run.\n"+
		"Create it inside the function, and use e.Context() in place of t.Context().%s",
		errStopped, describe(filter(gs, goroutine.stopsClock)))
}

func deadlockError(gs []goroutine) error {
	return errors.New("deadlock: the function has not returned, and nothing is left to wake it." + describe(gs))
}

func endlessError(gs []goroutine, waits int) error {
	return fmt.Errorf("the function does not return: it is still going after %s and a long run of the clock.\n"+
		"Look for a poll or retry that never succeeds, or a deadlock beside a ticker.%s", count(waits, "wait"), describe(gs))
}

func leakError(gs []goroutine) error {
	advice := "Stop it before returning, or make it return when e.Context() is done."
	if slices.ContainsFunc(gs, goroutine.readsHTTP) {
		advice = "Close the Body of every HTTP response."
	}
	return errors.New("a goroutine was left running after the function returned.\n" + advice + describe(gs))
}
