package sqlitetest

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/waitbench/waitbench/waittest"
)

// A fatalSpy is a test whose Fatalf only keeps the message.
type fatalSpy struct {
	*testing.T
	message string
}

func (s *fatalSpy) Fatalf(format string, args ...any) { s.message = fmt.Sprintf(format, args...) }

// writeDuringTransaction writes while a transaction has the lock, and returns the write's error.
func writeDuringTransaction(e *waittest.Env, dsn string, maxConns int) (err error) {
	db := e.DB("sqlite", dsn, 10*ms)
	db.SetMaxOpenConns(maxConns)
	tx := must(db.Begin())
	must(tx.Exec("DELETE FROM orders WHERE id = 1"))
	var wg sync.WaitGroup
	wg.Go(func() { _, err = db.Exec("DELETE FROM orders WHERE id = 2") })
	must(tx.Exec("DELETE FROM orders WHERE id = 3"))
	_ = tx.Commit()
	wg.Wait()
	return err
}

func TestBusyTimeoutIsDiagnosed(t *testing.T) {
	dsn := newShop(t) + "?_pragma=busy_timeout(100)"
	spy := &fatalSpy{T: t}
	waittest.Run(spy, func(e *waittest.Env) { _ = writeDuringTransaction(e, dsn, 0) })
	for _, want := range []string{"SQLite busy timeout", "100ms", "busy_test.go:", "waittest.RealClock"} {
		if !strings.Contains(spy.message, want) {
			t.Errorf("want a failure with %q, got %q", want, spy.message)
		}
	}
}

func TestBusyTimeoutRemedies(t *testing.T) {
	dsn := newShop(t) + "?_pragma=busy_timeout(60000)"
	var onRealClock, inTurns error
	waittest.Run(t, func(e *waittest.Env) { onRealClock = writeDuringTransaction(e, dsn, 0) }, waittest.RealClock)
	waittest.Run(t, func(e *waittest.Env) { inTurns = writeDuringTransaction(e, dsn, 1) })
	if onRealClock != nil || inTurns != nil {
		t.Errorf("got %v on the real clock and %v in turns", onRealClock, inTurns)
	}
}

func TestLockedWithNoTimeout(t *testing.T) {
	dsn := newShop(t) + "?_pragma=busy_timeout(0)"
	waittest.Run(t, func(e *waittest.Env) {
		err := writeDuringTransaction(e, dsn, 0)
		if text := fmt.Sprint(err); !strings.Contains(text, "is locked") || strings.Contains(text, "waittest") {
			t.Errorf("got %v, want SQLite's own error", err)
		}
	})
}
