package waittest_test

import (
	"context"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

// onBothClocks runs a subtest for each clock.
func onBothClocks(t *testing.T, test func(t *testing.T, opts ...waittest.Option)) {
	t.Run("virtual", func(t *testing.T) { test(t) })
	t.Run("real", func(t *testing.T) { test(t, waittest.RealClock) })
}

// startWorker is a helper that knows nothing of waittest.
func startWorker(t testing.TB) {
	stop := make(chan struct{})
	go func() { <-stop }()
	t.Cleanup(func() { close(stop) })
}

func TestCleanup(t *testing.T) {
	onBothClocks(t, func(t *testing.T, opts ...waittest.Option) {
		var calls []string
		r := waittest.Run(t, func(e *waittest.Env) {
			client := e.HTTPClient(echo, ms)
			e.Cleanup(func() { calls = append(calls, "first") })
			e.Cleanup(func() {
				if e.Context().Err() == nil {
					t.Error("the context is not canceled yet")
				}
				get(t, client, "http://api.test/logout")
				calls = append(calls, "second")
				e.Cleanup(func() { calls = append(calls, "nested") })
			})
		}, opts...)
		if want := []string{"second", "nested", "first"}; !slices.Equal(calls, want) || r.Waits != 0 {
			t.Errorf("got %v and %d waits, want %v and none", calls, r.Waits, want)
		}
	})
}

func TestHelperCleansUpInsideTheRun(t *testing.T) {
	onBothClocks(t, func(t *testing.T, opts ...waittest.Option) {
		log := &logged{T: t}
		waittest.Run(log, func(e *waittest.Env) {
			startWorker(e.TB(t))
			if e.TB(t).Context() != e.Context() {
				t.Error("the helper's context is not the run's")
			}
		}, opts...)
		if log.text != "" {
			t.Errorf("logged %q", log.text)
		}
	})
}

// timers is how go-redis, among others, keeps its timers.
var timers = sync.Pool{New: func() any { return time.NewTimer(time.Hour) }}

func sleepOnPooledTimer(d time.Duration) {
	timer := timers.Get().(*time.Timer)
	defer timers.Put(timer)
	timer.Reset(d)
	<-timer.C
}

func TestPooledTimersStayOnTheirClock(t *testing.T) {
	sleep := func(t *testing.T) {
		r := waittest.Run(t, func(*waittest.Env) {
			for range 100 {
				sleepOnPooledTimer(time.Second)
			}
		})
		checkShape(t, r, shape{elapsed: 100 * time.Second})
	}
	sleepOnPooledTimer(0)
	sleep(t)
	sleep(t)
	waittest.Run(t, func(*waittest.Env) { sleepOnPooledTimer(0) }, waittest.RealClock)
	sleep(t)
	for range 8 {
		t.Run("parallel", func(t *testing.T) {
			t.Parallel()
			sleep(t)
		})
	}
}

func TestChildLooksUpAHost(t *testing.T) {
	if !*child {
		t.Skip("must be the first lookup of its process; TestFirstLookupInARun runs it")
	}
	// The hosts file has the answer. Nothing is dialed if it does not.
	resolver := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, net.ErrClosed
	}}
	for range 2 {
		waittest.Run(t, func(e *waittest.Env) { _, _ = resolver.LookupHost(e.Context(), "localhost") })
	}
}

func TestFirstLookupInARun(t *testing.T) {
	t.Parallel()
	if out, status := runChild(t, "-test.run=^TestChildLooksUpAHost$"); status != 0 {
		t.Errorf("exit status %d, output:\n%s", status, out)
	}
}
