package loop

// Go gives a goroutine no identity, so the loop cannot ask who calls it. But
// while it sleeps, or once it has ended, the caller cannot be one of its own
// callbacks or tasks. A call that comes while it is busy is left to the race
// detector.

// The values of Loop.status.
const (
	busy = iota
	asleep
	ended
)

const (
	usedFromGoroutine = "loop: used from another goroutine; " +
		"start the goroutine with loop.Go, and return its result or error, which settles a promise on the loop"
	usedAfterRun = "loop: used after its run ended; " +
		"a run does not wait for a goroutine unless loop.Go started it"
)

// checkThread panics if the caller cannot be on the loop's thread.
func (l *Loop) checkThread() {
	switch l.status.Load() {
	case asleep:
		panic(usedFromGoroutine)
	case ended:
		panic(usedAfterRun)
	}
}

// checkThreadUnlessEnded is checkThread for calls that are harmless after the
// run, such as those that a caller defers to clean up.
func (l *Loop) checkThreadUnlessEnded() {
	if l.status.Load() == asleep {
		panic(usedFromGoroutine)
	}
}

func (l *Loop) hasEnded() bool { return l.status.Load() == ended }
