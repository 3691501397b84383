package timeline

import (
	"container/heap"
	"slices"
	"time"
)

// CriticalPath returns the indexes of the waits that decide the elapsed time,
// from first to last.
//
// It goes back from the end: to the finished wait that ended as the step began,
// and otherwise to the same goroutine's previous wait. Before a goroutine's
// first wait comes the previous wait of its starter, or else of the main one. Of
// several that ended as the step began, it takes the same goroutine's, or else
// the one with the most waiting behind it. Of those that are alike, it takes one
// of a goroutine that the step's own started, or else the first. Waits that took
// no time or are still open decide nothing.
//
// On a real clock a goroutine may compute for a while after it has joined
// others. So a step also follows a far longer path that ended shortly before it.
//
// A wait on the path is followed by the path through its own parts.
func (t Timeline) CriticalPath() []int {
	var path []int
	parts := t.parts()
	for parents := []int{0}; len(parents) > 0; parents = parents[1:] {
		waits := parts[parents[0]]
		if len(waits) == 0 {
			continue
		}
		for _, i := range pick(waits, t.level(parents[0], waits).flatPath()) {
			path = append(path, i)
			parents = append(parents, 1+i)
		}
	}
	slices.Sort(path)
	return path
}

// OwnTimes divides the elapsed time among the waits of path, which is the
// [Timeline.CriticalPath]. Each gets what its parts on the path leave of it, and
// the rest is the work's own.
func (t Timeline) OwnTimes(path []int) (waits []time.Duration, rest time.Duration) {
	own := make([]time.Duration, 1+len(t.Waits)) // by parent
	own[0] = t.Elapsed
	for _, i := range path {
		w := &t.Waits[i]
		own[1+i] += w.End - w.Start
		own[w.Parent] -= w.End - w.Start
	}
	return pick(own[1:], path), own[0]
}

// flatPath returns the critical path of one level, from last to first.
func (t Timeline) flatPath() []int {
	f := pathFinder{
		Timeline: t, previous: make(map[int]step), started: make(map[int]step), longest: step{index: none},
	}
	follows := make([]int, len(t.Waits))
	behind := make([]time.Duration, len(t.Waits))
	sweep(intervals(t.Waits), func(i int) {
		s := f.before(t.Waits[i].Start, t.Waits[i].Goroutine, t.Waits[i].Starter)
		follows[i], behind[i] = s.index, s.waited
	}, func(i int) {
		if w := &t.Waits[i]; w.End > w.Start && w.End <= t.Elapsed && !w.Open {
			f.add(step{i, behind[i] + w.End - w.Start})
		}
	})

	var path []int
	for i := f.before(t.Elapsed, t.Main, 0).index; i != none; i = follows[i] {
		path = append(path, i)
	}
	return path
}

// A step is a wait that has ended, and that another may follow.
type step struct {
	index  int
	waited time.Duration // in it, and in the path that leads to it
}

// A pathFinder is told of the ends of waits in order of time, and says what a
// step that begins next would follow.
type pathFinder struct {
	Timeline
	previous map[int]step // by goroutine, the wait that ended last
	started  map[int]step // by starter, the wait that finished last
	finished stepHeap
	longest  step // of the finished, the one with the most waiting
}

func (f *pathFinder) add(s step) {
	w := &f.Waits[s.index]
	if !w.Unfinished {
		heap.Push(&f.finished, s)
		if s.waited > f.longest.waited {
			f.longest = s
		}
		f.keepLast(f.started, w.Starter, s)
	}
	f.keepLast(f.previous, w.Goroutine, s)
}

// keepLast puts s in steps, unless one ended with it and has no less waiting.
func (f *pathFinder) keepLast(steps map[int]step, goroutine int, s step) {
	old, ok := steps[goroutine]
	if goroutine != 0 && (!ok || f.Waits[s.index].End > f.Waits[old.index].End || s.waited > old.waited) {
		steps[goroutine] = s
	}
}

// before returns what a step that the goroutine begins now follows.
func (f *pathFinder) before(now time.Duration, goroutine, starter int) step {
	for len(f.finished) > 0 && !f.justEnded(f.finished[0], now) {
		heap.Pop(&f.finished)
	}
	own, hasOwn := f.previous[goroutine]
	if !hasOwn {
		own, hasOwn = f.previous[starter]
	}
	if hasOwn && len(f.finished) > 0 && f.alike(own, f.finished[0]) {
		return f.finished[0] // which worker of a pool gets which job is luck
	}
	switch {
	case hasOwn && !f.Waits[own.index].Unfinished && now-f.Waits[own.index].End <= f.Slack/2:
		return own
	case len(f.finished) > 0:
		child, ok := f.started[goroutine]
		if ok && f.justEnded(child, now) && f.finished[0].waited-child.waited <= f.Slack {
			return child
		}
		return f.finished[0]
	}
	previous := step{index: none}
	if hasOwn {
		previous = own
	} else if main, ok := f.previous[f.Main]; ok {
		previous = main
	}
	if f.joinedLongest(previous, now) {
		return f.longest
	}
	return previous
}

// joinedLongest reports whether, on a real clock, the longest path ended after
// previous, and so much more waiting is behind it that the pause since is slight.
func (f *pathFinder) joinedLongest(previous step, now time.Duration) bool {
	if f.Slack == 0 || f.longest.index == none {
		return false
	}
	end := f.Waits[f.longest.index].End
	if previous.index != none && end <= f.Waits[previous.index].End {
		return false
	}
	return now-end <= (f.longest.waited-previous.waited)/4
}

// alike reports whether two steps come from the same code, and are equal in time.
func (f *pathFinder) alike(a, b step) bool {
	v, w := &f.Waits[a.index], &f.Waits[b.index]
	return a.waited == b.waited && v.End == w.End && v.Stack == w.Stack
}

// justEnded reports whether s ended as a step began at now. On a real clock
// that is a matter of degree. The longer the wait, the longer the delay that it
// is allowed, so that a ticker's quick call seldom qualifies by chance.
func (f *pathFinder) justEnded(s step, now time.Duration) bool {
	w := &f.Waits[s.index]
	allowed := min(max((w.End-w.Start)/4, f.Slack/4), 2*f.Slack)
	return now-w.End <= allowed
}

// A stepHeap has on top the step with the most waiting, and of those the first.
type stepHeap []step

func (h stepHeap) Len() int      { return len(h) }
func (h stepHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *stepHeap) Push(s any)   { *h = append(*h, s.(step)) }

func (h stepHeap) Less(i, j int) bool {
	if h[i].waited != h[j].waited {
		return h[i].waited > h[j].waited
	}
	return h[i].index < h[j].index
}

func (h *stepHeap) Pop() any {
	last := len(*h) - 1
	s := (*h)[last]
	*h = (*h)[:last]
	return s
}
