package waittest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

// open returns the body of a page, unread.
func open(client *http.Client) io.ReadCloser {
	return must(client.Get("http://api.test/")).Body //nolint:bodyclose // the caller closes it
}

// sized answers with size bytes.
func sized(size int) http.Handler {
	body := make([]byte, size)
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) })
}

// stream sends its headers at once, and then a byte every 100ms, five times.
var stream = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
	for range 5 {
		w.(http.Flusher).Flush()
		time.Sleep(100 * ms)
		fmt.Fprint(w, "x")
	}
})

func drain(t testing.TB, body io.Reader, want int) {
	t.Helper()
	if n, err := io.Copy(io.Discard, body); n != int64(want) || err != nil {
		t.Errorf("read %d bytes (%v), want %d", n, err, want)
	}
}

func TestHTTPBodiesClosedLate(t *testing.T) {
	for _, size := range []int{0, 100, 20_000, 2 << 20, 50 << 20} {
		for _, read := range []string{"never", "late"} {
			t.Run(fmt.Sprint(read, size), func(t *testing.T) {
				r := waittest.Run(t, func(e *waittest.Env) {
					client := e.HTTPClient(sized(size), 100*ms)
					var last io.ReadCloser
					for range 10 {
						last = open(client)
						defer last.Close()
					}
					time.Sleep(time.Second)
					if read == "late" {
						drain(t, last, size)
					}
				})
				checkShape(t, r, shape{2 * time.Second, 10, 10, 1})
				for _, w := range r.Timeline {
					if w.End-w.Start != 100*ms || w.Unfinished {
						t.Errorf("got %+v, want it finished in 100ms", w)
					}
				}
			})
		}
	}
}

func TestHTTPStreams(t *testing.T) {
	tests := []struct {
		name       string
		use        func(get func() io.ReadCloser)
		want       shape
		end        time.Duration // of the first wait
		unfinished bool
	}{
		{"read", func(get func() io.ReadCloser) {
			drain(t, get(), 5)
			drain(t, get(), 5)
		}, shape{1020 * ms, 2, 2, 1}, 510 * ms, false},
		{"unread", func(get func() io.ReadCloser) {
			for range 10 {
				defer get().Close()
			}
		}, shape{100 * ms, 10, 10, 1}, 10 * ms, false},
		{"read after another request", func(get func() io.ReadCloser) {
			first, second := get(), get()
			drain(t, first, 5)
			drain(t, second, 5)
		}, shape{520 * ms, 2, 2, 1}, 10 * ms, false},
		{"read when it has arrived", func(get func() io.ReadCloser) {
			body := get()
			time.Sleep(time.Second)
			drain(t, body, 5)
		}, shape{1010 * ms, 1, 1, 1}, 10 * ms, false},
		{"read in part", func(get func() io.ReadCloser) {
			body := get()
			defer body.Close()
			must(io.ReadFull(body, make([]byte, 2)))
			time.Sleep(50 * ms)
		}, shape{260 * ms, 1, 1, 1}, 210 * ms, false},
		{"closed just before its next piece", func(get func() io.ReadCloser) {
			body := get()
			time.Sleep(90 * ms)
			body.Close()
			time.Sleep(time.Second)
		}, shape{1100 * ms, 1, 1, 1}, 10 * ms, false},
		{"still being read", func(get func() io.ReadCloser) {
			go func() { drain(t, get(), 5) }()
			time.Sleep(250 * ms)
		}, shape{250 * ms, 1, 1, 1}, 250 * ms, true},
	}
	for _, tt := range tests {
		r := waittest.Run(t, func(e *waittest.Env) {
			client := e.HTTPClient(stream, 10*ms)
			tt.use(func() io.ReadCloser { return open(client) })
		})
		checkShape(t, r, tt.want)
		if w := r.Timeline[0]; w.End != tt.end || w.Unfinished != tt.unfinished {
			t.Errorf("%s: got %+v, want End %v and Unfinished %t", tt.name, w, tt.end, tt.unfinished)
		}
	}
}

func TestHTTPHandlerGoesOnAfterItsResponse(t *testing.T) {
	lingers := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "2")
		fmt.Fprint(w, "ok")
		w.(http.Flusher).Flush()
		time.Sleep(time.Second)
	})
	for method, size := range map[string]int{http.MethodGet: 2, http.MethodHead: 0} {
		for _, pause := range []time.Duration{100 * ms, 2 * time.Second} {
			r := waittest.Run(t, func(e *waittest.Env) {
				resp, err := e.HTTPClient(lingers, 10*ms).Do(must(http.NewRequest(method, "http://api.test/", nil)))
				if err != nil {
					t.Fatal(err)
				}
				drain(t, resp.Body, size)
				resp.Body.Close()
				time.Sleep(pause)
			})
			if w := r.Timeline[0]; w.End != 10*ms || w.Unfinished {
				t.Errorf("%s: got %+v, want it finished at 10ms", method, w)
			}
		}
	}
}

func TestHTTPEarlyHints(t *testing.T) {
	hints := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		time.Sleep(40 * ms)
	})
	r := waittest.Run(t, func(e *waittest.Env) { get(t, e.HTTPClient(hints, 10*ms), "http://api.test/") })
	if w := r.Timeline[0]; w.End != 50*ms || w.Unfinished {
		t.Errorf("got %+v, want it finished at 50ms", w)
	}
}

// The client reads on at the very moment that the handler returns.
func TestHTTPStreamThatEndsAsItIsRead(t *testing.T) {
	flushes := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for range 3 {
			fmt.Fprint(w, "x")
			w.(http.Flusher).Flush()
		}
	})
	r := waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(flushes, 10*ms)
		together(500, func(int) { get(t, client, "http://api.test/") })
		time.Sleep(time.Second)
	})
	for _, w := range r.Timeline {
		if w.End != 10*ms || w.Unfinished {
			t.Fatalf("got %+v, want it finished at 10ms", w)
		}
	}
}

func TestHTTPTimeoutInAStream(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(stream, 10*ms)
		client.Timeout = 250 * ms
		body := open(client)
		defer body.Close()
		if _, err := io.ReadAll(body); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want a timeout", err)
		}
	})
	if w := r.Timeline[0]; w.End != 250*ms || !w.Unfinished || w.Open {
		t.Errorf("got %+v, want it canceled at 250ms", w)
	}
}

func TestHTTPUploadThatExpectsContinue(t *testing.T) {
	slow := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		must(io.Copy(io.Discard, r.Body))
		time.Sleep(40 * ms)
	})
	r := waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(slow, 10*ms)
		client.Transport.(*http.Transport).ExpectContinueTimeout = time.Second
		req := must(http.NewRequest(http.MethodPut, "http://api.test/", bytes.NewReader(make([]byte, 8<<20))))
		req.Header.Set("Expect", "100-continue")
		discard(client, req)
	})
	if w := r.Timeline[0]; r.Waits != 1 || w.End != 50*ms {
		t.Errorf("want one wait of 50ms, got %v", r)
	}
}
