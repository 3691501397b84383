package waittest

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"
)

// HTTPClient returns a client whose requests, to any host and over http or
// https, are answered by handler after latency. It is a client around
// [Env.HTTPTransport].
func (e *Env) HTTPClient(handler http.Handler, latency time.Duration) *http.Client {
	return &http.Client{Transport: e.HTTPTransport(handler, func(*http.Request) time.Duration { return latency })}
}

// HTTPTransport returns a transport that speaks HTTP/1.1, in memory, to an
// [http.Server] that runs handler. Set MaxConnsPerHost or timeouts on it as in
// production, but leave its dial functions and Proxy alone.
//
// The server delays each request by what latency returns for it, then calls
// handler. Each request is one wait, labelled like "GET /users/1", from when it
// has a connection until the handler returns or the client gives up.
// Connecting takes no time, and https is not encrypted.
func (e *Env) HTTPTransport(handler http.Handler, latency func(*http.Request) time.Duration) *http.Transport {
	if handler == nil {
		handler = http.DefaultServeMux
	}
	s := &server{e: e, handler: handler, latency: latency, pending: make(map[requestKey][]caller)}
	l := newPipeListener()
	srv := &http.Server{Handler: s, ConnContext: connContext}
	go srv.Serve(l) //nolint:errcheck // always ErrServerClosed
	e.onClose(func() { srv.Close() })

	return &http.Transport{
		// Proxy is the one hook that runs on the caller's goroutine. Wrapping the
		// transport would do too, but would hide it from code that configures it.
		Proxy: func(r *http.Request) (*url.URL, error) {
			s.expect(r)
			return nil, nil
		},
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			return l.dial(false)
		},
		DialTLSContext: func(context.Context, string, string) (net.Conn, error) {
			return l.dial(true)
		},
	}
}

// A server delays and records the requests to a handler.
type server struct {
	e       *Env
	handler http.Handler
	latency func(*http.Request) time.Duration

	mu      sync.Mutex
	pending map[requestKey][]caller
}

// A requestKey matches a request that arrives with one that was sent, without
// adding a header that the handler would see.
type requestKey struct{ method, host, uri string }

// A caller is what the client's side knows about a request.
type caller struct {
	ctx  context.Context
	site string
}

func keyOf(r *http.Request) requestKey {
	return requestKey{cmp.Or(r.Method, http.MethodGet), cmp.Or(r.Host, r.URL.Host), r.URL.RequestURI()}
}

// expect notes who is sending r.
func (s *server) expect(r *http.Request) {
	s.e.parkIfAbandoned()
	key, c := keyOf(r), caller{r.Context(), callSite()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending[key] = append(s.pending[key], c)
}

// callerOf returns the earliest sender of such a request who has not given up.
func (s *server) callerOf(key requestKey) caller {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, c := range s.pending[key] {
		if c.ctx.Err() == nil {
			s.pending[key] = s.pending[key][i+1:]
			return c
		}
	}
	delete(s.pending, key)
	return caller{ctx: context.Background()}
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := keyOf(r)
	label := key.method + " " + key.uri
	ok := false
	// After a handler's t.Fatal the client retries, which would repeat the message.
	if s.e.failure() == nil {
		s.e.guard("the handler of "+label, func() { ok = s.serve(w, r, label, s.callerOf(key)) })
	}
	if !ok {
		panic(http.ErrAbortHandler)
	}
}

// serve answers r, and reports whether the response is fit to send.
func (s *server) serve(w http.ResponseWriter, r *http.Request, label string, c caller) (ok bool) {
	defer func() {
		// A handler may drop its connection on purpose.
		if p := recover(); p != nil && p != http.ErrAbortHandler { //nolint:errorlint // as net/http compares it
			panic(p)
		}
	}()
	if r.Context().Value(secureKey{}) != nil {
		r.TLS = &tls.ConnectionState{HandshakeComplete: true, Version: tls.VersionTLS13}
	}
	span := s.e.open(labelOf(c.ctx, label), c.site)
	defer span.End()

	latency := s.latency(r)
	if deadline, ok := c.ctx.Deadline(); ok && latency == time.Until(deadline) {
		latency++ // simultaneous timers fire in random order: let the timeout win
	}
	if s.e.sleep(r.Context(), latency) != nil {
		span.Cancel()
		return false
	}
	// The client's wait is over when it hangs up, even if the handler carries on.
	defer context.AfterFunc(r.Context(), span.End)()
	s.handler.ServeHTTP(w, r)
	return true
}
