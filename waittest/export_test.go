package waittest

// WatchInterval lets tests hurry the watchdog.
var WatchInterval = &watchInterval

// RepeatTime lets tests have every repeat of a benchmark, however slow the machine.
var RepeatTime = &repeatTime

// Opened returns how many waits have begun.
func (e *Env) Opened() int { return e.recorder.Len() }
