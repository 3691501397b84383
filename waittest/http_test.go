package waittest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

var echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "%s %s tls=%t", r.Host, r.URL, r.TLS != nil)
})

func get(t testing.TB, client *http.Client, url string) string {
	t.Helper()
	resp, err := client.Get(url)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Error(err)
	}
	return string(body)
}

// post sends size bytes and discards the response.
func post(client *http.Client, size int) error {
	resp, err := client.Post("http://api.test/upload", "text/plain", bytes.NewReader(make([]byte, size)))
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func TestHTTPServesAnyHostAndScheme(t *testing.T) {
	var site string
	r := waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(echo, 500*ms)
		site = nextLine()
		got := get(t, client, "https://bank.test/balance?id=1") + ", " + get(t, client, "http://other.test:81")
		if want := "bank.test /balance?id=1 tls=true, other.test:81 / tls=false"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	checkShape(t, r, shape{time.Second, 2, 2, 1})
	for i, label := range []string{"GET /balance?id=1", "GET /"} {
		if w := r.Timeline[i]; w.Label != label || !strings.HasSuffix(w.Site, site) {
			t.Errorf("got %+v, want %s from %s", w, label, site)
		}
	}
}

func TestHTTPConnectionLimit(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		transport := e.HTTPClient(echo, 100*ms).Transport.(*http.Transport).Clone()
		transport.MaxConnsPerHost = 2
		together(6, func(int) { get(t, &http.Client{Transport: transport}, "https://api.test/") })
	})
	checkShape(t, r, shape{300 * ms, 6, 3, 2})
}

func TestHTTPLatencyByRequest(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		client := &http.Client{Transport: e.HTTPTransport(echo, func(r *http.Request) time.Duration {
			return time.Duration(len(r.URL.Path)) * ms
		})}
		get(t, client, "http://api.test/a")
		get(t, client, "http://api.test/abcd")
	})
	checkShape(t, r, shape{7 * ms, 2, 2, 1})
}

func TestHTTPTimeout(t *testing.T) {
	deaf := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(10 * time.Second) })
	tests := []struct {
		name    string
		handler http.Handler
		latency time.Duration
	}{
		{"slow network", echo, time.Hour},
		{"tie", echo, time.Second},
		{"slow handler", deaf, ms},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for range 20 {
				r := waittest.Run(t, func(e *waittest.Env) {
					client := e.HTTPClient(tt.handler, tt.latency)
					client.Timeout = time.Second
					for range 2 {
						if err := post(client, 10); !errors.Is(err, context.DeadlineExceeded) {
							t.Errorf("got %v, want a timeout", err)
						}
					}
				})
				checkShape(t, r, shape{2 * time.Second, 2, 2, 1})
			}
		})
	}
}

func TestHTTPBodiesAddNoTime(t *testing.T) {
	mirror := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
	for name, handler := range map[string]http.Handler{"read": mirror, "ignored": echo} {
		for _, size := range []int{0, 100, 100 << 10, 4 << 20} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				r := waittest.Run(t, func(e *waittest.Env) {
					client := e.HTTPClient(handler, 10*ms)
					for range 3 {
						if err := post(client, size); err != nil {
							t.Error(err)
						}
					}
				})
				checkShape(t, r, shape{30 * ms, 3, 3, 1})
			})
		}
	}
}

func TestHTTPRedirectIsAnotherRound(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/old", http.RedirectHandler("/new", http.StatusFound))
	mux.Handle("/new", echo)
	r := waittest.Run(t, func(e *waittest.Env) { get(t, e.HTTPClient(mux, 10*ms), "https://api.test/old") })
	checkShape(t, r, shape{20 * ms, 2, 2, 1})
}

func TestHTTPHandlerMayAbort(t *testing.T) {
	abort := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	r := waittest.Run(t, func(e *waittest.Env) {
		if err := post(e.HTTPClient(abort, 10*ms), 0); !errors.Is(err, io.EOF) {
			t.Errorf("got %v, want EOF", err)
		}
	})
	checkShape(t, r, shape{10 * ms, 1, 1, 1})
}

func TestContextOfTheTest(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		req := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://api.test/", nil))
		must(e.HTTPClient(echo, ms).Do(req)).Body.Close() //nolint:bodyclose // it is closed
		if err := e.Wait(t.Context(), "a", ms); err != nil {
			t.Error(err)
		}
	})
	checkShape(t, r, shape{2 * ms, 2, 2, 1})
}

func TestHTTPRequestOutlivesFunction(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		go get(t, e.HTTPClient(echo, time.Hour), "http://api.test/")
		time.Sleep(ms)
	})
	checkShape(t, r, shape{ms, 1, 1, 1})
}

// discard makes a request and discards the response.
func discard(client *http.Client, req *http.Request) {
	must(client.Do(req)).Body.Close() //nolint:bodyclose // it is closed
}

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

func TestHTTPRetryByTheTransport(t *testing.T) {
	var calls atomic.Int32
	flaky := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if calls.Add(1) == 2 {
			panic(http.ErrAbortHandler)
		}
	})
	r := waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(flaky, 10*ms)
		for range 2 {
			req := must(http.NewRequest(http.MethodPost, "http://api.test/", strings.NewReader("body")))
			req.Header.Set("Idempotency-Key", "1")
			discard(client, req)
		}
	})
	checkShape(t, r, shape{30 * ms, 3, 3, 1})
	if w := r.Timeline[2]; w.Site == "" || w.Site != r.Timeline[0].Site {
		t.Errorf("the retry has lost its sender: %+v", w)
	}
}

func TestHTTPOpaqueURLKeepsItsSender(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		ctx := waittest.WithLabel(e.Context(), "object")
		req := must(http.NewRequestWithContext(ctx, http.MethodGet, "http://api.test/", nil))
		req.URL.Opaque = "//api.test/a%2Fb"
		discard(e.HTTPClient(echo, ms), req)
	})
	if w := r.Timeline[0]; w.Label != "object" || w.Site == "" {
		t.Errorf("the request has lost its sender: %+v", w)
	}
}

// Each request is labelled with the time that the handler takes over it.
func TestHTTPRequestsThatLookAlikeKeepTheirSenders(t *testing.T) {
	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		delay := r.Header.Get("Delay") + string(must(io.ReadAll(r.Body)))
		time.Sleep(must(time.ParseDuration(delay)))
		for name := range r.Header {
			if !slices.Contains([]string{"Delay", "User-Agent", "Accept-Encoding", "Content-Length"}, name) {
				t.Errorf("the handler sees the header %s", name)
			}
		}
	})
	r := waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(handler, 0)
		together(100, func(i int) {
			delay := fmt.Sprint(100+i, "ms")
			ctx := waittest.WithLabel(e.Context(), delay)
			req := must(http.NewRequestWithContext(ctx, http.MethodPost, "http://api.test/", strings.NewReader(delay)))
			if i%2 == 0 {
				req = must(http.NewRequestWithContext(ctx, http.MethodGet, "http://api.test/", nil))
				req.Header.Set("Delay", delay)
			}
			before := req.Header.Clone()
			discard(client, req)
			if !maps.EqualFunc(req.Header, before, slices.Equal) {
				t.Errorf("the request's header became %v", req.Header)
			}
		})
	})
	checkShape(t, r, shape{199 * ms, 100, 1, 100})
	for _, w := range r.Timeline {
		if w.Label != w.End.String() {
			t.Errorf("the request labelled %s took %v", w.Label, w.End)
		}
	}
}
