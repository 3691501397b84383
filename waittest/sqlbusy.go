package waittest

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"
)

var errBusyTimeout = errors.New("a SQLite busy timeout ran out while virtual time stood still")

// callDriver calls the driver, and voids the run if it sat out a busy timeout.
//
// SQLite waits for a lock in real sleeps, during which the virtual clock stops.
// So the holder of the lock cannot finish its own latency, and the statement
// fails where in production it would have waited and succeeded.
func callDriver[T any](c *conn, call func() (T, error)) (T, error) {
	e := c.db.e
	if e.realClock {
		return call()
	}
	start := wallTime()
	result, err := call()
	if err == nil || !strings.Contains(err.Error(), "database is locked") {
		return result, err
	}
	// SQLite refuses at once if it has no timeout, or if to wait would deadlock.
	// That happens on any clock. The margin allows for the rounding of its sleeps.
	took := wallTime().Sub(start)
	timeout := busyTimeout(c.Conn)
	if timeout == 0 || took < timeout*9/10 {
		return result, err
	}
	c.db.stuck.Store(true) // spare the statements that follow the same fate
	e.fail(fmt.Errorf("%w, at %s.\n"+
		"SQLite waited %v of real time for a lock, and its holder cannot go on until the virtual clock does.\n"+
		"Pass waittest.RealClock, or take turns in the pool with db.SetMaxOpenConns(1)",
		errBusyTimeout, callSite().site, timeout))
	return result, fmt.Errorf("%w (waittest: %w)", err, errBusyTimeout)
}

// busyTimeout asks a connection to SQLite how long it waits for a lock.
// It returns 0 if it cannot tell.
func busyTimeout(c driver.Conn) time.Duration {
	s, err := c.Prepare("PRAGMA busy_timeout")
	if err != nil {
		return 0
	}
	defer s.Close()
	rows, err := s.Query(nil) //nolint:staticcheck // the one way that every driver has
	if err != nil {
		return 0
	}
	defer rows.Close()
	row := make([]driver.Value, 1)
	if rows.Next(row) != nil {
		return 0
	}
	millis, _ := row[0].(int64)
	return time.Duration(millis) * time.Millisecond
}

// wallTime returns the real time, even inside a bubble.
func wallTime() time.Time {
	var now syscall.Timeval
	_ = syscall.Gettimeofday(&now) // fails only for a bad pointer
	return time.Unix(now.Unix())
}
