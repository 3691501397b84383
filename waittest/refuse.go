package waittest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
)

// A real HTTP request from a bubble can end the process. A connection from
// before the run answers on the bubble's channels from outside, and a new one
// stays in the pool for whoever closes it later. So where there is a hook, the
// request is stopped before it is sent. The trace then names its line.

var (
	// defaultTransport is http.DefaultTransport, whatever a test swaps in later.
	defaultTransport, _ = http.DefaultTransport.(*http.Transport)
	// sentHTTPS is set by an https request on it, outside a run.
	sentHTTPS atomic.Bool
	// warned is set once a refusal has been printed.
	warned atomic.Bool
)

// Only now can the transport be changed without a race. Outside a run it works
// as before. Clones inherit the hooks, so one with an in-memory dialer must pass.
func init() {
	t := defaultTransport
	if t == nil || t.Proxy == nil || t.DialContext == nil {
		return
	}
	proxy, dial := t.Proxy, t.DialContext
	t.Proxy = func(r *http.Request) (*url.URL, error) {
		if inVirtualRun() {
			t.CloseIdleConnections() // so that it has to dial
		} else if r.URL.Scheme == "https" {
			sentHTTPS.Store(true)
		}
		return proxy(r)
	}
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !inVirtualRun() {
			return dial(ctx, network, address)
		}
		mark(requestRefused)
		// Code that ignores the error is about to panic on a nil response.
		if !warned.Swap(true) {
			fmt.Fprintln(os.Stderr, errRefused)
		}
		return nil, errRefused
	}
}

var errRefused = errors.New("waittest: http.DefaultTransport cannot dial on the virtual clock: " +
	"use e.HTTPClient, or pass waittest.RealClock")

// closeDefaultHTTPS closes the default transport's idle connections if any may
// speak HTTP/2, since a request takes such a connection without calling a hook.
// Closing them before every run could break a request of a parallel test.
func closeDefaultHTTPS() {
	if sentHTTPS.Swap(false) {
		defaultTransport.CloseIdleConnections()
	}
}

// refuseRealHTTP returns a context whose requests, on any transport, end their
// goroutine when they are given a real connection.
func refuseRealHTTP(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		if !isSocket(info.Conn) {
			return
		}
		if g, err := thisGoroutine(); err != nil || behindDB(g.frames) {
			return
		}
		mark(requestRefused)
		if !info.Reused {
			info.Conn.Close()
		}
		runtime.Goexit()
	}})
}

func isSocket(conn net.Conn) bool {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	_, ok := conn.(syscall.Conn)
	return ok
}
