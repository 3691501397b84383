package recording

import (
	"context"
	"io"
	"net/http/httptest"
	"regexp"
	"runtime/trace"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func sendMail(start chan struct{}) {
	<-start
	nap()
	nap()
}

func TestWorkAfterItsRequest(t *testing.T) {
	r := readTrace(t, record(t, func() {
		_, task := trace.NewTask(t.Context(), "sign up")
		start := make(chan struct{})
		var wg sync.WaitGroup
		wg.Go(func() { sendMail(start) })
		nap()
		task.End()
		close(start)
		wg.Wait()
	}))
	wantWaits(t, r, "sign up", "1 sleep in nap")
	wantWaits(t, r, "TestWorkAfterItsRequest.func1.1", "2 sleep in nap")
}

func oneAtATime(n int, f func()) {
	var g errgroup.Group
	g.SetLimit(1)
	for range n {
		g.Go(func() error {
			f()
			return nil
		})
	}
	must(0, g.Wait())
}

func TestTracedSubtests(t *testing.T) {
	r := readTrace(t, record(t, func() {
		for range 2 {
			t.Run("", func(*testing.T) { oneAtATime(3, nap) })
		}
	}))
	wantWaits(t, r, "TestTracedSubtests.func1.1", "3 sleep in nap", "3 sleep in nap")
}

// poll makes a request at each of three ticks, and then waits for a tick that does not come.
func poll(ctx context.Context, s *httptest.Server, polled chan<- struct{}) {
	for i := 0; ; i++ {
		var tick <-chan time.Time
		if i < 3 {
			tick = timerFor("poll").C
		} else {
			close(polled)
		}
		select {
		case <-tick:
			get(s.Client(), s.URL)
		case <-ctx.Done():
			return
		}
	}
}

func keepHouse(ctx context.Context) {
	for ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
}

func rangeOverTicks(n int) {
	for range time.Tick(time.Millisecond) {
		if n--; n == 0 {
			return
		}
	}
}

func TestIdleGoroutines(t *testing.T) {
	s := startServer(t, "HTTP1", serveFiles)
	address := listen(t, echo)
	idle := dial(address)
	defer idle.Close()
	polled := make(chan struct{})
	r := readTrace(t, record(t, func() {
		go poll(t.Context(), s, polled)
		go keepHouse(t.Context())
		go io.Copy(io.Discard, idle) //nolint:errcheck // it ends with the test
		rangeOverTicks(5)
		<-polled
		nap()
	}))
	wantWaits(t, r, "poll", "1 HTTP in get", "1 HTTP in get", "1 HTTP in get")
	wantWaits(t, r, "TestIdleGoroutines", "1 sleep in nap")
	wantKinds(t, r, "poll", "TestIdleGoroutines")
}

// awaitBlock returns when a goroutine is blocked in a receive or a select, in or under function.
func awaitBlock(function string) {
	awaitGoroutines(regexp.MustCompile(`\[(chan receive|select).*\n(.+\n)*.*\.` + function + `\(`).Match)
}

// timerFor returns a timer that fires once function is blocked. One that fired sooner would leave no sign.
func timerFor(function string) *time.Timer {
	timer := time.NewTimer(time.Hour)
	go func() {
		awaitBlock(function)
		timer.Reset(time.Millisecond)
	}()
	return timer
}

func work(jobs <-chan int, done chan<- struct{}) {
	for range jobs {
		nap()
		done <- struct{}{}
	}
}

func handOut(n int, jobs chan<- int, done <-chan struct{}) {
	for i := range n {
		awaitBlock("work")
		jobs <- i
		<-done
	}
}

func TestJobsOfAWorker(t *testing.T) {
	jobs, done := make(chan int), make(chan struct{})
	wake := make(chan struct{})
	go func() {
		<-wake
		work(jobs, done)
	}()
	defer close(jobs)
	r := readTrace(t, record(t, func() {
		wake <- struct{}{} // so that the trace sees it go idle
		handOut(3, jobs, done)
	}))
	wantWaits(t, r, "TestJobsOfAWorker.func1", "1 sleep in nap", "1 sleep in nap", "1 sleep in nap")
}

func TestJobsOfARequestsOwnWorker(t *testing.T) {
	jobs, done := make(chan int), make(chan struct{})
	defer close(jobs)
	r := readTrace(t, record(t, func() {
		go work(jobs, done)
		handOut(3, jobs, done)
	}))
	wantOwnWaits(t, r, "3 sleep in nap")
}
