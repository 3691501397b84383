package waittest_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sourcegraph/conc/pool"

	"github.com/waitbench/waitbench/waittest"
)

var child = flag.Bool("child", false, "run the tests and benchmarks that only a child process should")

// runChild runs this test binary again, and returns what it printed and its exit status.
func runChild(t *testing.T, args ...string) (string, int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), append(args, "-child", "-test.timeout=1m")...)
	cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// running adapts a measured function that uses the outer t.
func running(f func(*testing.T, *waittest.Env)) func(*testing.T) {
	return func(t *testing.T) { waittest.Run(t, func(e *waittest.Env) { f(t, e) }) }
}

// serving makes two requests, so that the second is on a connection where the client retries.
func serving(fail func(*testing.T)) func(*testing.T) {
	return running(func(t *testing.T, e *waittest.Env) {
		client := e.HTTPClient(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/bad" {
				fail(t)
			}
		}), ms)
		get(t, client, "http://api.test/good")
		get(t, client, "http://api.test/bad")
	})
}

// realServer makes requests to a server on the loopback interface.
func realServer(client func(*httptest.Server) *http.Client, pause time.Duration) func(*testing.T) {
	return func(t *testing.T) {
		srv := httptest.NewServer(echo)
		defer srv.Close()
		waittest.Run(t, func(*waittest.Env) {
			for range 3 {
				if resp, err := client(srv).Get(srv.URL); err == nil {
					_, _ = io.Copy(io.Discard, resp.Body)
					resp.Body.Close()
				}
				time.Sleep(pause)
			}
		})
	}
}

// Each failure must print each of its wants exactly once.
var failures = []struct {
	name string
	test func(*testing.T)
	want []string
}{
	{"fatal", running(func(t *testing.T, _ *waittest.Env) {
		go func() { select {} }()
		t.Fatal("wrong balance")
	}), []string{"wrong balance"}},
	{"handler-fatal", serving(func(t *testing.T) { t.Fatal("wrong path") }), []string{"wrong path"}},
	{"handler-panic", serving(func(*testing.T) { panic("boom") }),
		[]string{"the handler of GET /bad panicked: boom"}},
	{"panic", running(func(*testing.T, *waittest.Env) { panic("boom") }),
		[]string{"the function panicked: boom", "\n        panic\n"}},
	{"goexit", running(func(*testing.T, *waittest.Env) { runtime.Goexit() }), []string{"called runtime.Goexit"}},
	{"deadlock", running(func(_ *testing.T, e *waittest.Env) {
		e.HTTPClient(echo, ms)
		<-make(chan int)
	}), []string{"deadlock: ", "goroutine [", "[chan receive (durable)]"}},
	{"deadlock-beside-ticker", running(func(*testing.T, *waittest.Env) {
		for range time.Tick(time.Second) {
		}
	}), []string{"does not return"}},
	{"endless-poll", running(func(_ *testing.T, e *waittest.Env) {
		for {
			wait(e, "poll", time.Minute)
		}
	}), []string{"does not return"}},
	{"leak", running(func(*testing.T, *waittest.Env) {
		for range 3 {
			go refreshForever()
		}
	}), []string{"left running", "3 goroutines [sleep (durable)]", "refreshForever"}},
	{"busy-leak", running(func(_ *testing.T, e *waittest.Env) {
		go func() {
			for {
				wait(e, "deaf to errors", time.Second)
			}
		}()
	}), []string{"left running"}},
	{"open-body", running(func(_ *testing.T, e *waittest.Env) {
		must(e.HTTPClient(echo, ms).Get("http://api.test/"))
	}), []string{"Close the Body"}},
	{"mutex", running(func(_ *testing.T, e *waittest.Env) {
		var mu sync.Mutex
		together(2, func(int) {
			mu.Lock()
			defer mu.Unlock()
			wait(e, "a", ms)
		})
	}), []string{"a mutex is held across a wait", "[sync.Mutex.Lock]", "waittest_test.wait\n"}},
	{"shared-transaction", running(func(_ *testing.T, e *waittest.Env) {
		tx := must(e.DB("old", "", ms).Begin())
		together(2, func(int) { must(tx.Exec("INSERT", 1)) })
	}), []string{"one statement at a time"}},
	{"socket-inside", running(func(*testing.T, *waittest.Env) {
		srv := httptest.NewServer(echo)
		defer srv.Close()
		time.Sleep(ms)
	}), []string{"real socket", "e.HTTPClient", "httptest.(*Server).goServe.func1"}},
	{"socket-outside", realServer((*httptest.Server).Client, 0), []string{"real socket"}},
	{"socket-default-client", realServer(func(*httptest.Server) *http.Client { return http.DefaultClient }, ms),
		[]string{"real socket"}},
	{"socket-http2", func(t *testing.T) {
		srv := httptest.NewUnstartedServer(echo)
		srv.EnableHTTP2 = true
		srv.StartTLS()
		defer srv.Close()
		waittest.Run(t, func(*waittest.Env) { get(t, srv.Client(), srv.URL) })
	}, []string{"real socket"}},
	{"outside-channel", func(t *testing.T) {
		outside := make(chan int)
		waittest.Run(t, func(*waittest.Env) { <-outside })
	}, []string{"from outside the run", "[chan receive]"}},
	{"unknown-driver", running(func(_ *testing.T, e *waittest.Env) { e.DB("nope", "", ms) }),
		[]string{`unknown driver "nope"`}},
	{"nested", func(t *testing.T) {
		synctest.Test(t, running(func(*testing.T, *waittest.Env) {}))
	}, []string{"not inside synctest.Test"}},
	{"spin", func(t *testing.T) {
		var stop atomic.Bool
		defer stop.Store(true)
		waittest.Run(t, func(*waittest.Env) {
			for start := time.Now(); time.Since(start) < ms && !stop.Load(); { //nolint:revive // the fault under test
			}
		})
	}, []string{"never blocks"}},
}

func refreshForever() {
	for {
		time.Sleep(time.Second)
	}
}

func TestChild(t *testing.T) {
	if !*child {
		t.Skip("fails on purpose; TestFailures runs it")
	}
	*waittest.WatchInterval = 5 * ms
	for _, f := range failures {
		t.Run(f.name, func(t *testing.T) {
			f.test(t)
			t.Log("went on after the failure")
		})
	}
	t.Run("next", running(func(_ *testing.T, e *waittest.Env) { wait(e, "a", ms) }))
}

func TestFailures(t *testing.T) {
	for _, f := range failures {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			out, status := runChild(t, "-test.v", "-test.run=^TestChild$/^("+f.name+"|next)$")
			for _, want := range append(f.want, "--- FAIL: TestChild/"+f.name, "--- PASS: TestChild/next") {
				if n := strings.Count(out, want); n != 1 {
					t.Errorf("printed %q %d times, want once", want, n)
				}
			}
			if status != 1 || strings.Contains(out, "went on") || strings.Contains(out, "DATA RACE") || t.Failed() {
				t.Errorf("exit status %d, output:\n%s", status, out)
			}
		})
	}
}

func TestStoppedTimeIsReportedAtOnce(t *testing.T) {
	out, _ := runChild(t, "-test.run=^TestChild$/^outside-channel$")
	if !strings.HasPrefix(out, "TestChild/outside-channel: waittest: virtual time has stopped") {
		t.Errorf("want the cause ahead of the test's log, got:\n%s", out)
	}
}

// logged keeps what a test logs.
type logged struct {
	*testing.T
	text string
}

func (l *logged) Logf(format string, args ...any) { l.text += fmt.Sprintf(format, args...) }

func TestGoroutineOfALibraryIsOnlyLogged(t *testing.T) {
	log := &logged{T: t}
	r := waittest.Run(log, func(e *waittest.Env) {
		// The pool's worker idles until a Wait that never comes.
		pool.New().WithMaxGoroutines(1).Go(func() {})
		wait(e, "a", ms)
	})
	checkShape(t, r, shape{ms, 1, 1, 1})
	if !strings.Contains(log.text, "pool.(*Pool).worker") {
		t.Errorf("logged %q, want the pool's worker", log.text)
	}
}

func TestSkip(t *testing.T) {
	var sub *testing.T
	t.Run("inside", func(t *testing.T) {
		sub = t
		waittest.Run(t, func(*waittest.Env) { t.Skip("on purpose") })
		t.Error("went on after Skip")
	})
	if !sub.Skipped() {
		t.Error("the test was not skipped")
	}
}

func TestComputingIsNotStuck(t *testing.T) {
	defer func(d time.Duration) { *waittest.WatchInterval = d }(*waittest.WatchInterval)
	*waittest.WatchInterval = 10 * ms
	var enough atomic.Bool
	time.AfterFunc(500*ms, func() { enough.Store(true) }) // 12 s at the usual interval
	r := waittest.Run(t, func(e *waittest.Env) {
		var mu sync.Mutex
		together(2, func(int) {
			mu.Lock()
			for !enough.Load() {
				_, _ = io.WriteString(io.Discard, "work")
			}
			mu.Unlock()
			wait(e, "a", ms)
		})
	})
	checkShape(t, r, shape{ms, 2, 1, 2})
}
