package loop

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A timerFD makes a runtime timer punctual. The runtime's poller sleeps in whole
// milliseconds, so timers fire up to one late. A timerfd(2) with the same
// deadline wakes the poller, which then finds the timer due. Nobody reads it, so
// in a synctest bubble it changes nothing; and without it timers are merely
// later, so its errors are ignored.
type timerFD struct {
	fd   int
	file *os.File // keeps fd registered with the poller
}

func (t *timerFD) open() {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err == nil {
		t.fd, t.file = fd, os.NewFile(uintptr(fd), "timerfd")
	}
}

func (t *timerFD) set(d time.Duration) {
	if t.file != nil {
		once := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}
		_ = unix.TimerfdSettime(t.fd, 0, &once, nil)
	}
}

func (t *timerFD) close() {
	if t.file != nil {
		t.file.Close()
	}
}
