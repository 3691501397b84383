//go:build !linux

package loop

import "time"

// A nudge does nothing here: the runtime's timers are used as they are.
type nudge struct{}

func (nudge) open()             {}
func (nudge) set(time.Duration) {}
func (nudge) close()            {}
