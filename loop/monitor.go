package loop

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"
	"time"
)

const (
	longTurn     = 50 * time.Millisecond
	maxLongTurns = 1000
	maxFuncs     = 4 // enough to get past this package's own, to the user's
)

const (
	phaseMain   = "main"
	phaseTimers = "timers"
	phasePoll   = "poll"
	phaseCheck  = "check"
)

// A Monitor records what held the loop up. It may be read on the loop, or after
// the run.
type Monitor struct {
	Timers    int           // how many fired
	MaxLag    time.Duration // the longest that a due timer waited
	TotalLag  time.Duration // of all the timers
	LongTurns []Turn        // the latest 1000 that took over 50 ms
}

// A monitor fills in a Monitor.
type monitor struct {
	Monitor
	start time.Duration // of the current turn
	funcs []any         // the first few functions to run in it
}

// A Turn is one callback, with the ticks and microtasks that follow it.
type Turn struct {
	Phase    string        // "main", "timers", "poll" or "check"
	Start    time.Duration // since the run began
	Duration time.Duration
	Func     string // name, file and line of the callback or first task, if known
}

// Monitor starts monitoring the loop, if it has not already, and returns the
// record. From then on each turn reads the clock.
func (l *Loop) Monitor() *Monitor {
	l.checkThreadUnlessEnded()
	if l.monitor == nil {
		l.monitor = &monitor{start: l.now()}
		if t := l.tasks.running; t != nil {
			l.monitor.noteFunc(t.coroutine.body.function())
		}
	}
	return &l.monitor.Monitor
}

func (m *monitor) fired(lag time.Duration) {
	m.Timers++
	m.TotalLag += lag
	m.MaxLag = max(m.MaxLag, lag)
}

// begin starts a turn that runs r.
func (m *monitor) begin(now time.Duration, r reaction) {
	m.start = now
	switch r := r.(type) {
	case callback:
		m.noteFunc(r)
	case *Timer:
		m.noteFunc(r.f)
	case promise: // a Delay or a worker, whose turn is spent in its handler
		if handler, ok := r.base().slot.(interface{ function() any }); ok {
			m.noteFunc(handler.function())
		}
	}
}

// noteFunc notes that f runs in this turn. Finding its name is slow, and is left
// until the turn proves long.
func (m *monitor) noteFunc(f any) {
	if len(m.funcs) < maxFuncs {
		m.funcs = append(m.funcs, f)
	}
}

func (m *monitor) end(now time.Duration, phase string) {
	if d := now - m.start; d > longTurn {
		if len(m.LongTurns) == maxLongTurns {
			m.LongTurns = m.LongTurns[1:]
		}
		turn := Turn{Phase: phase, Start: m.start, Duration: d, Func: describe(m.funcs)}
		m.LongTurns = append(m.LongTurns, turn)
	}
	clear(m.funcs)
	m.funcs = m.funcs[:0]
}

// describe names the first of fs that is the user's.
func describe(fs []any) string {
	for _, f := range fs {
		fn := runtime.FuncForPC(reflect.ValueOf(f).Pointer())
		if fn == nil {
			continue
		}
		file, line := fn.FileLine(fn.Entry())
		if !isOwn(fn.Name(), file) {
			return fmt.Sprintf("%s %s:%d", fn.Name(), file, line)
		}
	}
	return ""
}

// isOwn reports whether a function is this package's. It needs both clues: an
// inlined closure is named after its caller, and a method value has no file.
func isOwn(name, file string) bool {
	if strings.HasPrefix(name, reflect.TypeFor[Loop]().PkgPath()+".") {
		return true
	}
	_, here, _, _ := runtime.Caller(0)
	return path.Dir(file) == path.Dir(here) && !strings.HasSuffix(file, "_test.go")
}
