package timeline

import "time"

// families follow the waits of siblings: goroutines that have the same Starter.
// After a pause the times do not show what a wait follows, and kinship has to.
type families struct {
	byStarter map[int]family
	// abreast holds the goroutines that have had a wait in flight beside another
	// of their family. Those are chains of their own, and do not take turns.
	abreast map[int]bool
}

type family struct {
	inFlight int
	newest   int // the goroutine that began a wait last
	highest  int // of the rounds that have ended
	recent   int // the highest of those that ended after the starter's last wait

	starterEnd time.Duration // of that wait
}

func newFamilies() families {
	return families{byStarter: make(map[int]family), abreast: make(map[int]bool)}
}

func (fs families) start(w *Wait) {
	if w.Starter == 0 || w.End == w.Start {
		return
	}
	f := fs.byStarter[w.Starter]
	if f.inFlight > 0 {
		// Any other that is in flight was marked when the next one began.
		fs.abreast[w.Goroutine], fs.abreast[f.newest] = true, true
	}
	f.inFlight++
	f.newest = w.Goroutine
	fs.byStarter[w.Starter] = f
}

func (fs families) end(w *Wait, round int) {
	if children, ok := fs.byStarter[w.Goroutine]; ok && !w.Open {
		children.recent, children.starterEnd = 0, w.End
		fs.byStarter[w.Goroutine] = children
	}
	if w.Starter == 0 || w.End == w.Start {
		return
	}
	f := fs.byStarter[w.Starter]
	f.inFlight--
	f.highest = max(f.highest, round)
	if w.End > f.starterEnd {
		f.recent = max(f.recent, round)
	}
	fs.byStarter[w.Starter] = f
}
