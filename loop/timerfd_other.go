//go:build !linux

package loop

import "time"

// A timerFD does nothing here: the runtime's timers are used as they are.
type timerFD struct{}

func (timerFD) open()             {}
func (timerFD) set(time.Duration) {}
func (timerFD) close()            {}
