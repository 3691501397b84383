package waittest_test

import (
	"iter"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

// startServant starts a goroutine, and returns a function that has it call do.
func startServant(t *testing.T, do func()) (call func()) {
	asked, done := make(chan struct{}), make(chan struct{})
	t.Cleanup(func() { close(asked) })
	go func() {
		for range asked {
			do()
			done <- struct{}{}
		}
	}()
	return func() {
		asked <- struct{}{}
		<-done
	}
}

// slowEcho returns a function that makes a round trip on a real socket.
func slowEcho(t *testing.T) func() {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { l.Close() })
	serve(l, func(c net.Conn) {
		for b := make([]byte, 1); ; send(c, "a") {
			if _, err := c.Read(b); err != nil {
				return
			}
			time.Sleep(5 * ms)
		}
	})
	conn := must(net.Dial("tcp", l.Addr().String()))
	t.Cleanup(func() { conn.Close() })
	return func() {
		send(conn, "a")
		expect(t, conn, "a")
	}
}

func TestRealWaitsOnTheRunsBehalf(t *testing.T) {
	const socket, timer = "used a real socket", "waited on a real timer"
	const calls = 20 // a run that a busy machine holds up may find an answer without blocking
	tests := []struct {
		name    string
		did     string
		prepare func(*testing.T) (call func())
	}{
		{"servant", socket, func(t *testing.T) func() { return startServant(t, slowEcho(t)) }},
		{"servant of a servant", socket, func(t *testing.T) func() {
			return startServant(t, startServant(t, slowEcho(t)))
		}},
		{"servant with goroutines", socket, func(t *testing.T) func() {
			roundTrip := slowEcho(t)
			return startServant(t, func() { together(1, func(int) { roundTrip() }) })
		}},
		{"servant that sleeps", timer, func(t *testing.T) func() {
			return startServant(t, func() { time.Sleep(20 * ms) })
		}},
		{"rate limiter", timer, func(*testing.T) func() {
			limiter := time.Tick(20 * ms)
			return func() { <-limiter }
		}},
		{"callback", timer, func(t *testing.T) func() {
			called := make(chan struct{})
			schedule := startServant(t, func() { time.AfterFunc(20*ms, func() { called <- struct{}{} }) })
			return func() {
				schedule()
				<-called
			}
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			call, spy := tt.prepare(t), &fatalSpy{T: t}
			waittest.Run(spy, func(*waittest.Env) {
				for range calls {
					call()
				}
			})
			for _, want := range []string{"waited at outside_test.go:", "which " + tt.did, "waittest.RealClock"} {
				if !strings.Contains(spy.message, want) {
					t.Errorf("want a failure with %q, got %q", want, spy.message)
				}
			}
		})
	}
}

// The runtime hands over between coroutines, and wakes whoever waits for a collection.
func TestRuntimeIsNoRealWait(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		next, stop := iter.Pull(slices.Values([]string{"a", "b"}))
		defer stop()
		for label, ok := next(); ok; label, ok = next() {
			runtime.GC()
			wait(e, label, ms)
		}
	})
	checkShape(t, r, shape{2 * ms, 2, 2, 1})
}

func TestServantThatOnlyComputes(t *testing.T) {
	call := startServant(t, runtime.GC)
	r := waittest.Run(t, func(e *waittest.Env) {
		for range 5 {
			call()
			wait(e, "a", ms)
		}
	})
	checkShape(t, r, shape{5 * ms, 5, 5, 1})
}

// A goroutine's real I/O is not held against what it does for the run later.
func TestServantThatDidRealIOEarlier(t *testing.T) {
	roundTrip := slowEcho(t)
	started, asked, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var ready atomic.Bool
	go func() {
		<-started
		roundTrip()
		ready.Store(true)
		<-asked
		close(done)
	}()
	r := waittest.Run(t, func(e *waittest.Env) {
		close(started)
		for !ready.Load() {
			runtime.Gosched()
		}
		close(asked)
		<-done
		wait(e, "a", ms)
	})
	checkShape(t, r, shape{ms, 1, 1, 1})
}
