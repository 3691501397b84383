package waittest

import (
	"bytes"
	"context"
	"net"
	"sync"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A pipeListener accepts connections in memory.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newPipeListener() *pipeListener {
	return &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case c := <-l.conns:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Addr() net.Addr { return pipeAddr }

func (l *pipeListener) dial(secure bool) (net.Conn, error) {
	near, far := newMemConns()
	gone, hangUp := context.WithCancel(context.Background())
	client := &clientConn{Conn: near, hangUp: hangUp}
	select {
	case l.conns <- &serverConn{far, client, gone, secure}:
		return client, nil
	case <-l.closed:
		client.Close()
		return nil, net.ErrClosed
	}
}

// A clientConn ends the wait for a request when the client has its response,
// which only the client's end can tell.
type clientConn struct {
	net.Conn
	hangUp context.CancelFunc

	mu        sync.Mutex
	span      timeline.Span // of the request whose handler is running, if any
	transport int           // the goroutine that reads the heads of responses
	interim   bool          // the last read was of a response such as 100 Continue
}

// await makes span the wait that reads from c belong to.
func (c *clientConn) await(span timeline.Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.span = span
}

// release ends the wait when its handler has returned: the rest of the response
// is ready, however late the client reads it.
func (c *clientConn) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.span.End()
	c.span = timeline.Span{}
}

func (c *clientConn) Read(p []byte) (int, error) {
	c.beginRead()
	n, err := c.Conn.Read(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.interim = bytes.HasPrefix(p[:n], []byte("HTTP/1.1 1"))
	c.span.End()
	return n, err
}

// beginRead resumes the wait, unless the read is the one that a transport keeps
// pending on an idle connection: a handler may go on after its whole response.
func (c *clientConn) beginRead() {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.transport == 0:
		c.transport = currentGoroutine()
	case c.span == timeline.Span{}:
	case c.interim, !c.transportReads():
		c.span.Resume()
	}
}

// transportReads reports whether the caller is the transport's reader, or a
// goroutine that it started: since Go 1.27 one drains a body that was closed early.
func (c *clientConn) transportReads() bool {
	entry := stackDump(false)
	return goroutineOf(entry) == c.transport || parentOf(entry) == c.transport
}

// Close cancels the context of the server's end. Left to itself, a server
// notices only once it has read the request's body.
func (c *clientConn) Close() error {
	c.mu.Lock()
	c.span.Cancel()
	c.mu.Unlock()
	c.hangUp()
	return c.Conn.Close()
}

type serverConn struct {
	net.Conn
	client *clientConn
	gone   context.Context // done when the client hangs up
	secure bool            // it was dialed for https
}

// connKey is the key of a request's *serverConn in its context.
type connKey struct{}

// connContext is an [http.Server.ConnContext] for the connections of a pipeListener.
func connContext(ctx context.Context, c net.Conn) context.Context {
	conn := c.(*serverConn)
	ctx, cancel := context.WithCancel(context.WithValue(ctx, connKey{}, conn))
	context.AfterFunc(conn.gone, cancel)
	return ctx
}
