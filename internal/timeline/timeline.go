// Package timeline records labelled waits and describes their shape: how many
// follow one another, how many are in flight at once, and a text waterfall.
//
// It reads the time from package time, so it works on the real clock and,
// unchanged, on the virtual clock of a testing/synctest bubble.
package timeline

import (
	"slices"
	"sync"
	"time"
)

// A Wait is a span of time spent waiting for one thing.
type Wait struct {
	// Label says what was waited for.
	Label string
	// Start and End are offsets from the start of the recording.
	Start, End time.Duration
	// Site is the code that started the wait, if known: "file.go:12",
	// followed by its callers.
	Site string
	// Unfinished reports that the wait was canceled at End, or was still open
	// when the recording was read at End.
	Unfinished bool
}

// A Recorder collects waits. It is safe for concurrent use.
type Recorder struct {
	start time.Time

	mu    sync.Mutex
	waits []Wait
}

// open is the End of a wait that has not ended.
const open = -1

// NewRecorder returns a Recorder whose offsets count from now.
func NewRecorder() *Recorder {
	return &Recorder{start: time.Now()}
}

// Begin starts a wait and returns the function that ends it.
// Calls of end after the first do nothing.
func (r *Recorder) Begin(label string) (end func()) {
	return r.Open(label, "").End
}

// Open is like Begin, for a wait that has a site or may be canceled.
func (r *Recorder) Open(label, site string) Span {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Reading the clock under the lock keeps the waits in order of start.
	r.waits = append(r.waits, Wait{Label: label, Site: site, Start: time.Since(r.start), End: open})
	return Span{r, len(r.waits) - 1}
}

// Len returns the number of waits begun so far.
func (r *Recorder) Len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.waits)
}

// Waits returns the waits so far, in order of start.
// Those that are still open end now, and are marked unfinished.
func (r *Recorder) Waits() []Wait {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Since(r.start)
	waits := slices.Clone(r.waits)
	for i := range waits {
		if w := &waits[i]; w.End == open {
			w.End, w.Unfinished = now, true
		}
	}
	return waits
}

// A Span is an open wait. The first call of End or Cancel closes it.
// The zero Span records nothing.
type Span struct {
	r     *Recorder
	index int
}

// End closes the wait.
func (s Span) End() { s.close(false) }

// Cancel closes the wait and marks it unfinished.
func (s Span) Cancel() { s.close(true) }

func (s Span) close(unfinished bool) {
	if s.r == nil {
		return
	}
	s.r.mu.Lock()
	defer s.r.mu.Unlock()
	if w := &s.r.waits[s.index]; w.End == open {
		w.End, w.Unfinished = time.Since(s.r.start), unfinished
	}
}
