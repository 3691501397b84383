package waittest_test

import (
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
