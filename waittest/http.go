package waittest

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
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
// handler. Connecting takes no time, and https is not encrypted.
//
// Each request is one wait, labelled like "GET /users/1", of the goroutine that
// sent it. It lasts from when it has a connection until the response begins or
// the client gives up. If the handler streams, it lasts for as long as reading
// the body blocks, unless that goroutine has begun another wait. It does not
// matter when the body is closed.
func (e *Env) HTTPTransport(handler http.Handler, latency func(*http.Request) time.Duration) *http.Transport {
	if handler == nil {
		handler = http.DefaultServeMux
	}
	s := &server{e: e, handler: handler, latency: latency}
	l := newPipeListener()
	srv := &http.Server{Handler: s, ConnContext: connContext}
	go srv.Serve(l) //nolint:errcheck // always ErrServerClosed
	e.onClose(func() { srv.Close() })

	return &http.Transport{
		// Proxy is the one hook that runs on the caller's goroutine. Wrapping the
		// transport would do too, but would hide it from code that configures it.
		Proxy: func(r *http.Request) (*url.URL, error) {
			e.parkIfAbandoned()
			s.senders.add(r, callSite())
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
	senders senders
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	label := r.Method + " " + r.URL.RequestURI()
	ok := false
	// After a handler's t.Fatal the client retries, which would repeat the message.
	if s.e.failure() == nil {
		s.e.guard("the handler of "+label, func() { ok = s.serve(w, r, label, s.senders.take(r)) })
	}
	if !ok {
		panic(http.ErrAbortHandler)
	}
}

// serve answers r, and reports whether the response is fit to send.
func (s *server) serve(w http.ResponseWriter, r *http.Request, label string, from sender) (ok bool) {
	defer func() {
		// A handler may drop its connection on purpose.
		if p := recover(); p != nil && p != http.ErrAbortHandler { //nolint:errorlint // as net/http compares it
			panic(p)
		}
	}()
	conn := r.Context().Value(connKey{}).(*serverConn)
	if conn.secure {
		r.TLS = &tls.ConnectionState{HandshakeComplete: true, Version: tls.VersionTLS13}
	}
	span := s.e.openTo(r.Host, labelOf(from.ctx, label), from.caller)
	conn.client.await(span)
	defer conn.client.release()

	latency := s.latency(r)
	if deadline, ok := from.ctx.Deadline(); ok && latency == time.Until(deadline) {
		latency++ // simultaneous timers fire in random order: let the timeout win
	}
	if s.e.delay(r.Context(), span, latency) != nil {
		span.Cancel()
		return false
	}
	s.handler.ServeHTTP(w, r)
	return true
}
