package waittest

import (
	"errors"
	"io"
	"runtime"

	exptrace "golang.org/x/exp/trace"
)

// findRealWait reads a trace, and returns an error for the first real I/O of the
// run, or for the first real wait that something outside made on its behalf.
func findRealWait(data io.Reader) error {
	events, err := exptrace.NewReader(data)
	if err != nil {
		return traceError(err)
	}
	run := tracedRun{goroutines: make(map[exptrace.GoID]*tracedGoroutine)}
	for {
		event, err := events.ReadEvent()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return traceError(err)
		}
		if err := run.follow(event); err != nil {
			return err
		}
	}
}

// A tracedGoroutine is what a trace has shown of a goroutine so far.
type tracedGoroutine struct {
	inRun   bool        // it marked the start of the run, or descends from the one that did
	starter *tracedCall // the go statement behind it, if inRun
	parked  parking     // the last time
	syscall parking     // the last that it entered
	timer   callTimer   // of those
	real    realWait    // the last that it made or was woken after, unless inRun
}

// A parking is where, when and why a goroutine blocked. All are zero if it did so before the trace.
type parking struct {
	stack  exptrace.Stack
	since  exptrace.Time
	idle   int // the tracedRun's, at that time
	reason string
}

// A realWait is real I/O or a real timer, outside the run.
type realWait struct {
	did string
	at  exptrace.Time
}

// A tracedRun is what a trace has shown so far.
type tracedRun struct {
	goroutines map[exptrace.GoID]*tracedGoroutine
	hasDB      bool // the run has called [Env.DB]
	idle       int  // how often the process was found asleep
}

func (r *tracedRun) get(id exptrace.GoID) *tracedGoroutine {
	if r.goroutines[id] == nil {
		r.goroutines[id] = new(tracedGoroutine)
	}
	return r.goroutines[id]
}

// exempts reports whether call may do real I/O.
func (r *tracedRun) exempts(call tracedCall) bool { return r.hasDB && call.behindDB() }

// idledSince reports whether the process has slept since a goroutine blocked.
func (r *tracedRun) idledSince(p parking) bool { return r.idle-p.idle >= idleLooks }

// follow takes the next event, and returns an error if it voids the run.
func (r *tracedRun) follow(event exptrace.Event) error {
	g := r.get(event.Goroutine())
	did, stack := r.realWaitIn(event, g)
	call := tracedCall{stack, g.starter}
	switch {
	case did == "":
	case !g.inRun:
		g.real = realWait{did, event.Time()}
	case !r.exempts(call):
		return realIOError(did, goroutine{frames: call.lineage()})
	}

	id, from, to := transition(event)
	switch {
	case logs(event, runStarts):
		g.inRun = true
	case logs(event, databaseOpened):
		r.hasDB = true
	case logs(event, processIdle):
		r.idle++
	case from == exptrace.GoNotExist && g.inRun:
		r.goroutines[id] = &tracedGoroutine{inRun: true, starter: new(call)}
	case from == exptrace.GoNotExist:
		r.goroutines[id] = &tracedGoroutine{real: g.real}
	case from == exptrace.GoRunning && to == exptrace.GoWaiting:
		g.parked = parking{event.Stack(), event.Time(), r.idle, event.StateTransition().Reason}
	case from == exptrace.GoRunning && to == exptrace.GoSyscall:
		g.syscall = parking{stack: event.Stack(), since: event.Time(), idle: r.idle}
	case from == exptrace.GoWaiting && to == exptrace.GoRunnable:
		return r.wake(r.get(id), g.real)
	}
	return nil
}

// realWaitIn says what real wait an event of g shows, if any, and where.
func (r *tracedRun) realWaitIn(event exptrace.Event, g *tracedGoroutine) (did string, stack exptrace.Stack) {
	if event.Goroutine() == exptrace.NoGoroutine {
		return "waited on a real timer or pipe", event.Stack() // the scheduler wakes goroutines for those
	}
	if _, from, _ := transition(event); from != exptrace.GoSyscall {
		return realCall(event), event.Stack()
	}
	frames := func() []runtime.Frame { return tracedFrames(g.syscall.stack) }
	if g.timer.waited(event.Time().Sub(g.syscall.since), r.idledSince(g.syscall), frames) {
		return blocked, g.syscall.stack
	}
	return "", exptrace.NoStack
}

// wake notes that g is woken by a goroutine whose last real wait was w.
// If that came while g was blocked, g has waited for it too.
func (r *tracedRun) wake(g *tracedGoroutine, w realWait) error {
	if w.did == "" || w.at < g.parked.since || !r.awaitsWork(g) {
		return nil
	}
	if !g.inRun {
		g.real = w
		return nil
	}
	call := tracedCall{g.parked.stack, g.starter}
	if r.exempts(call) {
		return nil
	}
	return outsideError(w.did, goroutine{frames: call.lineage()})
}

// awaitsWork reports whether g is blocked until something is done for it. A mutex
// or the garbage collector holds it up beside strangers, such as parallel tests.
func (r *tracedRun) awaitsWork(g *tracedGoroutine) bool {
	switch g.parked.reason {
	case "", "chan send", "chan receive", "select", "sleep", "sync.(*Cond).Wait":
		return true
	case "sync":
		return goroutine{frames: tracedFrames(g.parked.stack)}.calls("sync.(*WaitGroup).Wait")
	case "network":
		// The run may log to a pipe, as long as whoever reads it keeps up.
		return !g.inRun || r.idledSince(g.parked)
	}
	return false
}

func logs(event exptrace.Event, category string) bool {
	return event.Kind() == exptrace.EventLog && event.Log().Category == category
}

// transition returns the change of a goroutine's state that event is, if any.
func transition(event exptrace.Event) (id exptrace.GoID, from, to exptrace.GoState) {
	if event.Kind() != exptrace.EventStateTransition {
		return id, from, to
	}
	change := event.StateTransition()
	if change.Resource.Kind != exptrace.ResourceGoroutine {
		return id, from, to
	}
	from, to = change.Goroutine()
	return change.Resource.Goroutine(), from, to
}

// A tracedCall is a stack of one of the run's goroutines.
type tracedCall struct {
	stack   exptrace.Stack
	starter *tracedCall // the go statement behind the goroutine
}

func tracedFrames(stack exptrace.Stack) []runtime.Frame {
	var frames []runtime.Frame
	for f := range stack.Frames() {
		frames = append(frames, runtime.Frame{Function: f.Func, File: f.File, Line: int(f.Line)})
	}
	return frames
}

// lineage returns the frames of c, then those of the go statements that led to
// it, as far as the user's code. Clients dial and write on goroutines of their own.
func (c *tracedCall) lineage() []runtime.Frame {
	var g goroutine
	for ; c != nil && !g.runsUserCode(); c = c.starter {
		g.frames = append(g.frames, tracedFrames(c.stack)...)
	}
	return g.frames
}

func (c *tracedCall) behindDB() bool {
	for ; c != nil; c = c.starter {
		if behindDB(tracedFrames(c.stack)) {
			return true
		}
	}
	return false
}
