package waittest

import (
	"context"
	"net"
	"sync"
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
	client, server := net.Pipe()
	gone, hangUp := context.WithCancel(context.Background())
	conn := &clientConn{client, hangUp}
	select {
	case l.conns <- &serverConn{server, gone, secure}:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// secureKey marks the context of a connection that was dialed for https.
type secureKey struct{}

// A clientConn cancels the context of the server's end when it is closed.
// Left to itself, a server notices only once it has read the request's body.
type clientConn struct {
	net.Conn
	hangUp context.CancelFunc
}

func (c *clientConn) Close() error {
	c.hangUp()
	return c.Conn.Close()
}

type serverConn struct {
	net.Conn
	gone   context.Context // done when the client hangs up
	secure bool
}

func (*serverConn) LocalAddr() net.Addr  { return pipeAddr }
func (*serverConn) RemoteAddr() net.Addr { return pipeAddr }

// connContext is an [http.Server.ConnContext] for the connections of a pipeListener.
func connContext(ctx context.Context, c net.Conn) context.Context {
	conn := c.(*serverConn)
	if conn.secure {
		ctx = context.WithValue(ctx, secureKey{}, true)
	}
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(conn.gone, cancel)
	return ctx
}
