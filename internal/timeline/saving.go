package timeline

import (
	"cmp"
	"container/heap"
	"slices"
	"time"
)

// maxReplays is how many series of a timeline get a replay of their own. A
// replay costs as much as the timeline is long, so thousands would be quadratic.
const maxReplays = 100

// A plan says what each wait of a timeline waited for, so that the timeline can
// be replayed with some of them shorter.
//
// A recording does not show that, so the plan supposes the worst: a wait needs
// all of its parent's parts that had ended when it began, and a parent needs
// all its parts. The pause after the last of them is computing, and stays. This
// is what puts a series in the shadow of a slower call.
//
// One exception is a heartbeat, which nothing needs. The other is a
// goroutine that goes on from its own previous wait, with no other ending in
// between, or just a fellow worker's. Unless it is the main one, which is where
// others are joined, it needs only that wait. So does the main one in the midst
// of a series.
type plan struct {
	Timeline
	parts [][]int // by parent
	ends  [][]end // by parent, of the parts that it waited for, in order
	needs []need  // by wait

	// optional, unless it is nil, marks the waits that are supposed to hold up
	// nothing. One that ends sooner still passes that on.
	optional []bool
}

// An end is when a wait ended. A replay reads these and no Wait, which is large.
type end struct {
	wait int
	at   time.Duration
}

// A need is what a wait could not begin without.
type need struct {
	ended int // the first so many of its parent's ends
	only  int // or, unless it is none, just this wait
}

func newPlan(t Timeline, parts [][]int, runs []run) *plan {
	p := &plan{Timeline: t, parts: parts, ends: make([][]end, len(parts)), needs: make([]need, len(t.Waits))}
	repeated := make([]*Wait, len(t.Waits)) // by wait, the one before it in its run
	for _, r := range runs {
		for k, i := range r.waits[1:] {
			repeated[i] = &t.Waits[r.waits[k]]
		}
	}
	heartbeats := t.heartbeats()
	for parent, waits := range parts {
		if len(waits) > 0 {
			p.addLevel(parent, repeated, heartbeats)
		}
	}
	return p
}

// A job is code at which a goroutine waits. Workers are fellows if they share one.
type job struct {
	goroutine int
	stack     string
}

func (p *plan) addLevel(parent int, repeated []*Wait, heartbeats []bool) {
	var (
		whole    = p.whole(parent)
		parts    = p.parts[parent]
		spans    = make([]interval, len(parts))
		previous = make(map[int]int) // by goroutine, the wait that it began last
		jobs     = make(map[job]bool)
		last     = new(Wait) // to end
	)
	isBranch := func(w *Wait) bool { return w.Goroutine != 0 && w.Goroutine != whole.Goroutine }
	for k, i := range parts {
		w := &p.Waits[i]
		spans[k] = interval{w.Start, w.End}
		if isBranch(w) {
			jobs[job{w.Goroutine, w.Stack}] = true
		}
	}
	sweep(spans, func(k int) {
		i := parts[k]
		w := &p.Waits[i]
		p.needs[i] = need{ended: len(p.ends[parent]), only: none}
		alone := isBranch(w)
		if before := repeated[i]; before != nil {
			alone = before.Goroutine == w.Goroutine // or else it waited for its turn
		}
		own, ok := previous[w.Goroutine]
		if ok && alone && p.Waits[own].End <= w.Start {
			if last.End <= p.Waits[own].End || jobs[job{w.Goroutine, last.Stack}] {
				p.needs[i].only = own
			}
		}
		if !heartbeats[i] {
			previous[w.Goroutine] = i
		}
	}, func(k int) {
		// As on the critical path, what another goroutine gave up on holds up nothing.
		w := &p.Waits[parts[k]]
		abandoned := w.Open || w.End > whole.End || w.Unfinished && w.Goroutine != whole.Goroutine
		if !abandoned && !heartbeats[parts[k]] {
			p.ends[parent] = append(p.ends[parent], end{parts[k], w.End})
			last = w
		}
	})
}

// savings returns the saving of each series, given as its runs.
//
// Past maxReplays, the series that promise least share one replay. None of them
// can save more than they do all together, nor more than it has on a longest path.
func (p *plan) savings(series [][]run) []time.Duration {
	savings := make([]time.Duration, len(series))
	order := indexes(len(series))
	if len(series) > maxReplays {
		savings = p.bounds(series)
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(savings[j], savings[i]) })
		rest := order[maxReplays:]
		all := p.replay(slices.Concat(pick(series, rest)...))
		for _, i := range rest {
			savings[i] = min(savings[i], all)
		}
		order = order[:maxReplays]
	}
	for _, i := range order {
		savings[i] = p.replay(series[i])
	}
	return savings
}

// replay returns how much sooner the work would end if the waits of each run overlapped.
func (p *plan) replay(runs []run) time.Duration {
	var (
		shorter = make([]time.Duration, len(p.parts)) // by parent; so wait i is at 1+i
		sooner  = make([]time.Duration, len(p.Waits)) // how much sooner a wait ends
		changed = make([]bool, len(p.parts))          // by parent
	)
	runs = slices.SortedFunc(slices.Values(runs), func(a, b run) int { return b.parent - a.parent })
	for parent := len(p.parts) - 1; parent >= 0; parent-- {
		for ; len(runs) > 0 && runs[0].parent == parent; runs = runs[1:] {
			p.shorten(runs[0], shorter)
			changed[parent] = true
		}
		if changed[parent] {
			shorter[parent] = p.replayLevel(parent, shorter, sooner)
			changed[p.whole(parent).Parent] = true
		}
	}
	return shorter[0]
}

// shorten leaves each wait of r only the time that it would add to the others.
// Whatever came between them stays where it is.
func (p *plan) shorten(r run, shorter []time.Duration) {
	took := p.durations(r.waits)
	for k, i := range r.waits {
		took[k] -= shorter[1+i]
	}
	for k, added := range overlap(took, r.lanes) {
		shorter[1+r.waits[k]] += took[k] - added
	}
}

// replayLevel returns how much shorter a parent gets from its shorter parts.
func (p *plan) replayLevel(parent int, shorter, sooner []time.Duration) time.Duration {
	var (
		ends               = p.ends[parent]
		next               int
		recorded, replayed time.Duration // the latest of ends[:next]
	)
	gainAfter := func(ended int) time.Duration {
		for ; next < ended; next++ {
			e := ends[next]
			if p.optional != nil && p.optional[e.wait] && sooner[e.wait] <= recorded-replayed {
				continue
			}
			recorded = e.at
			replayed = max(replayed, recorded-sooner[e.wait])
		}
		return recorded - replayed
	}
	for _, i := range p.parts[parent] {
		if n := p.needs[i]; n.only != none {
			sooner[i] = sooner[n.only] + shorter[1+i]
		} else {
			sooner[i] = gainAfter(n.ended) + shorter[1+i]
		}
	}
	return gainAfter(len(ends))
}

// bounds returns, for each series, what it would take off one longest path
// through the plan. Another path may then be longer, so it saves no more. If some
// waits are optional, any may be on such a path.
func (p *plan) bounds(series [][]run) []time.Duration {
	onPath := make([]bool, len(p.parts)) // by parent
	onPath[0] = true
	for parent, ends := range p.ends {
		if !onPath[parent] {
			continue
		}
		n := need{ended: len(ends), only: none}
		for n.only != none || n.ended > 0 {
			i := n.only
			if i == none {
				i = ends[n.ended-1].wait
			}
			onPath[1+i] = true
			n = p.needs[i]
		}
	}

	bounds := make([]time.Duration, len(series))
	for s, runs := range series {
		for _, r := range runs {
			took := p.durations(r.waits)
			for k, added := range overlap(took, r.lanes) {
				if onPath[1+r.waits[k]] || p.optional != nil {
					bounds[s] += took[k] - added
				}
			}
		}
	}
	return bounds
}

// Together returns how long waits of the given lengths would take, limit at a time, or all at once if limit is 0.
func Together(took []time.Duration, limit int) time.Duration {
	if limit == 0 {
		limit = len(took)
	}
	return sum(overlap(took, limit))
}

// overlap starts waits of the given lengths in order, each as soon as one of
// the lanes is free. It returns by how much each puts off the end of them all.
func overlap(took []time.Duration, lanes int) []time.Duration {
	var (
		added = make([]time.Duration, len(took))
		free  = make(timeHeap, min(lanes, len(took)))
		last  time.Duration // end
	)
	for k, d := range took {
		free[0] += d
		added[k] = max(free[0]-last, 0)
		last += added[k]
		heap.Fix(&free, 0)
	}
	return added
}

// A timeHeap has the earliest time on top.
type timeHeap []time.Duration

func (h timeHeap) Len() int           { return len(h) }
func (h timeHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h timeHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *timeHeap) Push(d any)        { *h = append(*h, d.(time.Duration)) }

func (h *timeHeap) Pop() any {
	last := len(*h) - 1
	d := (*h)[last]
	*h = (*h)[:last]
	return d
}
