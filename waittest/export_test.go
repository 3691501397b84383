package waittest

// WatchInterval lets tests hurry the watchdog.
var WatchInterval = &watchInterval

// RepeatTime lets tests have every repeat of a benchmark, however slow the machine.
var RepeatTime = &repeatTime

// Opened returns how many waits have begun.
func (e *Env) Opened() int { return e.recorder.Len() }

// ProcessSleeps lets tests say what a look at the process finds, however busy the machine.
var ProcessSleeps = &processSleeps

// ScanThreads returns the ids of the process's threads.
func ScanThreads() (awake, asleep []string) {
	ts := scanThreads()
	return ts.awake, ts.asleep
}
