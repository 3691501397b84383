package waittest_test

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

const ms = time.Millisecond

// A shape is the figures of a Result.
type shape struct {
	elapsed             time.Duration
	waits, rounds, peak int
}

func checkShape(t *testing.T, r waittest.Result, want shape) {
	t.Helper()
	if got := (shape{r.Elapsed, r.Waits, r.Rounds, r.Peak}); got != want {
		t.Fatalf("got %+v, want %+v\n%v", got, want, r)
	}
}

// wait waits for d, or until the function returns.
func wait(e *waittest.Env, label string, d time.Duration) {
	_ = e.Wait(e.Context(), label, d)
}

// together calls f(0) to f(n-1) concurrently.
func together(n int, f func(int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

// nextLine returns the site of the line after the call.
func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file[strings.LastIndex(file, "/")+1:], line+1)
}

func TestShape(t *testing.T) {
	tests := []struct {
		name string
		f    func(*waittest.Env)
		want shape
	}{
		{"nothing", func(*waittest.Env) {}, shape{}},
		{"unrecorded sleep", func(*waittest.Env) { time.Sleep(time.Second) }, shape{time.Second, 0, 0, 0}},
		{"in a row", func(e *waittest.Env) {
			wait(e, "a", 500*ms)
			wait(e, "b", 500*ms)
		}, shape{time.Second, 2, 2, 1}},
		{"together", func(e *waittest.Env) {
			together(3, func(int) { wait(e, "a", 500*ms) })
		}, shape{500 * ms, 3, 1, 3}},
		{"a year", func(e *waittest.Env) { wait(e, "a", 8760*time.Hour) }, shape{8760 * time.Hour, 1, 1, 1}},
		{"ended twice", func(e *waittest.Env) {
			end := e.Begin("a")
			time.AfterFunc(10*ms, end)
			time.Sleep(20 * ms)
			end()
			wait(e, "b", 5*ms)
		}, shape{25 * ms, 2, 2, 1}},
		{"started on the way out", func(e *waittest.Env) {
			for range 5 {
				go wait(e, "a", time.Second)
			}
		}, shape{0, 5, 1, 1}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			for range 20 {
				checkShape(t, waittest.Run(t, tt.f), tt.want)
			}
		})
	}
}

func TestOpenWaitsAreCutOff(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		e.Begin("never ended")
		go wait(e, "canceled", time.Hour)
		go func() {
			_ = e.Wait(context.Background(), "deaf", time.Hour)
			_ = e.Wait(context.Background(), "too late", time.Second)
		}()
		time.Sleep(10 * ms)
	})
	checkShape(t, r, shape{10 * ms, 3, 1, 3})
	for _, w := range r.Timeline {
		if !w.Unfinished || w.End != 10*ms {
			t.Errorf("got %+v, want it unfinished at 10ms", w)
		}
	}
}

func TestWaitHonoursContext(t *testing.T) {
	for _, d := range []time.Duration{time.Second, 100 * ms} {
		for range 20 {
			r := waittest.Run(t, func(e *waittest.Env) {
				ctx, cancel := context.WithTimeout(e.Context(), 100*ms)
				defer cancel()
				for range 2 {
					if err := e.Wait(ctx, "slow", d); !errors.Is(err, context.DeadlineExceeded) {
						t.Errorf("Wait(%v) = %v, want DeadlineExceeded", d, err)
					}
				}
			})
			checkShape(t, r, shape{100 * ms, 1, 1, 1})
			if !r.Timeline[0].Unfinished {
				t.Fatal("the canceled wait is not marked unfinished")
			}
		}
	}
}

func TestSiteNamesTheCallerOfAHelper(t *testing.T) {
	var want string
	r := waittest.Run(t, func(e *waittest.Env) {
		want = nextLine()
		wait(e, "a", ms)
	})
	if got := r.Timeline[0].Site; !strings.HasSuffix(got, " < "+want) {
		t.Errorf("Site = %q, want it to end in %q", got, want)
	}
}

func manyWaits(n int) func(*waittest.Env) {
	return func(e *waittest.Env) {
		for i := range n {
			wait(e, fmt.Sprint("item ", i), ms)
		}
	}
}

func TestManyWaitsFold(t *testing.T) {
	r := waittest.Run(t, manyWaits(100_000))
	checkShape(t, r, shape{100 * time.Second, 100_000, 100_000, 1})
	if s := r.String(); strings.Count(s, "\n") != 2 || !strings.Contains(s, "item * (100000× in a row)") {
		t.Errorf("got\n%s\nwant one folded row", s)
	}
}

// BenchmarkRun measures the real cost of a run, printing included.
func BenchmarkRun(b *testing.B) {
	run := func(name string, f func(*waittest.Env)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_ = waittest.Run(b, f).String()
			}
		})
	}
	// The usual way to test a client, even with no latency at all.
	b.Run("requests=10/style=httptest", func(b *testing.B) {
		for b.Loop() {
			srv := httptest.NewServer(echo)
			for range 10 {
				get(b, srv.Client(), srv.URL+"/users/1")
			}
			srv.Close()
		}
	})
	run("requests=10/style=sequential", func(e *waittest.Env) {
		client := e.HTTPClient(echo, 500*ms)
		for range 10 {
			get(b, client, "https://api.test/users/1")
		}
	})
	run("requests=10/style=concurrent", func(e *waittest.Env) {
		client := e.HTTPClient(echo, 500*ms)
		together(10, func(int) { get(b, client, "https://api.test/users/1") })
	})
	// These come last: the runtime keeps their goroutines, which slows every later run.
	for _, n := range []int{1, 1000, 100_000, 1_000_000} {
		run(fmt.Sprintf("waits=%d/style=sequential", n), manyWaits(n))
	}
	run("waits=100000/style=concurrent", func(e *waittest.Env) {
		together(100_000, func(i int) { wait(e, fmt.Sprint("item ", i), ms) })
	})
}
