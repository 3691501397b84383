package timeline

import "time"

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
