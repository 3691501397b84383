package findreport

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/find"
	"github.com/waitbench/waitbench/internal/timeline"
)

// A Measurement is what a trace shows of a finding, in all the runs of its code.
type Measurement struct {
	Runs  int
	Calls int // for a loop, its passes
	// Time is how long the calls waited, and Together how long they would if they overlapped.
	Time, Together time.Duration
}

// Saving returns the time that the remedy would save.
func (m Measurement) Saving() time.Duration { return m.Time - m.Together }

// A hit says that a wait is made in a finding's code.
type hit struct {
	entry   int
	call    int    // the index of its call, or noCall
	callers string // the frames outside the finding's
}

// noCall is for a wait in a loop that is none of the finding's, as for the next row.
const noCall = -1

// A run is one execution of a finding's code.
type run struct {
	hit     // of its latest call
	waits   []callWait
	through int // the number of its latest wait, among those of its goroutine
}

type callWait struct {
	call  int
	stack string
	took  time.Duration
}

// measure fills in the measurements of the entries.
func (r *Report) measure() {
	type runKey struct{ goroutine, entry int }
	known := make(map[string][]hit)
	for _, request := range r.Trace.Requests {
		runs := make(map[runKey]*run)
		counts := make(map[int]int) // of the waits of each goroutine
		for _, w := range request.Waits {
			counts[w.Goroutine]++
			hits, ok := known[w.Paths]
			if !ok {
				hits = r.hits(w.Paths)
				known[w.Paths] = hits
			}
			for _, h := range hits {
				key, n := runKey{w.Goroutine, h.entry}, counts[w.Goroutine]
				if current := runs[key]; current == nil || !current.goesOn(r.Entries[h.entry].Kind, h, n) {
					r.finish(current)
					runs[key] = &run{}
				}
				runs[key].add(h, w, n)
			}
		}
		for _, last := range runs {
			r.finish(last)
		}
	}
}

// hits returns the findings whose code is on a stack. Of a recursion, the innermost frame counts.
func (r *Report) hits(paths string) []hit {
	var hits []hit
	for rest := paths; rest != ""; {
		var frame string
		frame, rest, _ = strings.Cut(rest, " < ")
		colon := strings.LastIndexByte(frame, ':')
		if colon < 0 {
			continue
		}
		line, _ := strconv.Atoi(frame[colon+1:]) // 0 is in no finding
		for i, e := range r.Entries {
			// The program may have been built in another folder, or with -trimpath.
			if e.Kind == find.Dropped || !strings.HasSuffix("/"+frame[:colon], "/"+e.InModule) {
				continue
			}
			call := slices.IndexFunc(e.Calls, func(c find.Call) bool { return c.Line <= line && line <= c.EndLine })
			inCode := call != noCall || e.Position.Line <= line && line <= e.EndLine
			if inCode && !slices.ContainsFunc(hits, func(h hit) bool { return h.entry == i }) {
				hits = append(hits, hit{i, call, rest})
			}
		}
	}
	return hits
}

// goesOn reports whether h, the nth wait of its goroutine, belongs to r.
func (r *run) goesOn(kind find.Kind, h hit, n int) bool {
	isNext := n == r.through+1
	if kind == find.Loop {
		return h.callers == r.callers && isNext
	}
	return h.callers == r.callers && (h.call > r.call || h.call == r.call && isNext)
}

func (r *run) add(h hit, w timeline.Wait, n int) {
	r.hit, r.through = h, n
	if h.call != noCall {
		r.waits = append(r.waits, callWait{h.call, w.Paths, w.End - w.Start})
	}
}

// parts returns the time of each pass of a loop, or of each call of a sequence. Either may wait several times.
func (r *run) parts(kind find.Kind) []time.Duration {
	var took []time.Duration
	opening := r.firstRepeated()
	for i, w := range r.waits {
		switch {
		case i == 0,
			kind == find.Sequence && w.call != r.waits[i-1].call,
			kind == find.Loop && w.call < r.waits[i-1].call,
			kind == find.Loop && i > opening && w.stack == r.waits[opening].stack:
			took = append(took, 0)
		}
		took[len(took)-1] += w.took
	}
	return took
}

// firstRepeated returns the index of the first wait that comes again. When it does, a loop has gone round.
func (r *run) firstRepeated() int {
	counts := make(map[string]int)
	for _, w := range r.waits {
		counts[w.stack]++
	}
	return max(slices.IndexFunc(r.waits, func(w callWait) bool { return counts[w.stack] > 1 }), 0)
}

// finish adds a run, which may be nil, to the measurement of its finding. With one call, nothing was in a row.
func (r *Report) finish(run *run) {
	if run == nil {
		return
	}
	e := &r.Entries[run.entry]
	took := run.parts(e.Kind)
	if len(took) < 2 {
		return
	}
	e.Measured.Runs++
	e.Measured.Calls += len(took)
	e.Measured.Time += timeline.Together(took, 1)
	e.Measured.Together += timeline.Together(took, r.lanes(&e.Finding))
}
