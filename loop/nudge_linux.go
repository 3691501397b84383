package loop

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A nudge makes a runtime timer punctual. The runtime's poller sleeps in whole
// milliseconds, so timers fire up to one late. A timerfd with the same deadline
// wakes the poller, which then finds the timer due. Nobody reads it, so in a
// synctest bubble it changes nothing; and without it timers are merely later,
// so its errors are ignored.
type nudge struct {
	fd   int
	file *os.File // keeps fd registered with the poller
}

func (n *nudge) open() {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err == nil {
		n.fd, n.file = fd, os.NewFile(uintptr(fd), "timerfd")
	}
}

func (n *nudge) set(d time.Duration) {
	if n.file != nil {
		_ = unix.TimerfdSettime(n.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil)
	}
}

func (n *nudge) close() {
	if n.file != nil {
		n.file.Close()
	}
}
