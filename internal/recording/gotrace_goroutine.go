package recording

import (
	"slices"

	"golang.org/x/exp/trace"
)

// A tracker follows the goroutines of one trace, event by event.
type tracker struct {
	stacks       stackTable
	goroutines   map[trace.GoID]*tracedGoroutine // those that are alive
	tasks        map[trace.TaskID]*tracedRequest // those that are open; a subtask has its parent's request
	allTasks     []*tracedRequest
	handlerCalls []*tracedRequest
	waits        []*tracedWait
	now          trace.Time
	started      bool // it has seen a goroutine

	pgxRepliedAt trace.Time // when a background reader of pgx last ended, which it does once it has a reply
}

func newTracker() *tracker {
	return &tracker{
		stacks:     stackTable{recent: make(map[stackUse]*tracedStack), all: make(map[string]*tracedStack)},
		goroutines: make(map[trace.GoID]*tracedGoroutine),
		tasks:      make(map[trace.TaskID]*tracedRequest),
	}
}

// A tracedGoroutine is what is known of a goroutine.
type tracedGoroutine struct {
	id        trace.GoID
	starter   trace.GoID       // if it works for that goroutine's request
	startedAt *tracedStack     // the nearest go statement behind it with a line of the user's
	routers   int              // frames that route a request, behind it
	branch    *tracedGoroutine // it or its ancestor that was started by the request's own goroutine

	request *tracedRequest   // nil until it needs one
	tasks   []*tracedRequest // that it has begun or has a region of; the last open one goes before request
	call    *tracedWait      // its latest

	idleUntil  trace.Time // when it first ran, or was last seen between a server's calls
	seenIdle   bool       // what it has done since idleUntil is all in the trace
	lastActive trace.Time

	serves      bool // it runs a server's loop
	hasCall     bool // that loop has read a request, or it was started for one, and no handler has been seen since
	helps       bool // it descends from a client's own goroutine
	accepted    bool // the next goroutine that it starts is for a new connection
	alive       bool
	readsForPgx bool

	hasSide bool // it is known whether it asks or answers on bare sockets
	asks    bool

	blocked      *tracedStack // where it is blocked or in a system call, if it is
	blockedSince trace.Time
	blockedFor   *tracedWait

	sleeps    int
	lastSleep *tracedWait
	joinedAt  trace.Time // when another goroutine last woke it, outside any call

	pausedAt *tracedStack // where it last slept or received, outside any call
	woken    bool         // from that pause, by another goroutine
	calledAt trace.Time   // when that one worked for another request, unless g has gone on since
}

func (t *tracker) goroutine(id trace.GoID) *tracedGoroutine {
	g := t.goroutines[id]
	if g == nil {
		g = &tracedGoroutine{id: id, alive: true}
		t.goroutines[id], t.started = g, true
	}
	return g
}

func (t *tracker) follow(e *traceEvent) {
	t.now = e.Time()
	switch e.Kind() {
	case trace.EventSync:
		clear(t.stacks.recent)
	case trace.EventStateTransition:
		change := e.StateTransition()
		if change.Resource.Kind == trace.ResourceGoroutine {
			t.transition(&e.Event, &change)
		}
	case trace.EventTaskBegin:
		t.beginTask(t.annotator(e), e.task)
	case trace.EventLog:
		t.annotator(e)
	case trace.EventTaskEnd:
		t.endTask(t.goroutine(e.Goroutine()), e.task.ID)
	case trace.EventRegionBegin:
		if g, r := t.annotator(e), t.tasks[e.task.ID]; r != nil {
			g.enter(r)
		}
	case trace.EventRegionEnd:
		if r := t.tasks[e.task.ID]; r != nil {
			t.goroutine(e.Goroutine()).leave(r)
		}
	}
}

// annotator returns the goroutine of a task, a region or a log. That may be all the sign that a handler gives.
func (t *tracker) annotator(e *traceEvent) *tracedGoroutine {
	g := t.goroutine(e.Goroutine())
	t.seeHandler(g, t.stacks.lookUp(e.Stack(), anyAction))
	return g
}

func (t *tracker) transition(e *trace.Event, change *trace.StateTransition) {
	from, to := change.Goroutine()
	if from == to { // each part of a trace begins by repeating the states
		return
	}
	g := t.goroutine(change.Resource.Goroutine())
	if g.idleUntil == 0 && to != trace.GoWaiting {
		g.idleUntil = t.now
	}
	switch {
	case from == trace.GoUndetermined && to == trace.GoWaiting: // it was blocked before the trace began
		t.stacks.lookUp(change.Stack, blocks) // this may be the only sight of main.main
	case from == trace.GoNotExist:
		g.seenIdle = true
		if e.Goroutine() > 0 && e.Goroutine() != g.id {
			t.start(g, t.goroutine(e.Goroutine()), t.stacks.lookUp(e.Stack(), startsGoroutine))
		}
	case to == trace.GoNotExist:
		t.exit(g)
	case change.Reason == "preempted": // wherever it was, for the collector to scan its stack
	case from == trace.GoRunning && to == trace.GoWaiting:
		t.block(g, t.stacks.lookUp(e.Stack(), blocks))
	case from == trace.GoRunning && to == trace.GoSyscall:
		t.block(g, t.stacks.lookUp(e.Stack(), callsSystem))
	case from == trace.GoWaiting && e.Goroutine() > 0:
		waker, s := t.goroutine(e.Goroutine()), t.stacks.lookUp(e.Stack(), wakesGoroutine)
		t.actAtOnce(waker, s)
		if g.mayGetJobFrom(waker) {
			g.calledAt = t.now
		}
		t.resume(g, s)
	case from == trace.GoWaiting || from == trace.GoSyscall:
		t.resume(g, nil)
	}
}

// act notes that g does s, and returns the wait that this is a step of, if any.
func (t *tracker) act(g *tracedGoroutine, s *tracedStack) *tracedWait {
	g.lastActive = t.now
	g.accepted = g.accepted || s.accepts
	g.readsForPgx = g.readsForPgx || s.readsForPgx
	if g.calledAt != 0 && s.goesOnFrom(g.pausedAt) {
		g.beginJob()
	}
	g.calledAt = 0
	if s.betweenCalls {
		t.inServerLoop(g, s)
		return nil
	}
	if !t.seeHandler(g, s) && g.helps {
		return nil
	}
	g.takeSide(s)
	return t.waitFor(g, s)
}

func (t *tracker) actAtOnce(g *tracedGoroutine, s *tracedStack) {
	if w := t.act(g, s); w != nil {
		w.took(s, t.now, t.now, nil)
	}
}

func (t *tracker) block(g *tracedGoroutine, s *tracedStack) {
	g.blocked, g.blockedSince, g.blockedFor = s, t.now, t.act(g, s)
	if g.blockedFor == nil && s.pauses() {
		g.pausedAt, g.woken = s, false
	}
}

// resume ends a block or a system call. If another goroutine ends it, waker is its stack.
func (t *tracker) resume(g *tracedGoroutine, waker *tracedStack) {
	s := g.blocked
	g.blocked = nil
	if s != nil && g.blockedFor == nil && waker != nil && (s.pauses() || s.isIn("sync.(*WaitGroup).")) {
		g.joinedAt = t.now
	}
	switch {
	case s == nil: // it began before the trace
	case s.betweenCalls:
		g.idleUntil = t.now
	case g.blockedFor != nil:
		g.blockedFor.took(s, g.blockedSince, t.now, waker)
	case s.pauses() && waker != nil && !s.isIn("time.Sleep"):
		g.woken = true
	case s.pauses(): // only a timer sends on a channel from no goroutine
		t.sleep(g, s)
	}
}

// sleep records that g has been asleep at s until now.
func (t *tracker) sleep(g *tracedGoroutine, s *tracedStack) *tracedWait {
	if g.helps || s.helps || s.betweenCalls {
		return nil
	}
	w := t.beginWait(g, sleepService, s, g.blockedSince)
	w.end = t.now
	t.count(w)
	g.sleeps++
	g.lastSleep = w
	return w
}

// start notes that parent starts g at s.
func (t *tracker) start(g, parent *tracedGoroutine, s *tracedStack) {
	if s.collects {
		return
	}
	t.actAtOnce(parent, s)
	accepted := parent.accepted
	parent.accepted = false
	g.hasCall = s.startsHandler
	g.hasSide = accepted || parent.hasSide && !parent.asks // what a server starts is a server too
	// The goroutine of a connection, a call of a handler, a test or a benchmark stands alone.
	if accepted || s.betweenCalls || s.isIn("testing.") {
		return
	}
	if s.helps || s.step != noStep || parent.helps && !s.inHandler {
		g.helps = true
		return
	}

	g.request, g.starter = parent.requestAt(s), parent.id
	g.routers = parent.routers + s.routers
	g.startedAt, g.branch = parent.startedAt, parent.branch
	if s.toUser > 0 {
		g.startedAt = s
	}
	if parent == g.request.main || g.request != parent.request {
		g.branch = g
	}
}

func (t *tracker) exit(g *tracedGoroutine) {
	if g.hasCall && !g.serves {
		t.beginHandler(g) // the call that it was started for left no stack
	}
	t.endHandler(g)
	if g.readsForPgx {
		t.pgxRepliedAt = t.now
	}
	g.alive, g.lastActive, g.call, g.blockedFor = false, t.now, nil, nil
	delete(t.goroutines, g.id)
}

// requestAt returns the request that g works for as it does s.
func (g *tracedGoroutine) requestAt(s *tracedStack) *tracedRequest {
	g.dropEndedTasks()
	if len(g.tasks) > 0 {
		return g.tasks[len(g.tasks)-1]
	}
	return g.ownRequest(s)
}

// ownRequest is like requestAt, but ignores the tasks that g has entered.
func (g *tracedGoroutine) ownRequest(s *tracedStack) *tracedRequest {
	if g.request == nil {
		g.request = &tracedRequest{scope: goroutineScope, main: g, start: g.idleUntil, fromStart: g.seenIdle}
	}
	g.request.nameAfter(s, g.routers+s.routers)
	return g.request
}

// mayGetJobFrom reports whether g may be an idle worker, to which waker hands a job.
// Each job is then a request: jobs that come one by one do not wait in a row.
func (g *tracedGoroutine) mayGetJobFrom(waker *tracedGoroutine) bool {
	switch s, r := g.blocked, g.request; {
	case s == nil || s != g.pausedAt || s.isIn("time.Sleep") || s.runsWhatIsTraced():
		return false
	case r == nil:
		return true
	default:
		return r != waker.request && (r.scope == goroutineScope || r.ended)
	}
}

func (g *tracedGoroutine) beginJob() {
	g.request.endsTurnOf(g)
	g.request = &tracedRequest{main: g, start: g.calledAt, fromStart: true, brief: true}
	g.routers, g.startedAt, g.branch = 0, nil, nil
}

func (t *tracker) beginTask(g *tracedGoroutine, task trace.Task) {
	r := t.tasks[task.Parent]
	if r == nil || r.ended {
		r = &tracedRequest{scope: taskScope, task: task, main: g, start: t.now, fromStart: true}
		t.allTasks = append(t.allTasks, r)
	}
	t.tasks[task.ID] = r
	g.enter(r)
}

func (t *tracker) endTask(g *tracedGoroutine, id trace.TaskID) {
	if r := t.tasks[id]; r != nil && r.task.ID == id {
		r.end, r.ended = t.now, true
		// A goroutine that has not waited may only have watched for the task's end.
		if g.request == r && g.branch != nil && g.call != nil {
			r.handedOver = g.branch.idleUntil
		}
	}
	delete(t.tasks, id)
}

func (g *tracedGoroutine) enter(task *tracedRequest) {
	if g.request != nil {
		g.request.hasTask = true
	}
	g.dropEndedTasks()
	g.tasks = append(g.tasks, task)
}

func (g *tracedGoroutine) leave(task *tracedRequest) {
	for i, r := range slices.Backward(g.tasks) {
		if r == task {
			g.tasks = slices.Delete(g.tasks, i, i+1)
			return
		}
	}
}

func (g *tracedGoroutine) dropEndedTasks() {
	for len(g.tasks) > 0 && g.tasks[len(g.tasks)-1].ended {
		g.tasks = g.tasks[:len(g.tasks)-1]
	}
}
