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
	maxSuspects  = 4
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

	start    time.Duration // of the current turn
	suspects []any         // the first few functions to run in it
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
	if l.monitor == nil {
		l.monitor = &Monitor{start: l.now()}
		if t := l.tasks.running; t != nil {
			l.monitor.blame(t.coroutine.body.function())
		}
	}
	return l.monitor
}

func (m *Monitor) fired(lag time.Duration) {
	m.Timers++
	m.TotalLag += lag
	m.MaxLag = max(m.MaxLag, lag)
}

func (m *Monitor) begin(now time.Duration, r reaction) {
	m.start = now
	switch r := r.(type) {
	case callback:
		m.blame(r)
	case *Timer:
		m.blame(r.f)
	case promise:
		if handler, ok := r.base().slot.(interface{ function() any }); ok {
			m.blame(handler.function())
		}
	}
}

func (m *Monitor) blame(f any) {
	if len(m.suspects) < maxSuspects {
		m.suspects = append(m.suspects, f)
	}
}

func (m *Monitor) end(now time.Duration, phase string) {
	if d := now - m.start; d > longTurn {
		if len(m.LongTurns) == maxLongTurns {
			m.LongTurns = m.LongTurns[1:]
		}
		m.LongTurns = append(m.LongTurns, Turn{phase, m.start, d, describe(m.suspects)})
	}
	clear(m.suspects)
	m.suspects = m.suspects[:0]
}

// describe names the first of fs that is the user's.
func describe(fs []any) string {
	for _, f := range fs {
		if fn := runtime.FuncForPC(reflect.ValueOf(f).Pointer()); fn != nil {
			if file, line := fn.FileLine(fn.Entry()); !isOwn(fn.Name(), file) {
				return fmt.Sprintf("%s %s:%d", fn.Name(), file, line)
			}
		}
	}
	return ""
}

// isOwn reports whether a function is this package's. It needs both clues: an
// inlined closure is named after its caller, and a method value has no file.
func isOwn(name, file string) bool {
	_, here, _, _ := runtime.Caller(0)
	return strings.HasPrefix(name, reflect.TypeFor[Loop]().PkgPath()+".") ||
		path.Dir(file) == path.Dir(here) && !strings.HasSuffix(file, "_test.go")
}
