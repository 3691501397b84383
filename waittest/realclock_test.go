package waittest_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

func runningReal(f func(*testing.T, *waittest.Env)) func(*testing.T) {
	return func(t *testing.T) { waittest.Run(t, func(e *waittest.Env) { f(t, e) }, waittest.RealClock) }
}

var realClockFailures = []failure{
	{"real-fatal", runningReal(func(t *testing.T, e *waittest.Env) {
		e.Cleanup(func() { t.Log("cleaned up") })
		t.Fatal("wrong balance")
	}), []string{"wrong balance", "cleaned up"}},
	{"real-panic", runningReal(func(*testing.T, *waittest.Env) { panic("boom") }),
		[]string{"the function panicked: boom at realclock_test.go:"}},
	{"real-handler-panic", runningReal(func(_ *testing.T, e *waittest.Env) {
		handler := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("boom") })
		request(e.Context(), e.HTTPClient(handler, ms), "http://api.test/bad")
	}), []string{"/bad panicked: boom"}},
	{"real-hang", runningReal(func(t *testing.T, e *waittest.Env) {
		e.Cleanup(func() { t.Log("cleaned up") })
		<-make(chan int)
	}), []string{"hangs on the real clock at realclock_test.go:", "cleaned up"}},
	{"real-cleanup-hang", runningReal(func(_ *testing.T, e *waittest.Env) {
		e.Cleanup(func() { select {} })
	}), []string{"hangs on the real clock at realclock_test.go:"}},
	{"real-nested", func(t *testing.T) {
		synctest.Test(t, runningReal(func(*testing.T, *waittest.Env) {}))
	}, []string{"not inside synctest.Test"}},
}

func TestRealClockMeasuresWhatABubbleCannot(t *testing.T) {
	t.Parallel()
	srv := httptest.NewServer(echo)
	defer srv.Close()
	var shared sync.WaitGroup
	shared.Add(1)

	r := waittest.Run(t, func(e *waittest.Env) {
		defer shared.Done()
		var mu sync.Mutex
		together(3, func(int) {
			mu.Lock()
			defer mu.Unlock()
			wait(e, "under a lock", 10*ms)
		})
		get(t, e.HTTPClient(echo, 10*ms), "http://api.test/")
		must(e.DB("old", "", 10*ms).Exec("INSERT", 1))

		end := e.Begin("request")
		request(e.Context(), srv.Client(), srv.URL)
		end()
		defer e.Begin("subprocess")()
		runSubprocess()
	}, waittest.RealClock)
	shared.Wait()
	if r.Waits != 7 || r.Rounds != 7 || r.Peak != 1 || r.Elapsed < 50*ms {
		t.Errorf("want 7 waits in a row, of 50ms or more; got %v", r)
	}
}

// If the open waits ran out in real time, the test would time out.
func TestRealClockCutsOpenWaitsShort(t *testing.T) {
	t.Parallel()
	log := &logged{T: t}
	errs := make(chan error, 2)
	r := waittest.Run(log, func(e *waittest.Env) {
		go func() { errs <- e.Wait(context.Background(), "deaf", time.Hour) }()
		go func() { errs <- e.Wait(e.Context(), "canceled", time.Hour) }()
		for e.Opened() < 2 {
			time.Sleep(ms)
		}
	}, waittest.RealClock)
	if r.Waits != 2 || !r.Timeline[0].Unfinished || !r.Timeline[1].Unfinished || log.text != "" {
		t.Errorf("want two unfinished waits and no log; got %v\n%s", r, log.text)
	}
	if a, b := <-errs, <-errs; (a == nil) == (b == nil) {
		t.Errorf("got %v and %v, want only the canceled wait to fail", a, b)
	}
}

func TestRealClockLogsItsOwnLeaks(t *testing.T) {
	t.Parallel()
	startWorker(t) // not the run's
	log := &logged{T: t}
	stop := make(chan struct{})
	defer close(stop)
	var line string
	waittest.Run(log, func(*waittest.Env) {
		line = nextLine()
		go func() { <-stop }()
	}, waittest.RealClock)
	if !strings.Contains(log.text, "still running at "+line) || strings.Contains(log.text, "startWorker") {
		t.Errorf("logged %q, want only the goroutine of %s", log.text, line)
	}
}

// If the Env blocked its callers after the run, the test would time out.
func TestRealClockLetsTheTestCleanUp(t *testing.T) {
	t.Parallel()
	waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(echo, ms)
		t.Cleanup(func() {
			request(context.Background(), client, "http://api.test/logout")
			if err := e.Wait(e.Context(), "flush", time.Hour); err == nil {
				t.Error("a wait succeeded after the run")
			}
		})
	}, waittest.RealClock)
}

func TestChildPollsForever(t *testing.T) {
	if !*child {
		t.Skip("fails on purpose; TestRealClockGivesUpBeforeTheTimeout runs it")
	}
	*waittest.WatchInterval = 5 * ms
	waittest.Run(t, func(e *waittest.Env) {
		for e.Wait(e.Context(), "poll", 10*ms) == nil { //nolint:revive // the fault under test
		}
	}, waittest.RealClock)
}

func TestRealClockGivesUpBeforeTheTimeout(t *testing.T) {
	t.Parallel()
	// It gives up with a tenth of the time left, which a busy machine must find enough.
	out, _ := runChild(t, "-test.run=^TestChildPollsForever$", "-test.timeout=20s")
	if !strings.Contains(out, "hangs on the real clock at realclock_test.go:") {
		t.Errorf("got:\n%s", out)
	}
}
