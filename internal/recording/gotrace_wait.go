package recording

import (
	"strings"

	"golang.org/x/exp/trace"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A tracedWait is a sleep, or the steps that one goroutine takes in one call to a service.
type tracedWait struct {
	service    service
	goroutine  *tracedGoroutine
	request    *tracedRequest
	ownRequest *tracedRequest // what request would be, but for tasks
	start, end trace.Time
	stack      *tracedStack // the step that stands for it
	lastSend   *tracedStack
	answer     *tracedStack // the step that took the beginning of the reply

	opened   bool // it has had its openStep
	sending  bool // nothing has been received since lastSend
	counts   bool // it is more than a write that nobody waits for
	canceled bool
	open     bool // at the end of the trace
}

// waitFor returns the wait that the action s of g is a step of, if any.
func (t *tracker) waitFor(g *tracedGoroutine, s *tracedStack) *tracedWait {
	w := g.call
	switch s.step {
	case sendStep, openStep, awaitStep:
		if w != nil && w.wasAnsweredBehind(t.pgxRepliedAt) {
			w.answer, w.sending = w.lastSend, false
		}
		if w == nil || !w.goesOnWith(s, t.now) {
			w = t.beginWait(g, s.service, s, t.now)
		}
		w.send(s)
		if s.action == blocks || s.step == openStep || s.asksPgx {
			t.count(w)
		}
		return w

	case receiveStep:
		switch {
		case w != nil && w.service == s.service && w.repliesAt(s):
		case s.service == execService: // the goroutine did other things while the process ran
			w = t.beginWait(g, s.service, s, t.now)
		default: // an idle read, or the rest of a reply after another wait: waits in a row stay in a row
			return nil
		}
		if !w.answered() && w.service == socketService {
			w.stack = s // the user's own code waits where it reads
		}
		w.sending = false
		t.count(w)
		return w
	}

	if w != nil && w.awaitsReaderAt(s) {
		t.count(w)
		return w
	}
	return nil
}

func (t *tracker) beginWait(g *tracedGoroutine, service service, s *tracedStack, start trace.Time) *tracedWait {
	g.call = &tracedWait{service: service, goroutine: g, request: g.requestAt(s), start: start, end: start, stack: s}
	g.call.ownRequest = g.ownRequest(s)
	return g.call
}

// count makes w one of the trace's waits.
func (t *tracker) count(w *tracedWait) {
	if !w.counts {
		w.counts = true
		t.waits = append(t.waits, w)
	}
}

func (w *tracedWait) send(s *tracedStack) {
	if !w.answered() {
		w.stack = s
	}
	w.lastSend, w.sending = s, true
	w.opened = w.opened || s.step == openStep
}

// goesOnWith reports whether s, a step other than receiving, belongs to the call w and not to the next.
func (w *tracedWait) goesOnWith(s *tracedStack, now trace.Time) bool {
	if s.service != w.service || w.lastSend == nil {
		return false
	}
	shared, lines := s.fork(w.lastSend)
	switch {
	case s.service == httpService && shared < s.toUser: // the last reply came too soon to leave a sign
		return false
	case s.service == httpService || s.service == grpcService:
		return !w.answered() && lines >= 0 && (s.step != openStep || !w.opened)
	case w.answered() && w.sending && s.isSameWrite(shared) && w.service != socketService:
		return true
	case w.answered():
		// One call of a client may take several round trips: to connect, to log in,
		// to prepare a statement and to run it. It moves forward through the client's code.
		return lines > 0 && s.callers == w.lastSend.callers && shared >= s.callers
	}
	return w.counts || now.Sub(w.end) <= timeline.RealSlack
}

// isSameWrite reports whether s may go on with a long write, with whose last step it shares so many frames.
func (s *tracedStack) isSameWrite(shared int) bool {
	inner := len(s.frames) - 1 - shared
	return inner < 0 || strings.HasPrefix(s.frames[inner].Function, "internal/poll.")
}

// wasAnsweredBehind reports whether pgx has read the reply to w in the background, at
// repliedAt, as it may after a slow write. The caller can then find it ready, and leave no sign.
func (w *tracedWait) wasAnsweredBehind(repliedAt trace.Time) bool {
	// A write that has had to block is not over.
	return repliedAt > w.start && w.sending && w.lastSend.asksPgx && w.lastSend.action != blocks
}

// takeSide notes whether s shows g to be the client or the server on bare sockets. A server
// accepts, or reads first. A client writes first, which shows only if the trace has its
// beginning. A handler is a server's, but may dial another.
func (g *tracedGoroutine) takeSide(s *tracedStack) {
	switch {
	case s.accepts:
		g.hasSide, g.asks = true, false
	case s.service != socketService:
	case g.handles():
		g.hasSide, g.asks = true, g.asks || s.dials
	case !g.hasSide:
		g.hasSide, g.asks = true, s.step == sendStep && (g.seenIdle || s.runsWhatIsTraced())
	}
}

// repliesAt reports whether what s receives is a reply to w.
func (w *tracedWait) repliesAt(s *tracedStack) bool {
	// On a bare socket, a client reads further down the code than it writes.
	// A server goes back up to read, and is then idle. If a client does, that is where its replies come.
	if w.service == socketService {
		_, lines := s.fork(w.lastSend)
		return lines >= 0 || w.goroutine.asks && !s.calls("io.copyBuffer")
	}
	if !w.answered() {
		return true
	}
	// A loop that makes a call for each row of an earlier reply goes back up for the next row.
	shared, lines := s.fork(w.answer)
	return lines >= 0 || shared >= s.toUser
}

// awaitsReaderAt reports whether s waits for another goroutine to read the reply
// to w, as a client such as net/rpc does after it has written a request.
func (w *tracedWait) awaitsReaderAt(s *tracedStack) bool {
	if w.service != socketService || w.answered() || !s.pauses() || s.toUser == 0 {
		return false
	}
	shared, lines := s.fork(w.lastSend)
	return lines >= 0 && s.toUser == w.lastSend.toUser && shared >= s.toUser
}

// pauses reports whether s sleeps or receives from a channel.
func (s *tracedStack) pauses() bool {
	receives := s.isIn("runtime.selectgo") || s.isIn("runtime.chanrecv")
	return s.action == blocks && !s.collects && (receives || s.isIn("time.Sleep"))
}

// took adds to w its step s, which lasted from start to end. What ended a block is waker, if known.
func (w *tracedWait) took(s *tracedStack, start, end trace.Time, waker *tracedStack) {
	sends := s.step == sendStep || s.step == openStep
	// To find the rest of a reply ready, long after its beginning, is not to wait.
	if sends || !w.answered() || end.Sub(start) > timeline.RealSlack || start.Sub(w.end) <= timeline.RealSlack {
		w.end = end
	}
	if waker != nil && !w.answered() && waker.calls("context.(*cancelCtx).cancel") {
		w.canceled = true
	}
	// HTTP/1 wakes its caller once to say that the request is written.
	if !sends && !w.answered() && (waker == nil || !waker.runs("net/http.(*persistConn).writeLoop")) {
		w.answer = s
	}
}

func (w *tracedWait) answered() bool { return w.answer != nil }
