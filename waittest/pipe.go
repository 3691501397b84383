package waittest

import (
	"bytes"
	"context"
	"net"
	"sync"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A pipeListener accepts connections in memory, which, unlike sockets, let the
// virtual clock move while a goroutine waits on them.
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

// pipeAddr is an address that handlers can split into host and port.
var pipeAddr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1}

func (l *pipeListener) dial(secure bool) (net.Conn, error) {
	near, far := net.Pipe()
	gone, hangUp := context.WithCancel(context.Background())
	client := &clientConn{Conn: near, replies: readAhead(near), hangUp: hangUp}
	select {
	case l.conns <- &serverConn{far, client, gone, secure}:
		return client, nil
	case <-l.closed:
		client.Close()
		return nil, net.ErrClosed
	}
}

// readAhead returns a pipe that carries what c receives, and buffers up to a
// megabyte of it as a socket would. A bare pipe would hold up the server until
// the client reads.
func readAhead(c net.Conn) net.Conn {
	const chunkSize, maxChunks = 4 << 10, 256
	chunks := make(chan []byte, maxChunks)
	go func() {
		defer close(chunks)
		buf := make([]byte, chunkSize)
		for {
			n, err := c.Read(buf)
			if err != nil {
				return
			}
			chunks <- bytes.Clone(buf[:n])
		}
	}()

	out, in := net.Pipe()
	go func() {
		defer in.Close()
		for chunk := range chunks {
			_, _ = in.Write(chunk) // once out is closed, this discards the rest
		}
	}()
	return out
}

// A clientConn ends the wait for a request when the client has its response,
// which only the client's end can tell.
type clientConn struct {
	net.Conn
	replies net.Conn
	hangUp  context.CancelFunc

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
	n, err := c.replies.Read(p)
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
	case c.interim, currentGoroutine() != c.transport:
		c.span.Resume()
	}
}

// Close cancels the context of the server's end. Left to itself, a server
// notices only once it has read the request's body.
func (c *clientConn) Close() error {
	c.mu.Lock()
	c.span.Cancel()
	c.mu.Unlock()
	c.hangUp()
	c.replies.Close()
	return c.Conn.Close()
}

func (c *clientConn) SetDeadline(t time.Time) error {
	if err := c.SetReadDeadline(t); err != nil {
		return err
	}
	return c.SetWriteDeadline(t)
}

func (c *clientConn) SetReadDeadline(t time.Time) error { return c.replies.SetReadDeadline(t) }

type serverConn struct {
	net.Conn
	client *clientConn
	gone   context.Context // done when the client hangs up
	secure bool            // it was dialed for https
}

func (*serverConn) LocalAddr() net.Addr  { return pipeAddr }
func (*serverConn) RemoteAddr() net.Addr { return pipeAddr }

// connKey is the key of a request's *serverConn in its context.
type connKey struct{}

// connContext is an [http.Server.ConnContext] for the connections of a pipeListener.
func connContext(ctx context.Context, c net.Conn) context.Context {
	conn := c.(*serverConn)
	ctx, cancel := context.WithCancel(context.WithValue(ctx, connKey{}, conn))
	context.AfterFunc(conn.gone, cancel)
	return ctx
}
