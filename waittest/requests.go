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
	postgres bool      // it began as PostgreSQL's do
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
	sent     time.Time // its first piece
	start    time.Time // of the wait
	recorded bool      // the client has begun to wait for a reply
	over     bool      // some of the reply has come, or the client has given up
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
	switch r := c.latest; {
	case r == nil || r.over:
		c.latest = c.newRequest(cmp.Or(c.kindOf(p), "request"))
	case r.recorded:
	case c.arrived(r):
		// Nobody has read for it. It wanted no reply, or is slow to be written.
		c.latest = c.newRequest(cmp.Or(c.kindOf(p), r.label))
	default:
		// The client has not waited yet, and may have done other things since a
		// message that wants no reply, such as MySQL's to close a statement.
		r.caller, r.start = c.writer(), time.Now()
	}
	if c.readers > 0 {
		c.record(c.latest)
	}
}

func (c *recordedConn) kindOf(p []byte) string {
	if c.postgres {
		return postgresKind(p)
	}
	kind := kindOf(p)
	c.postgres = kind == postgresStartup
	return kind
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
	now := time.Now()
	return &request{label: label, caller: c.writer(), sent: now, start: now}
}

// writer describes the calling goroutine. One of the client's own gets the Dialer's line.
func (c *recordedConn) writer() caller {
	w := callSite()
	if w.isUsers() {
		return w
	}
	w.place, w.entry = place{site: c.d.place.site, stack: c.d.place.stack}, ""
	return w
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
func (c *recordedConn) arrived(r *request) bool { return time.Since(r.sent) >= c.d.latency }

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
