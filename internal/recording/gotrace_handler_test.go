package recording

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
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
