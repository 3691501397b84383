package waittest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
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
