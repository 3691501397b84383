package waittest

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// A memConn is one end of a connection in memory. Unlike a socket, it lets the
// virtual clock move while a goroutine waits on it. Unlike [net.Pipe], it has a
// buffer, so that a server is not held up until its client reads.
type memConn struct{ in, out *pipe }

func newMemConns() (near, far memConn) {
	there, back := newPipe(), newPipe()
	return memConn{in: back, out: there}, memConn{in: there, out: back}
}

func (c memConn) Read(p []byte) (int, error)  { return c.in.read(p) }
func (c memConn) Write(p []byte) (int, error) { return c.out.write(p) }

func (c memConn) Close() error {
	c.in.change(func() { c.in.reader.closed = true })
	c.out.change(func() { c.out.writer.closed = true })
	return nil
}

func (c memConn) SetDeadline(t time.Time) error {
	_ = c.SetReadDeadline(t) // never fails
	return c.SetWriteDeadline(t)
}

func (c memConn) SetReadDeadline(t time.Time) error {
	c.in.change(func() { c.in.reader.deadline = t })
	return nil
}

func (c memConn) SetWriteDeadline(t time.Time) error {
	c.out.change(func() { c.out.writer.deadline = t })
	return nil
}

func (memConn) LocalAddr() net.Addr  { return pipeAddr }
func (memConn) RemoteAddr() net.Addr { return pipeAddr }

// pipeAddr is an address that handlers can split into host and port.
var pipeAddr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1}

// pipeSize is how many bytes a pipe holds before a write blocks.
const pipeSize = 1 << 20

// A pipe is one direction of a memConn.
type pipe struct {
	mu             sync.Mutex
	changed        sync.Cond
	writes         [][]byte // a read takes from only one, so that a response begins a read
	size           int
	reader, writer pipeEnd
}

type pipeEnd struct {
	closed   bool
	deadline time.Time
}

// err returns why the end cannot be used, if it cannot.
func (e pipeEnd) err() error {
	switch {
	case e.closed:
		return io.ErrClosedPipe
	case isPast(e.deadline):
		return os.ErrDeadlineExceeded
	}
	return nil
}

func newPipe() *pipe {
	p := new(pipe)
	p.changed.L = &p.mu
	return p
}

func (p *pipe) change(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
	p.changed.Broadcast()
}

func (p *pipe) read(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.size == 0 && !p.writer.closed && p.reader.err() == nil {
		awaitChange(&p.changed, p.reader.deadline)
	}
	if err := p.reader.err(); err != nil {
		return 0, err
	}
	if p.size == 0 {
		return 0, io.EOF
	}
	n := copy(b, p.writes[0])
	p.size -= n
	p.writes[0] = p.writes[0][n:]
	if len(p.writes[0]) == 0 {
		p.writes = p.writes[1:]
	}
	p.changed.Broadcast()
	return n, nil
}

func (p *pipe) write(b []byte) (n int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for n < len(b) {
		switch err := p.writer.err(); {
		case err != nil:
			return n, err
		case p.reader.closed:
			return n, io.ErrClosedPipe
		case p.size == pipeSize:
			awaitChange(&p.changed, p.writer.deadline)
			continue
		}
		fits := min(len(b)-n, pipeSize-p.size)
		p.writes = append(p.writes, bytes.Clone(b[n:n+fits]))
		p.size += fits
		n += fits
		p.changed.Broadcast()
	}
	return n, nil
}

// awaitChange waits on changed, but not past the deadline, if there is one.
func awaitChange(changed *sync.Cond, deadline time.Time) {
	if !deadline.IsZero() {
		timer := time.AfterFunc(time.Until(deadline), func() {
			changed.L.Lock()
			defer changed.L.Unlock()
			changed.Broadcast()
		})
		defer timer.Stop()
	}
	changed.Wait()
}

func isPast(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }
