package timeline

import (
	"slices"
	"sync"
	"time"
)

// A Recorder collects waits. It is safe for concurrent use.
type Recorder struct {
	// Slack is that of the clock, as in a [Timeline]. Set it before the first wait.
	Slack time.Duration

	start time.Time

	mu      sync.Mutex
	waits   []Wait
	latest  map[int]int           // by goroutine, the index of its last wait
	resumed map[int]time.Duration // by index, when the wait was resumed
}

// NewRecorder returns a Recorder whose offsets count from now.
func NewRecorder() *Recorder {
	return &Recorder{start: time.Now(), latest: make(map[int]int), resumed: make(map[int]time.Duration)}
}

// Begin starts a wait and returns the function that ends it.
// Calls of end after the first do nothing.
func (r *Recorder) Begin(label string) (end func()) {
	return r.Open(Wait{Label: label}).End
}

// Open is like Begin, for a wait of which more is known or that may be
// canceled. The Recorder fills in the times of w.
func (r *Recorder) Open(w Wait) Span {
	r.mu.Lock()
	defer r.mu.Unlock()
	w.Start, w.Open = time.Since(r.start), true
	index := len(r.waits)
	if index == cap(r.waits) {
		r.waits = slices.Grow(r.waits, index) // append alone would copy each wait five times
	}
	r.waits = append(r.waits, w)
	if w.Goroutine != 0 {
		r.latest[w.Goroutine] = index
	}
	return Span{r, index}
}

// Len returns the number of waits begun so far.
func (r *Recorder) Len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.waits)
}

// Waits returns the waits so far, in the order in which they were opened.
// Those that are still open end now, and are marked unfinished.
func (r *Recorder) Waits() []Wait {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Since(r.start)
	waits := slices.Clone(r.waits)
	for i, since := range r.resumed {
		waits[i].Open = now-since > r.Slack && !r.movedOn(i)
	}
	for i := range waits {
		if w := &waits[i]; w.Open {
			w.End, w.Unfinished = now, true
		}
	}
	return waits
}

// movedOn reports whether the goroutine of a wait has begun another since.
func (r *Recorder) movedOn(index int) bool {
	latest, ok := r.latest[r.waits[index].Goroutine]
	return ok && latest != index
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

// Backdate moves the start of the wait back to start.
func (s Span) Backdate(start time.Time) {
	if s.r == nil {
		return
	}
	s.r.mu.Lock()
	defer s.r.mu.Unlock()
	w := &s.r.waits[s.index]
	w.Start = min(w.Start, start.Sub(s.r.start))
}

// Overran notes that a timer of the wait fired late by d.
func (s Span) Overran(d time.Duration) {
	if s.r == nil {
		return
	}
	s.r.mu.Lock()
	defer s.r.mu.Unlock()
	if w := &s.r.waits[s.index]; w.Open {
		w.Late += d
	}
}

// Resume notes that more is wanted of a wait that has ended, such as the next
// piece of a reply. The next End or Cancel then makes the wait longer.
//
// It does not if the piece was there already, or if the wait's goroutine has
// begun another: waits that were made in a row stay in a row.
func (s Span) Resume() {
	if s.r == nil {
		return
	}
	s.r.mu.Lock()
	defer s.r.mu.Unlock()
	if w := &s.r.waits[s.index]; !w.Open && !w.Unfinished {
		s.r.resumed[s.index] = time.Since(s.r.start)
	}
}

// Extend ends the wait now, as finished, even if it has ended before. It is for
// a reply that a background reader takes in pieces. Such a reader also reads
// when nothing is expected, so it cannot announce a piece with [Span.Resume].
func (s Span) Extend() {
	if s.r == nil {
		return
	}
	s.r.mu.Lock()
	defer s.r.mu.Unlock()
	w := &s.r.waits[s.index]
	w.End, w.Open, w.Unfinished = time.Since(s.r.start), false, false
}

func (s Span) close(canceled bool) {
	r := s.r
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	w, now := &r.waits[s.index], time.Since(r.start)
	if w.Open {
		w.End, w.Open, w.Unfinished = now, false, canceled
		if w.End == w.Start && r.movedOn(s.index) {
			// It overlapped the goroutine's next wait, which its times cannot
			// show. Left on the goroutine, the two would count as in a row.
			w.Goroutine = 0
		}
		return
	}

	since, resumed := r.resumed[s.index]
	delete(r.resumed, s.index)
	if !resumed || r.movedOn(s.index) {
		return
	}
	switch {
	case now-since > r.Slack:
		w.End, w.Unfinished = now, canceled
	case since-w.End <= r.Slack: // a large reply is many quick reads, which add up
		w.End = now
	}
}
