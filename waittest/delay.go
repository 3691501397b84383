package waittest

import (
	"bytes"
	"context"
	"net"
	"os"
	"sync"
	"time"
)

const (
	// sendBuffer is how many bytes may be on their way before Write blocks.
	sendBuffer = 16 << 20
	// linger is how long a closed connection waits for its peer to take the rest.
	linger = time.Second
)

// A delayedConn hands each write to its peer one latency later. Like a socket,
// it does not make the writer wait for that, so writes travel side by side.
//
// The whole latency of a round trip is on the way out. That leaves reads, their
// deadlines and a pool's peeks at the socket to the connection itself.
type delayedConn struct {
	net.Conn
	d      *Dialer
	forget func() bool // stops the end of the run from closing Conn

	mu       sync.Mutex
	changed  sync.Cond // a blocked Write should look again
	queue    []packet  // while it is not empty, deliver runs
	queued   int       // bytes
	deadline time.Time // of writes
	err      error     // of a delivery
	closed   bool
}

type packet struct {
	data []byte
	due  time.Time
}

func newDelayedConn(d *Dialer, inner net.Conn) *delayedConn {
	c := &delayedConn{Conn: inner, d: d}
	c.changed.L = &c.mu
	c.forget = context.AfterFunc(d.ctx, func() { inner.Close() })
	return c
}

func (c *delayedConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.queued >= sendBuffer && c.writeError() == nil {
		awaitChange(&c.changed, c.deadline)
	}
	if err := c.writeError(); err != nil {
		return 0, err
	}
	c.queue = append(c.queue, packet{bytes.Clone(p), time.Now().Add(c.d.latency)})
	c.queued += len(p)
	if len(c.queue) == 1 {
		go c.deliver(c.queue[0])
	}
	return len(p), nil
}

func (c *delayedConn) writeError() error {
	switch {
	case c.closed, c.d.ctx.Err() != nil:
		return c.opError("write", net.ErrClosed)
	case isPast(c.deadline):
		return c.opError("write", os.ErrDeadlineExceeded)
	}
	return c.err
}

// deliver sends the queue, of which p is the head, until it is empty.
func (c *delayedConn) deliver(p packet) {
	for more := true; more; {
		err := c.d.e.sleep(c.d.ctx, time.Until(p.due))
		if err == nil {
			_, err = c.Conn.Write(p.data)
		}
		p, more = c.advance(err)
	}
}

// advance drops the head of the queue, whose delivery ended in err, and returns the next.
func (c *delayedConn) advance(err error) (next packet, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed.Broadcast()
	if err == nil && len(c.queue) > 1 {
		c.queued -= len(c.queue[0].data)
		c.queue[0] = packet{}
		c.queue = c.queue[1:]
		return c.queue[0], true
	}
	c.queue, c.queued, c.err = nil, 0, err
	if c.closed {
		c.forget()
		c.Conn.Close()
	}
	return packet{}, false
}

func (c *delayedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return 0, c.opError("read", net.ErrClosed)
	}
	return n, err
}

// Close returns at once. What has been written still arrives.
func (c *delayedConn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return c.opError("close", net.ErrClosed)
	}
	c.closed = true
	c.changed.Broadcast()
	if len(c.queue) == 0 {
		c.forget()
		return c.Conn.Close()
	}
	// Without deadlines, reads end when the last delivery closes the connection.
	_ = c.Conn.SetReadDeadline(time.Now())
	_ = c.Conn.SetWriteDeadline(time.Now().Add(c.d.latency + linger))
	return nil
}

func (c *delayedConn) SetDeadline(t time.Time) error {
	if err := c.SetWriteDeadline(t); err != nil {
		return err
	}
	return c.SetReadDeadline(t)
}

func (c *delayedConn) SetReadDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return c.opError("set", net.ErrClosed)
	}
	return c.Conn.SetReadDeadline(t)
}

// SetWriteDeadline limits the wait for room in the queue, not the delivery.
func (c *delayedConn) SetWriteDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return c.opError("set", net.ErrClosed)
	}
	c.deadline = t
	c.changed.Broadcast()
	return nil
}

// opError dresses err as a socket would, since clients look for a [net.Error].
func (c *delayedConn) opError(op string, err error) error {
	return &net.OpError{Op: op, Addr: c.RemoteAddr(), Err: err}
}
