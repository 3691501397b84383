package waittest

import (
	"bytes"
	"cmp"
	"net"
	"sync"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// pause is the time between two reads that shows a client to have turned to
// something else. It is no longer waiting for the rest of that reply.
const pause = time.Millisecond

// A recordedConn finds the requests and replies in the bytes of a connection,
// and records each pair as a wait. It takes the two sides to speak in turns,
// on the whole connection or, with HTTP/2, on each stream.
type recordedConn struct {
	net.Conn
	d       *Dialer
	address string

	mu       sync.Mutex
	written  bool
	readers  int       // calls of Read in progress
	lastRead time.Time // when one last returned
	latest   *request  // unless http2

	http2          bool
	sent, received frameScanner
	streams        map[uint32]*request // the latest request of each open stream
}

// A request is what a client writes in one turn.
type request struct {
	label    string
	caller   caller
	start    time.Time
	recorded bool // the client has begun to wait for a reply
	over     bool // some of the reply has come, or the client has given up
	span     timeline.Span
}

func newRecordedConn(d *Dialer, inner net.Conn, address string) *recordedConn {
	return &recordedConn{Conn: inner, d: d, address: address, streams: make(map[uint32]*request)}
}

func (c *recordedConn) Write(p []byte) (int, error) {
	c.d.e.parkIfAbandoned()
	if len(p) > 0 {
		c.send(p) // first, or a quick reply could overtake it
	}
	n, err := c.Conn.Write(p)
	if err != nil {
		c.giveUp()
	}
	return n, err
}

func (c *recordedConn) Read(p []byte) (int, error) {
	c.beginRead()
	n, err := c.Conn.Read(p)
	c.endRead(p[:n])
	if err != nil {
		c.giveUp()
	}
	return n, err
}

func (c *recordedConn) Close() error {
	err := c.Conn.Close()
	c.giveUp()
	return err
}

func (c *recordedConn) send(p []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.written {
		c.written = true
		p, c.http2 = bytes.CutPrefix(p, []byte(http2Preface))
	}
	if c.http2 {
		c.sent.scan(p, c.sendFrame)
		return
	}
	if isTLSAlert(p) {
		return
	}
	// A request that nobody has read for, by the time of its reply, wanted none.
	r := c.latest
	if r == nil || r.over || !r.recorded && c.arrived(r) {
		c.latest = c.newRequest(cmp.Or(kindOf(p), "request"))
	}
	if c.readers > 0 {
		c.record(c.latest)
	}
}

func (c *recordedConn) sendFrame(f frame) {
	r := c.streams[f.stream]
	switch {
	case r == nil && f.kind == headersFrame, r != nil && r.over && f.isMessage():
		r = c.newRequest("stream")
		c.streams[f.stream] = r
		c.record(r)
	case r != nil && f.kind == resetFrame:
		r.span.Cancel()
		delete(c.streams, f.stream)
	}
}

func (c *recordedConn) beginRead() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readers++
	switch r := c.latest; {
	case r == nil:
	case !r.over:
		c.record(r)
	case time.Since(c.lastRead) >= pause:
		c.latest = nil
	}
}

func (c *recordedConn) endRead(p []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.readers--
	c.lastRead = time.Now()
	// A server of HTTP/2 may speak before the client has shown what it is.
	if c.http2 || !c.written {
		c.received.scan(p, c.receiveFrame)
	}
	if c.latest != nil && len(p) > 0 {
		c.answer(c.latest)
	}
}

func (c *recordedConn) receiveFrame(f frame) {
	r := c.streams[f.stream]
	switch {
	case r == nil:
	case f.kind == resetFrame:
		r.span.Cancel()
		delete(c.streams, f.stream)
	case f.endsStream():
		r.span.Extend()
		delete(c.streams, f.stream)
	case f.isMessage():
		c.answer(r)
	}
}

func (c *recordedConn) newRequest(label string) *request {
	r := &request{label: label, caller: callSite(), start: time.Now()}
	if !r.caller.isUsers() {
		r.caller = caller{place: c.d.place, goroutine: r.caller.goroutine}
	}
	return r
}

// record makes r a wait. That is put off until the client reads, because a
// farewell, for one, is written and never waited for.
func (c *recordedConn) record(r *request) {
	if r.recorded {
		return
	}
	r.recorded = true
	r.span = c.d.e.openTo(c.address, r.label, r.caller)
	r.span.Backdate(r.start)
}

// arrived reports whether r has reached the server.
func (c *recordedConn) arrived(r *request) bool { return time.Since(r.start) >= c.d.latency }

// answer takes what was just read for a piece of r's reply, if it can be one.
func (c *recordedConn) answer(r *request) {
	if c.arrived(r) {
		r.over = true
		r.span.Extend()
	}
}

// giveUp marks the requests that have had no reply as unfinished.
func (c *recordedConn) giveUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest != nil {
		c.latest.over = true
		c.latest.span.Cancel()
	}
	for _, r := range c.streams {
		r.span.Cancel()
	}
}
