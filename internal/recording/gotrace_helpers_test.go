package recording

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Package recording is the user's code in these tests.

// summary counts the waits of r by label, as in "3 sleep in naps, 1 HTTP in get".
func summary(r Request) string {
	var labels []string
	counts := make(map[string]int)
	for _, w := range r.Waits {
		label := strings.Replace(w.Label, "recording.", "", 1)
		if counts[label] == 0 {
			labels = append(labels, label)
		}
		counts[label]++
	}
	for i, label := range labels {
		labels[i] = fmt.Sprint(counts[label], " ", label)
	}
	return strings.Join(labels, ", ")
}

func ofKind(r Recording, kind string) []Request {
	return slices.DeleteFunc(slices.Clone(r.Requests), func(r Request) bool {
		return strings.TrimPrefix(r.Kind, "recording.") != kind
	})
}

// wantWaits checks the summary of each request of a kind.
func wantWaits(t *testing.T, r Recording, kind string, want ...string) {
	t.Helper()
	checkTimelines(t, r)
	var got []string
	for _, req := range ofKind(r, kind) {
		got = append(got, summary(req))
	}
	if slices.Equal(got, want) {
		return
	}
	for _, req := range r.Requests {
		t.Logf("%s: %s", req.Kind, summary(req))
	}
	t.Fatalf("requests of %s: got %q, want %q", kind, got, want)
}

// wantOwnWaits checks the waits of a test's own goroutine, and returns their request.
func wantOwnWaits(t *testing.T, r Recording, want string) Request {
	t.Helper()
	i := slices.IndexFunc(r.Requests, func(r Request) bool { return strings.HasPrefix(r.Kind, "recording.Test") })
	if i < 0 {
		t.Fatalf("the test has no request in %+v", r)
	}
	kind := strings.TrimPrefix(r.Requests[i].Kind, "recording.")
	wantWaits(t, r, kind, want)
	return r.Requests[i]
}

func wantKinds(t *testing.T, r Recording, want ...string) {
	t.Helper()
	for _, req := range r.Requests {
		if req.Kind != UnknownHandler && !slices.Contains(want, strings.TrimPrefix(req.Kind, "recording.")) {
			t.Errorf("unwanted request %s: %s", req.Kind, summary(req))
		}
	}
}

// lineBelow returns the place of the line after its call.
func lineBelow() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d", file[strings.LastIndex(file, "/")+1:], line+1)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func startServer(t *testing.T, protocol string, h http.HandlerFunc) *httptest.Server {
	s := httptest.NewUnstartedServer(h)
	t.Cleanup(s.Close)
	s.EnableHTTP2 = protocol == "HTTP2"
	if protocol == "HTTP1" {
		s.Start()
	} else {
		s.StartTLS()
	}
	return s
}

var protocols = []string{"HTTP1", "TLS", "HTTP2"}

// listen serves each connection on a goroutine, until the test ends.
func listen(t *testing.T, serve func(net.Conn)) (address string) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	var wg sync.WaitGroup
	t.Cleanup(func() {
		l.Close()
		wg.Wait()
	})
	wg.Go(func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			wg.Go(func() {
				defer conn.Close()
				serve(conn)
			})
		}
	})
	return l.Addr().String()
}

// echo answers each line with three.
func echo(conn net.Conn) {
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		for range 3 {
			fmt.Fprintln(conn, lines.Text())
		}
	}
}

func dial(address string) net.Conn { return must(net.Dial("tcp", address)) }

func get(client *http.Client, url string) (site string) {
	site = lineBelow()
	resp, err := client.Get(url)
	must(0, err)
	defer resp.Body.Close()
	must(io.Copy(io.Discard, resp.Body))
	return site
}

// serveFiles has replies of several shapes.
func serveFiles(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/pieces":
		for range 3 {
			must(w.Write(make([]byte, 20_000)))
			w.(http.Flusher).Flush()
			time.Sleep(8 * time.Millisecond)
		}
	case "/close":
		w.Header().Set("Connection", "close")
	}
}
