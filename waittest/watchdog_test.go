package waittest

import "testing"

// A check may be due just as a long run ends.
func TestWatchdogAfterTheRun(t *testing.T) {
	var dog watchdog
	Run(t, func(e *Env) { dog.e = e })
	for range quietChecks {
		if err := dog.check(); err != nil {
			t.Fatal(err)
		}
	}
}
