package waittest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/waitbench/waitbench/internal/callsite"
)

// diagnose explains why a run is void. The first paragraph stands alone, as it
// may be all that is printed before a crash. The stacks follow.
func diagnose(cause, advice, stacks string) error {
	return fmt.Errorf("%s.\n%s\n%s", cause, advice, stacks)
}

// blame returns what explain makes of the run's goroutines.
func (e *Env) blame(explain func([]goroutine) error) error {
	gs, err := goroutinesIn(e.bubble)
	if err != nil {
		return err
	}
	return explain(gs)
}

const (
	stopped     = "virtual time has stopped: "
	orRealClock = "\nOr measure it as it is, with waittest.RealClock."
)

var errNested = errors.New("cannot measure on a virtual clock that is already running.\n" +
	"Call waittest from the test itself, not inside synctest.Test or another run, with waittest.RealClock too")

func stoppedError(gs []goroutine) error {
	if polling := filter(gs, goroutine.polling); len(polling) > 0 {
		return diagnose(stopped+"a goroutine is parked on a real socket or pipe"+at(polling...),
			"Use net.Pipe. A real server behind e.DB must answer at once, not wait for a lock."+orRealClock,
			describe(polling, maxStacks))
	}
	if locking := filter(gs, goroutine.locking); len(locking) > 0 {
		advice := "Unlock before waiting, or lock with a channel of capacity 1, which lets the clock move."
		if slices.ContainsFunc(locking, func(g goroutine) bool { return g.calls("database/sql.withLock") }) {
			advice = "A sql.Tx or sql.Conn runs one statement at a time: use it from one goroutine."
		}
		sleeping := filter(gs, func(g goroutine) bool { return g.idle() && g.origin() != callsite.Plumbing })
		return diagnose(stopped+"a mutex is held across a wait, and another goroutine wants it"+at(locking...),
			advice+orRealClock,
			describe(locking, 1)+"\nThe holder is likely among these:"+describe(sleeping, maxStacks-1))
	}
	blocked := filter(gs, goroutine.stopsClock)
	return diagnose(stopped+"a goroutine waits on a channel, context or WaitGroup from outside the run"+at(blocked...),
		"Create it inside the function, and use e.Context() in place of t.Context()."+orRealClock,
		describe(blocked, maxStacks))
}

func spinningError(busy []goroutine) error {
	return diagnose(stopped+"a goroutine runs on and never blocks"+at(busy...),
		"The clock moves only while all are blocked, so a loop that watches time.Now or polls never ends.\n"+
			"Make it sleep or wait on a channel."+orRealClock,
		describe(busy, maxStacks))
}

func deadlockError(gs []goroutine) error {
	return diagnose("deadlock: nothing is left to wake the function or its cleanup"+at(gs...),
		"If something outside the run is to wake it, pass waittest.RealClock.",
		describe(gs, maxStacks))
}

func endlessError(gs []goroutine) error {
	return diagnose("the function does not return: it is still going"+at(gs...)+" after a long run of the clock",
		"Look for a poll or retry that never succeeds, or a deadlock beside a ticker.\n"+
			"If it polls for something outside the run, pass waittest.RealClock.",
		describe(gs, maxStacks))
}

func leakError(gs []goroutine) error {
	advice := "Stop it when e.Context() is done, or in e.Cleanup: t.Cleanup is too late, and may end the process."
	if slices.ContainsFunc(gs, goroutine.readsHTTP) {
		advice = "Close the Body of every HTTP response."
	}
	return diagnose("the function returned, but a goroutine was left running"+at(gs...),
		advice+"\nIf it is meant to stay, pass waittest.RealClock, which only logs it.",
		describe(gs, maxStacks))
}

// leftoverNote describes goroutines that remain but do not fail the test.
func leftoverNote(gs []goroutine, realClock bool) string {
	if realClock {
		return fmt.Sprintf("%v after the function returned, a goroutine was still running%s.\n%s",
			realGrace, at(gs...), describe(gs, maxStacks))
	}
	return "a library left a goroutine running.\n" + tCleanupAdvice + "\n" + describe(gs, maxStacks)
}

// stoppedTestNote is for goroutines that remain after t.Fatal or t.Skip.
func stoppedTestNote(gs []goroutine) string {
	return "the function stopped the test, and left a goroutine running" + at(gs...) + ".\n" + tCleanupAdvice
}

const tCleanupAdvice = "To stop it from t.Cleanup may end the process: use e.Cleanup, or pass waittest.RealClock."

// realIOError blames g, whose frames go on into those that started it.
func realIOError(did string, g goroutine) error {
	return diagnose("the run "+did+at(g)+", which the virtual clock would measure as no time",
		"Pass waittest.RealClock to measure it. Or fake it, with e.HTTPClient, e.Wait or net.Pipe.",
		g.excerpt())
}

// outsideError blames g, which was blocked while something outside the run did that.
func outsideError(did string, g goroutine) error {
	return diagnose("the run waited"+at(g)+" for something from before it, which "+did,
		"The virtual clock would measure that as no time. Make the client, worker or timer inside the function."+
			orRealClock,
		g.excerpt())
}

func hangError(gs []goroutine) error {
	return diagnose("the function or its cleanup hangs on the real clock"+at(gs...),
		"It has gone a minute without a new wait, or the test's -timeout is near.",
		describe(gs, maxStacks))
}
