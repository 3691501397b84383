package waittest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"syscall"
	"time"
)

// A Dialer makes connections that have a latency, and records each request on
// them, with its reply, as one wait. Its methods fit the hooks of most clients:
//
//	redis.Options.Dialer        d.DialContext
//	pgconn.Config.DialFunc      d.DialContext
//	http.Transport.DialContext  d.DialContext
//	grpc.WithContextDialer      d.DialTCP
//	pq.Connector.Dialer         d
//
// Whatever a client writes before an answer arrives is one request, so a
// pipeline or a batch is one wait, and so is each step of a handshake. On HTTP/2
// without TLS that holds for each stream apart. Connecting takes no latency.
//
// A wait's host is the address. Its label is the kind of request, such as the
// name of a Redis command, and has no keys, values or passwords. Its site is the
// line that wrote the request or, if the client writes from a goroutine of its
// own, the line that made the Dialer.
type Dialer struct {
	e       *Env
	latency time.Duration
	place   place           // where it was made
	ctx     context.Context // done when the run ends

	mu       sync.Mutex
	listener *pipeListener // if connections are made in memory
}

// Dialer returns a dialer whose connections add latency to each round trip.
// Those that are still open when the run ends are closed.
//
// To reach a real server it needs [RealClock]. On the virtual clock, run the
// server inside the function, on [Dialer.Listen].
func (e *Env) Dialer(latency time.Duration) *Dialer {
	ctx, cancel := context.WithCancel(context.Background())
	e.onClose(cancel)
	return &Dialer{e: e, latency: latency, place: callSite().place, ctx: ctx}
}

// Listen returns a listener in memory, which from now on gets all of d's
// connections, whatever their address. It is closed when the run ends.
func (d *Dialer) Listen() net.Listener {
	l := newPipeListener()
	d.e.onClose(func() { l.Close() })
	d.mu.Lock()
	defer d.mu.Unlock()
	d.listener = l
	return l
}

// DialContext connects as [net.Dialer.DialContext] does.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	d.e.parkIfAbandoned()
	c, err := d.connect(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return d.wrap(c, address), nil
}

// DialTCP is DialContext for hooks that pass no network, such as gRPC's.
func (d *Dialer) DialTCP(ctx context.Context, address string) (net.Conn, error) {
	return d.DialContext(ctx, "tcp", address)
}

// Dial is DialContext for hooks that pass no context.
func (d *Dialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

// DialTimeout is Dial with a limit on the time to connect. Zero means no limit.
func (d *Dialer) DialTimeout(network, address string, timeout time.Duration) (net.Conn, error) {
	if timeout == 0 {
		return d.Dial(network, address)
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return d.DialContext(ctx, network, address)
}

// Wrap treats the client's end of a new connection as if d had dialed it.
// Wrap a [crypto/tls.Conn] to let d see the requests inside.
func (d *Dialer) Wrap(c net.Conn) net.Conn {
	return d.wrap(c, fmt.Sprint(c.RemoteAddr()))
}

func (d *Dialer) connect(ctx context.Context, network, address string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if d.ctx.Err() != nil {
		return nil, net.ErrClosed
	}
	d.mu.Lock()
	l := d.listener
	d.mu.Unlock()
	if l != nil {
		return l.dial(false)
	}
	if !d.e.realClock {
		err := fmt.Errorf("the Dialer from %s cannot reach %s on the virtual clock: a real socket would stop it.\n"+
			"Pass waittest.RealClock, or run the server inside the function, on the Dialer's Listen",
			d.place.site, address)
		d.e.fail(err)
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (d *Dialer) wrap(c net.Conn, address string) net.Conn {
	recorded := newRecordedConn(d, newDelayedConn(d, c), address)
	if socket, ok := c.(syscall.Conn); ok {
		return socketConn{recorded, socket}
	}
	return recorded
}

// A socketConn lets a pool peek at the socket, to see if the server has hung up.
type socketConn struct {
	*recordedConn
	socket syscall.Conn
}

func (c socketConn) SyscallConn() (syscall.RawConn, error) {
	raw, err := c.socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	return readOnlySocket{raw, c.d.e}, nil
}

// A readOnlySocket refuses writes, which would be neither delayed nor recorded.
type readOnlySocket struct {
	syscall.RawConn
	e *Env
}

var errRawWrite = errors.New("the client writes straight to the socket, past the Dialer.\n" +
	"Hide the socket from it: return struct{ net.Conn }{conn} from its dial function")

func (s readOnlySocket) Write(func(fd uintptr) bool) error {
	s.e.fail(errRawWrite)
	return errRawWrite
}
