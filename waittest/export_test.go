package waittest

// WatchInterval lets tests hurry the watchdog.
var WatchInterval = &watchInterval
