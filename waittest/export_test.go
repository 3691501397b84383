package waittest

// WatchInterval lets tests hurry the watchdog.
var WatchInterval = &watchInterval

// Opened returns how many waits have begun.
func (e *Env) Opened() int { return e.recorder.Len() }
