package waittest_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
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
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), append([]string{"-child", "-test.timeout=1m"}, args...)...)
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

// Each failure must print each of its wants exactly once.
type failure struct {
	name string
	test func(*testing.T)
	want []string
}

var failures = slices.Concat(clockFailures, realIOFailures, realClockFailures)

var clockFailures = []failure{
	{"fatal", running(func(t *testing.T, _ *waittest.Env) {
		go func() { select {} }()
		t.Fatal("wrong balance")
	}), []string{"wrong balance"}},
	{"handler-fatal", serving(func(t *testing.T) { t.Fatal("wrong path") }), []string{"wrong path"}},
	{"handler-panic", serving(func(*testing.T) { panic("boom") }),
		[]string{"the handler of GET /bad panicked: boom"}},
	{"panic", running(func(*testing.T, *waittest.Env) { panic("boom") }),
		[]string{"the function panicked: boom at failure_test.go:"}},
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
	}), []string{"a mutex is held across a wait", "[sync.Mutex.Lock]", "waittest_test.wait "}},
	{"shared-transaction", running(func(_ *testing.T, e *waittest.Env) {
		tx := must(e.DB("old", "", ms).Begin())
		together(2, func(int) { must(tx.Exec("INSERT", 1)) })
	}), []string{"one statement at a time"}},
	{"pipe", running(func(t *testing.T, _ *waittest.Env) {
		r, w, _ := os.Pipe()
		t.Cleanup(func() { w.Close() })
		_, _ = r.Read(make([]byte, 1))
	}), []string{"waited on a real pipe at failure_test.go:"}},
	{"silent-database", func(t *testing.T) {
		silent := must(net.Listen("tcp", "127.0.0.1:0"))
		waittest.Run(t, func(e *waittest.Env) {
			defer silent.Close()
			must(e.DB("remote", silent.Addr().String(), ms).Exec("a"))
		})
	}, []string{"parked on a real socket or pipe at realio_test.go:"}},
	{"cleanup-panic", running(func(t *testing.T, e *waittest.Env) {
		e.Cleanup(func() { t.Log("the next cleanup ran") })
		e.Cleanup(func() { panic("boom") })
	}), []string{"a cleanup panicked: boom", "the next cleanup ran"}},
	{"cleanup-deadlock", running(func(_ *testing.T, e *waittest.Env) {
		e.Cleanup(func() { select {} })
	}), []string{"deadlock: "}},
	{"many-deep-leaks", running(func(*testing.T, *waittest.Env) {
		for depth := range 200 {
			go recurse(depth, refreshForever)
			go recurse(depth, func() { select {} })
		}
	}), []string{"left running", "… and "}},
	{"deep-panic", running(func(*testing.T, *waittest.Env) {
		recurse(200, func() { panic("boom") })
	}), []string{"panicked: boom"}},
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

func recurse(depth int, f func()) {
	if depth == 0 {
		f()
		return
	}
	recurse(depth-1, f)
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
	for _, f := range slices.Concat(failures, crashes) {
		t.Run(f.name, func(t *testing.T) {
			f.test(t)
			t.Log("went on after the failure")
		})
	}
	t.Run("next", running(func(_ *testing.T, e *waittest.Env) { wait(e, "a", ms) }))
}

// isClocksFault reports whether a failure could be the virtual clock's doing.
func isClocksFault(name string) bool {
	return !regexp.MustCompile(`^real-|fatal|panic|goexit|unknown-driver`).MatchString(name)
}

func TestFailures(t *testing.T) {
	const framing = 7 // lines that package testing prints
	for _, f := range failures {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			out, status := runChild(t, "-test.v", "-test.run=^TestChild$/^("+f.name+"|next)$")
			for _, want := range append(f.want, "--- FAIL: TestChild/"+f.name, "--- PASS: TestChild/next") {
				if n := strings.Count(out, want); n != 1 {
					t.Errorf("printed %q %d times, want once", want, n)
				}
			}
			if lines := strings.Count(out, "\n"); lines > 24+framing {
				t.Errorf("printed %d lines, want a screenful", lines)
			}
			if isClocksFault(f.name) && !strings.Contains(out, "waittest.RealClock") {
				t.Error("RealClock is not named")
			}
			if status != 1 || strings.Contains(out, "went on") || strings.Contains(out, "DATA RACE") || t.Failed() {
				t.Errorf("exit status %d, output:\n%s", status, out)
			}
		})
	}
}

// Go may end the process after these. The diagnosis must be out by then.
var crashes = []failure{
	{"t-cleanup", running(func(t *testing.T, _ *waittest.Env) { startWorker(t) }),
		[]string{"left running at cleanup_test.go:", "e.Cleanup"}},
	{"t-cleanup-fatal", running(func(t *testing.T, _ *waittest.Env) {
		startWorker(t)
		t.Fatal("wrong balance")
	}), []string{"stopped the test, and left a goroutine running at cleanup_test.go:", "e.Cleanup"}},
	{"t-cleanup-library", running(func(t *testing.T, _ *waittest.Env) {
		workers := pool.New().WithMaxGoroutines(1)
		workers.Go(func() {})
		t.Cleanup(workers.Wait)
	}), []string{"a library left a goroutine running", "e.Cleanup"}},
	{"t-context", running(func(t *testing.T, _ *waittest.Env) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		<-ctx.Done()
	}), []string{"deadlock: "}},
	{"waitgroup", func(t *testing.T) {
		var wg sync.WaitGroup
		defer wg.Add(1)
		waittest.Run(t, func(*waittest.Env) { wg.Go(refreshForever) })
	}, []string{"left running at failure_test.go:"}},
	{"kept-alive", func(t *testing.T) {
		srv := httptest.NewServer(echo)
		defer srv.Close()
		waittest.Run(t, func(*waittest.Env) { request(context.Background(), srv.Client(), srv.URL) })
	}, []string{"used a real socket at realio_test.go:"}},
	{"kept-alive-http2", func(t *testing.T) {
		srv := newHTTP2Server()
		defer srv.Close()
		waittest.Run(t, func(*waittest.Env) { request(context.Background(), srv.Client(), srv.URL) })
	}, []string{"used a real socket at realio_test.go:"}},
}

func TestDiagnosisComesBeforeACrash(t *testing.T) {
	for _, c := range crashes {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			out, status := runChild(t, "-test.run=^TestChild$/^"+c.name+"$")
			early, _, _ := strings.Cut(out, "--- FAIL")
			early, _, _ = strings.Cut(early, "fatal error")
			for _, want := range append(c.want, "TestChild/"+c.name+": waittest: ", "waittest.RealClock") {
				if status == 0 || !strings.Contains(early, want) {
					t.Fatalf("exit status %d, want %q ahead of the rest:\n%s", status, want, out)
				}
			}
		})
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
