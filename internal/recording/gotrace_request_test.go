package recording

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/http/pprof"
	"net/url"
	"os"
	"regexp"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func nap() { time.Sleep(time.Millisecond) }

func serveOne(http.ResponseWriter, *http.Request) { nap() }

func serveThree(_ http.ResponseWriter, r *http.Request) {
	must(io.Copy(io.Discard, r.Body))
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(nap)
	}
	wg.Wait()
}

func logIn(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		nap()
		next.ServeHTTP(w, r)
	}
}

// awaitHandlers returns when no handler of HTTP/2 is running. One may outlive its reply.
func awaitHandlers() {
	awaitGoroutines(func(dump []byte) bool { return !bytes.Contains(dump, []byte("runHandler")) })
}

func TestTracedHandlers(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/one", serveOne)
	mux.Handle("/three", http.TimeoutHandler(http.HandlerFunc(serveThree), time.Hour, ""))
	for _, protocol := range protocols {
		s := startServer(t, protocol, logIn(mux))
		r := readTrace(t, record(t, func() {
			for range 3 { // on one connection
				get(s.Client(), s.URL+"/one")
				resp, err := s.Client().Post(s.URL+"/three", "text/plain", strings.NewReader("body"))
				must(0, err)
				resp.Body.Close()
			}
			awaitHandlers()
		}))
		wantWaits(t, r, "serveOne", slices.Repeat([]string{"2 sleep in nap"}, 3)...)
		wantWaits(t, r, "serveThree", slices.Repeat([]string{"4 sleep in nap"}, 3)...)
		wantKinds(t, r, "serveOne", "serveThree", "TestTracedHandlers")
	}
}

// serveAtOnce leaves a stack if it is to log, and otherwise none.
func serveAtOnce(_ http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/nap":
		nap()
	case "/log":
		trace.Log(r.Context(), "", "served")
	case "/stat":
		must(os.Stat("."))
	case "/task":
		_, task := trace.NewTask(r.Context(), "job")
		defer task.End()
		nap()
	}
}

func TestHandlersThatNeverWait(t *testing.T) {
	for _, protocol := range protocols {
		s := startServer(t, protocol, serveAtOnce)
		r := readTrace(t, record(t, func() {
			for _, path := range []string{"/", "/stat", "/", "/nap", "/task", "/log", "/"} {
				get(s.Client(), s.URL+path)
				awaitHandlers()
			}
		}))
		// A call that should leave no stack does if the runtime happens to block it.
		named, unknown := ofKind(r, "serveAtOnce"), ofKind(r, UnknownHandler)
		if len(named) < 3 || len(named)+len(unknown) != 6 {
			t.Errorf("%s: got %d calls by name and %d without, want 3 and 3", protocol, len(named), len(unknown))
		}
		wantWaits(t, r, "job", "1 sleep in nap")
	}
}

func TestTracedProxy(t *testing.T) {
	backend := startServer(t, "HTTP1", serveFiles)
	s := httptest.NewServer(httputil.NewSingleHostReverseProxy(must(url.Parse(backend.URL))))
	r := readTrace(t, record(t, func() {
		get(s.Client(), s.URL)
		s.Close()
	}))
	wantWaits(t, r, "httputil.ReverseProxy.ServeHTTP", "1 HTTP in httputil.ReverseProxy.ServeHTTP")
}

func TestTracedTasks(t *testing.T) {
	jobs, done := make(chan context.Context), make(chan struct{})
	defer close(jobs)
	go func() {
		for ctx := range jobs {
			trace.WithRegion(ctx, "on a worker", nap)
			done <- struct{}{}
		}
	}()
	r := readTrace(t, record(t, func() {
		for range 2 {
			ctx, task := trace.NewTask(t.Context(), "order")
			_, subtask := trace.NewTask(ctx, "pay")
			nap()
			subtask.End()
			naps(t, "unrelated", 1)
			var wg sync.WaitGroup
			wg.Go(nap)
			wg.Wait()
			jobs <- ctx
			<-done
			task.End()
			nap()
		}
		naps(t, "quick", 0)
	}))
	wantWaits(t, r, "order", "3 sleep in nap", "3 sleep in nap")
	wantWaits(t, r, "unrelated", "1 sleep in naps", "1 sleep in naps")
	wantWaits(t, r, "quick", "")
	wantWaits(t, r, "TestTracedTasks", "2 sleep in nap")
	wantKinds(t, r, "order", "unrelated", "quick", "TestTracedTasks")
}

func TestTaskThatIsHandedOver(t *testing.T) {
	r := readTrace(t, record(t, func() {
		var wg sync.WaitGroup
		finish := make(chan struct{})
		for range 3 {
			_, task := trace.NewTask(t.Context(), "job")
			nap()
			wg.Go(func() {
				defer task.End()
				nap()
				<-finish
			})
			time.Sleep(time.Millisecond)
		}
		close(finish)
		wg.Wait()
	}))
	wantWaits(t, r, "job", slices.Repeat([]string{"2 sleep in nap"}, 3)...)
	wantOwnWaits(t, r, "3 sleep in TestTaskThatIsHandedOver.func1")
}

type taskStarter chan *trace.Task

func (tasks taskStarter) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	nap()
	_, task := trace.NewTask(r.Context(), "job")
	tasks <- task
}

func TestTaskThatOutlivesItsHandler(t *testing.T) {
	tasks := make(taskStarter, 3)
	s := startServer(t, "HTTP1", tasks.ServeHTTP)
	r := readTrace(t, record(t, func() {
		for range 3 { // on one connection
			get(s.Client(), s.URL)
		}
		for range 3 {
			(<-tasks).End()
		}
	}))
	wantWaits(t, r, "taskStarter.ServeHTTP", slices.Repeat([]string{"1 sleep in nap"}, 3)...)
	wantWaits(t, r, "job", "", "", "")
}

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

// A turnstile is a handler that naps, waits to be let through, and naps again.
type turnstile struct{ arrived, through chan struct{} }

func (s turnstile) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	nap()
	if r.URL.Path == "/held" {
		s.arrived <- struct{}{}
		<-s.through
	}
	nap()
}

func TestFlightRecorder(t *testing.T) {
	handler := turnstile{make(chan struct{}), make(chan struct{})}
	s := httptest.NewServer(handler)
	defer s.Close()
	var held sync.WaitGroup
	held.Go(func() { get(s.Client(), s.URL+"/held") })
	<-handler.arrived

	flight := trace.NewFlightRecorder(trace.FlightRecorderConfig{MinAge: time.Hour})
	if err := flight.Start(); err != nil {
		t.Fatal(err)
	}
	defer flight.Stop()
	handler.through <- struct{}{}
	held.Wait()
	for range 2 {
		get(s.Client(), s.URL)
	}
	var data bytes.Buffer
	must(flight.WriteTo(&data))

	r := readTrace(t, data.Bytes())
	// Whether the fragment with one nap is kept depends on how long it took.
	r.Requests = slices.DeleteFunc(r.Requests, func(r Request) bool { return summary(r) == "1 sleep in nap" })
	wantWaits(t, r, "turnstile.ServeHTTP", "2 sleep in nap", "2 sleep in nap")
}

func TestTraceFromPprof(t *testing.T) {
	if trace.IsEnabled() {
		t.Skip("cannot record beside another trace")
	}
	s := startServer(t, "HTTP1", pprof.Trace)
	resp, err := s.Client().Get(s.URL + "?seconds=0.05")
	must(0, err)
	defer resp.Body.Close()
	for _, r := range readTrace(t, must(io.ReadAll(resp.Body))).Requests {
		if !strings.Contains(r.Kind, "TestTraceFromPprof") {
			t.Errorf("unwanted request %s: %s", r.Kind, summary(r))
		}
	}
}

func TestFragmentsOfRequests(t *testing.T) {
	request := func(kind string, elapsed time.Duration, whole bool) tracedTimeline {
		r := tracedTimeline{whole: whole}
		r.Kind, r.Elapsed = kind, elapsed
		return r
	}
	r := withoutFragments([]tracedTimeline{
		request("page", 1, false), request("page", 2, true), request("page", 3, false), request("main", 1, false),
	})
	var got []time.Duration
	for _, req := range r.Requests {
		got = append(got, req.Elapsed)
	}
	if want := []time.Duration{2, 3, 1}; !slices.Equal(got, want) || len(r.Notes) != 1 {
		t.Errorf("kept %v with notes %q, want %v and a note", got, r.Notes, want)
	}
}
