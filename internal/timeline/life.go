package timeline

import (
	"maps"
	"slices"
	"time"
)

// A life sums up the waits of one goroutine.
type life struct {
	interval               // from the start of the first to the end of them all
	waited   time.Duration // in them
	count    int
	last     int // the index of the one that began last
}

// lives returns the life of each goroutine that is known.
func (t Timeline) lives() map[int]life {
	lives := make(map[int]life)
	for i := range t.Waits {
		w := &t.Waits[i]
		if w.Goroutine == 0 {
			continue
		}
		l, ok := lives[w.Goroutine]
		if !ok {
			l.start = w.Start
		}
		l.end = max(l.end, w.End)
		l.waited += w.End - w.Start
		l.count++
		l.last = i
		lives[w.Goroutine] = l
	}
	return lives
}

// background returns the indexes of the waits that nothing is taken to need,
// such as those of a heartbeat. They would stop sooner if the work did.
//
// Such a wait ends during a wait of the critical path. Its goroutine has made
// several, does not end on that path, and either was cut short or is mostly
// idle, as between the ticks of a clock.
func (t Timeline) background(lives map[int]life) map[int]bool {
	ticking := maps.Clone(lives)
	maps.DeleteFunc(ticking, func(goroutine int, l life) bool {
		isIdle := l.waited < (l.end-l.start)/2
		return goroutine == t.Main || l.count < minSeries || !isIdle && !t.Waits[l.last].Unfinished
	})
	if len(ticking) == 0 {
		return nil
	}
	path := t.CriticalPath()
	isCritical := func(i int) bool {
		_, found := slices.BinarySearch(path, i)
		return found
	}

	background := make(map[int]bool)
	var reached time.Duration // by the waits of the path that have begun
	sweep(intervals(t.Waits), func(i int) {
		if isCritical(i) {
			reached = max(reached, t.Waits[i].End)
		}
	}, func(i int) {
		w := &t.Waits[i]
		if l, ok := ticking[w.Goroutine]; ok && w.End <= reached && !isCritical(i) && !isCritical(l.last) {
			background[i] = true
		}
	})
	return background
}
