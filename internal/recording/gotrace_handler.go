package recording

import (
	"slices"

	"github.com/waitbench/waitbench/internal/callsite"
)

// UnknownHandler is the kind of the calls that a trace shows only by what the
// server did before and after them. They may be of any number of handlers.
const UnknownHandler = "(a handler that left no stack)"

// inServerLoop notes that g does s, which is a server's own work between the calls of handlers.
func (t *tracker) inServerLoop(g *tracedGoroutine, s *tracedStack) {
	if s.endsCall && g.hasCall {
		t.beginHandler(g) // one that made no call of the system, and never blocked
	}
	t.endHandler(g)
	g.hasCall = g.hasCall || s.takesCall
	g.tasks = nil // one may outlive its handler, but the next call is no part of it
	g.serves, g.idleUntil, g.seenIdle = true, t.now, true
}

// seeHandler reports whether g is in a handler as it does s. Any stack will do to
// count the call, and most to name it, whether or not the handler ever waits.
func (t *tracker) seeHandler(g *tracedGoroutine, s *tracedStack) bool {
	isDeep := g.serves && !s.betweenCalls && len(s.frames) > 0 // such a stack lacks its outer frames
	if !s.inHandler && !isDeep {
		return false
	}
	t.beginHandler(g)
	if s.namesHandler {
		g.request.nameAfter(s, s.routers)
	}
	return true
}

// showsHandler reports whether s has more than a server's own work on a call.
func (s *tracedStack) showsHandler() bool {
	i := slices.IndexFunc(s.frames, isRouter)
	if i < 0 {
		return s.toUser > 0
	}
	// The code that is generated for gRPC reads the request before it calls the handler.
	return i == 0 || callsite.Package(s.frames[i-1].Function) != "google.golang.org/grpc"
}

func (t *tracker) beginHandler(g *tracedGoroutine) {
	if !g.handles() {
		g.request = &tracedRequest{scope: handlerScope, main: g, start: g.idleUntil, fromStart: g.seenIdle}
		g.hasCall, g.helps, g.routers, g.startedAt, g.branch = false, false, 0, nil, nil
		t.handlerCalls = append(t.handlerCalls, g.request)
	}
}

func (t *tracker) endHandler(g *tracedGoroutine) {
	if g.handles() {
		g.request.end, g.request.ended = t.now, true
		g.request, g.call, g.asks = nil, nil, false
	}
}

// handles reports whether g is in a call of a handler.
func (g *tracedGoroutine) handles() bool {
	return g.request != nil && g.request.scope == handlerScope && g.request.main == g
}

// countsWithoutWaits reports whether a call of a handler is a request although it
// has no waits. It is not if a task stands for it, nor if the trace has next to nothing of it.
func (r *tracedRequest) countsWithoutWaits() bool {
	return !r.hasTask && (r.named != nil || r.fromStart && r.ended)
}
