package recording

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A requestScope is what a request is in the program.
type requestScope int

const (
	goroutineScope requestScope = iota
	handlerScope
	taskScope
)

// A tracedRequest is a task, a call of a handler, or a goroutine with those that it starts.
type tracedRequest struct {
	scope      requestScope
	task       trace.Task
	main       *tracedGoroutine
	start, end trace.Time
	fromStart  bool // the trace has its beginning
	ended      bool // at end, if it is a task or a handler
	brief      bool // it is one turn of its goroutine, and ends with its last wait
	hasTask    bool // one of its goroutines has worked for a task

	handedOver trace.Time // when main started the goroutine that finished this task for it, if one did

	named   *tracedStack // the stack that it takes its kind from
	routers int          // behind and in that stack
	waits   []*tracedWait
}

// nameAfter offers a stack to take the kind from. The more routers and
// middleware a stack has passed, the nearer it is to a handler's own function.
// Of those that have passed as many, as in gin, the handler comes last.
func (r *tracedRequest) nameAfter(s *tracedStack, routers int) {
	if r.named == nil || r.scope == handlerScope && s.routers > 0 && routers >= r.routers {
		r.named, r.routers = s, routers
	}
}

// endsTurnOf notes that g, which worked for r, goes on to other requests. r may be nil.
func (r *tracedRequest) endsTurnOf(g *tracedGoroutine) {
	if r != nil && r.main == g {
		r.brief = true
	}
}

// A tracedTimeline is a finished request.
type tracedTimeline struct {
	Request
	whole bool // it began and ended within the trace
}

// finish appends the requests of the trace to timelines, in order of start.
func (t *tracker) finish(timelines []tracedTimeline) []tracedTimeline {
	names := newTraceNames(&t.stacks.sourceLayout)
	requests := t.requests(names)
	timelines = slices.Grow(timelines, len(requests))
	for i, r := range requests {
		timelines = append(timelines, r.timeline(names, t.now))
		r.waits, requests[i] = nil, nil // a long trace need not be in memory in both forms
	}
	return timelines
}

// requests hands the tracker's waits over to their requests, and returns those.
func (t *tracker) requests(names traceNames) []*tracedRequest {
	t.closeOpenWaits()
	slices.SortStableFunc(t.waits, func(a, b *tracedWait) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.goroutine.id, b.goroutine.id))
	})
	waits := slices.DeleteFunc(t.waits, func(w *tracedWait) bool {
		return w.service == sleepService && !names.of(w).own // the runtime or a library keeps house
	})
	separateHandedOver(waits)
	waits = separateTicks(waits)
	separateLeftovers(waits)

	requests := t.allTasks
	for _, w := range waits {
		if w.request.scope != taskScope && len(w.request.waits) == 0 {
			requests = append(requests, w.request)
		}
		w.request.waits = append(w.request.waits, w)
	}
	for _, r := range t.handlerCalls {
		if len(r.waits) == 0 && r.countsWithoutWaits() {
			requests = append(requests, r)
		}
	}
	slices.SortStableFunc(requests, func(a, b *tracedRequest) int { return cmp.Compare(a.start, b.start) })
	t.waits, t.handlerCalls = nil, nil
	return requests
}

func (t *tracker) closeOpenWaits() {
	for _, g := range t.goroutines {
		if g.blocked == nil {
			continue
		}
		w := g.blockedFor
		if w == nil && g.blocked.isIn("time.Sleep") {
			w = t.sleep(g, g.blocked)
		}
		if w != nil {
			w.end, w.open = t.now, true
		}
	}
}

// separateHandedOver takes from each task the waits that its first goroutine made after handing it over.
func separateHandedOver(waits []*tracedWait) {
	for _, w := range waits {
		if r := w.request; r.handedOver != 0 && w.goroutine == r.main && w.start > r.handedOver {
			w.request = w.ownRequest
		}
	}
}

// isTick reports whether w only lets time pass until a goroutine's next turn.
// A trace does not tell a ticker from a timer. But a ticker's loop does not end
// by itself: it is still there when the trace ends, or is told to stop.
func (w *tracedWait) isTick() bool {
	g, s := w.goroutine, w.stack
	switch {
	case w.service != sleepService:
		return false
	case w.request.scope != goroutineScope && w.request.main == g: // it holds up a task or a handler
		return false
	case s.isIn("runtime.chanrecv2"): // a range over the channel
		return true
	case s != g.pausedAt:
		return false
	case s.runsWhatIsTraced():
		return g.blocked == s && s.isIn("runtime.selectgo")
	}
	return g.alive && !g.isFinishing(w.request) || g.woken || g.sleptUntilEndOf(w.request)
}

// isFinishing reports whether g has said that it is done with r, and the trace
// ended before it could: it is not blocked, and r has gone on from a join since g last slept.
func (g *tracedGoroutine) isFinishing(r *tracedRequest) bool {
	return g.blocked == nil && r.main != g && r.main.joinedAt >= g.lastSleep.end
}

// sleptUntilEndOf reports whether g slept again and again for as long as r went on.
// Nothing wakes a time.Sleep, so such a loop learns only afterwards that it is to stop.
func (g *tracedGoroutine) sleptUntilEndOf(r *tracedRequest) bool {
	return r.ended && g.sleeps > 2 && g.lastSleep.start <= r.end && r.end < g.lastSleep.end
}

// separateTicks removes the ticks from waits. What a goroutine does after each is
// a request of its own: calls that are made once a second do not wait in a row.
func separateTicks(waits []*tracedWait) []*tracedWait {
	type turn struct {
		start   trace.Time
		tick    *tracedStack
		request *tracedRequest
	}
	turns := make(map[*tracedGoroutine]*turn)
	kept := waits[:0]
	for _, w := range waits {
		if w.isTick() {
			w.request.endsTurnOf(w.goroutine)
			turns[w.goroutine] = &turn{start: w.end, tick: w.stack}
			continue
		}
		kept = append(kept, w)
		if w.request.scope != goroutineScope && !w.isLeftover() {
			continue
		}
		for _, g := range []*tracedGoroutine{w.goroutine, w.goroutine.branch, w.request.main} {
			t := turns[g]
			if t == nil {
				continue
			}
			if t.request == nil {
				t.request = &tracedRequest{main: g, start: t.start, fromStart: true, named: t.tick, brief: true}
			}
			w.request = t.request
			break
		}
	}
	return kept
}

// isLeftover reports whether w began after its task or handler had ended.
func (w *tracedWait) isLeftover() bool { return w.request.ended && w.start > w.request.end }

// separateLeftovers gives a request of its own to each goroutine that went on
// working, with those that it started, after its task or handler had ended.
func separateLeftovers(waits []*tracedWait) {
	type branch struct {
		request   *tracedRequest
		goroutine *tracedGoroutine
	}
	own := make(map[branch]*tracedRequest)
	for _, w := range waits {
		g := w.goroutine.branch
		if g != nil && w.isLeftover() && own[branch{w.request, g}] == nil {
			own[branch{w.request, g}] = &tracedRequest{main: g, start: g.idleUntil, fromStart: true, named: w.stack}
		}
	}
	for _, w := range waits {
		if r := own[branch{w.request, w.goroutine.branch}]; r != nil {
			w.request = r
		}
	}
}

func (r *tracedRequest) timeline(names traceNames, traceEnd trace.Time) tracedTimeline {
	end, ended := r.finalEnd(traceEnd)
	t := timeline.Timeline{
		Waits:   make([]timeline.Wait, 0, len(r.waits)),
		Elapsed: end.Sub(r.start),
		Main:    int(r.main.id),
		Slack:   timeline.RealSlack,
	}
	for _, w := range r.waits {
		name := names.of(w)
		open := w.open || w.end > end
		t.Waits = append(t.Waits, timeline.Wait{
			Label:      name.label,
			Start:      min(w.start, end).Sub(r.start),
			End:        min(w.end, end).Sub(r.start),
			Site:       name.Site,
			Stack:      name.Stack,
			Paths:      name.Paths,
			Goroutine:  int(w.goroutine.id),
			Starter:    int(w.goroutine.starter),
			Query:      w.stack.queries,
			Open:       open,
			Unfinished: open || w.canceled,
		})
	}
	return tracedTimeline{Request{Kind: names.kindOf(r), Timeline: t}, r.fromStart && ended}
}

// finalEnd returns where r ends in the trace, and whether that is its true end.
func (r *tracedRequest) finalEnd(traceEnd trace.Time) (end trace.Time, ended bool) {
	if r.ended {
		return r.end, true
	}
	if r.scope != goroutineScope {
		return traceEnd, false
	}
	for _, w := range r.waits {
		end = max(end, w.end)
	}
	if r.brief {
		return end, end < traceEnd
	}
	return max(end, r.main.lastActive), !r.main.alive
}

// withoutFragments leaves out the requests that a trace has only a part of, as
// they would pass for quick ones. It keeps one that is longer than all the whole
// ones of its kind: that may be what a flight recorder was read for.
func withoutFragments(requests []tracedTimeline) Recording {
	longest := make(map[string]time.Duration)
	for _, r := range requests {
		if r.whole {
			longest[r.Kind] = max(longest[r.Kind], r.Elapsed)
		}
	}
	rec := Recording{Requests: make([]Request, 0, len(requests))}
	for _, r := range requests {
		if r.whole || r.Elapsed > longest[r.Kind] {
			rec.Requests = append(rec.Requests, r.Request)
		}
	}
	if n := len(requests) - len(rec.Requests); n > 0 {
		rec.Notes = []string{fmt.Sprintf("requests left out for being under way as the trace began or ended: %d", n)}
	}
	return rec
}
