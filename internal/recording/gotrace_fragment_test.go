package recording

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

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
