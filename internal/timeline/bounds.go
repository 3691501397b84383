package timeline

import (
	"slices"
	"time"
)

// RoundsBetween returns [Timeline.Rounds] between two bounds. If the same work is
// done twice, the fewest of one time should not exceed the most of the other. The
// bounds are equal for waits in a row, and for those that begin together. They differ
// for chains that run side by side, such as workers, where luck decides what follows what.
//
// The most is the longest row of waits of which none overlaps the next. The fewest
// supposes that whatever ran side by side shared its waits evenly, but for a long
// call that is like no other.
func (t Timeline) RoundsBetween() (fewest, rounds, most int) {
	if len(t.Waits) == 0 {
		return 0, 0, 0
	}
	parts := t.parts()
	low, high := make([]int, len(parts)), make([]int, len(parts)) // by parent
	for parent, waits := range slices.Backward(parts) {
		low[parent], high[parent] = 1, 1
		if len(waits) > 0 {
			low[parent] = fewestRounds(t.strands(waits, low[1:]))
			high[parent] = t.mostRounds(waits, high[1:])
		}
	}
	rounds = t.Rounds()
	return min(low[0], rounds), rounds, max(high[0], rounds)
}

// mostRounds returns the longest row among the parts of one parent, given the rounds of each wait.
func (t Timeline) mostRounds(waits, rounds []int) int {
	longest := 0 // of the rows that have ended
	rows := make([]int, len(waits))
	sweep(intervals(pick(t.Waits, waits)),
		func(k int) { rows[k] = longest + rounds[waits[k]] },
		func(k int) { longest = max(longest, rows[k]) })
	return longest
}

// A strand is all the waits of a goroutine other than the main one, or else a single wait.
type strand struct {
	interval
	like    Likeness // of its first wait
	rounds  int      // of its waits together
	deepest int      // the most rounds of any one of them
	main    bool     // it is the main goroutine's
}

// strands returns those of the parts of one parent, in order of start, given the rounds of each wait.
func (t Timeline) strands(waits, rounds []int) []strand {
	strands := make([]strand, 0, len(waits))
	byGoroutine := make(map[int]int)
	for _, i := range waits {
		w := &t.Waits[i]
		k, ok := byGoroutine[w.Goroutine]
		if !ok {
			k = len(strands)
			strands = append(strands, strand{interval: interval{w.Start, w.End}, like: likenessOf(w)})
		}
		s := &strands[k]
		switch w.Goroutine {
		case 0:
		case t.Main:
			s.main = true
		default:
			byGoroutine[w.Goroutine] = k
			// Quick calls that are started together may miss each other by chance.
			s.end = max(s.end, w.End, s.start+t.Slack)
		}
		s.rounds += rounds[i]
		s.deepest = max(s.deepest, rounds[i])
	}
	return strands
}

// fewestRounds adds up the rounds of stages that follow one another.
func fewestRounds(strands []strand) int {
	rounds := 0
	for _, stage := range stagesOf(strands) {
		beside := 0
		for _, inner := range stagesOf(besideLongCalls(stage)) {
			beside += stageRounds(inner)
		}
		// With other luck, one of those might have run beside the next stage.
		rounds += max(stageRounds(stage), beside-1)
	}
	return rounds
}

// besideLongCalls returns a stage without the calls that last for most of it and are like no
// other. Those are no workers, and would hide that the rest go one after another.
func besideLongCalls(stage []strand) []strand {
	if len(stage) == 1 {
		return nil
	}
	start, end := stage[0].start, stage[0].end
	like := make(map[Likeness]int)
	for _, s := range stage {
		end = max(end, s.end)
		like[s.like]++
	}
	return slices.DeleteFunc(slices.Clone(stage), func(s strand) bool {
		return s.rounds == s.deepest && like[s.like] == 1 && s.end-s.start > (end-start)/2
	})
}

// stagesOf divides strands into stages. One goes on while any strand does, and
// between like strands of which one overlaps another strand: that all the workers
// of a pool pause at once is chance.
func stagesOf(strands []strand) [][]strand {
	lastEnd := make(map[Likeness]time.Duration) // of such like strands
	var reached time.Duration
	for k, s := range strands {
		if s.start < reached || k+1 < len(strands) && strands[k+1].start < s.end {
			lastEnd[s.like] = 0
		}
		reached = max(reached, s.end)
	}
	for _, s := range strands {
		if end, ok := lastEnd[s.like]; ok {
			lastEnd[s.like] = max(end, s.end)
		}
	}

	var stages [][]strand
	first := 0
	reached = 0
	for k, s := range strands {
		reached = max(reached, s.end, lastEnd[s.like])
		if k+1 == len(strands) || strands[k+1].start >= reached {
			stages = append(stages, strands[first:k+1])
			first = k + 1
		}
	}
	return stages
}

// stageRounds shares the rounds of a stage among as many as ran at once. It rounds
// down, since the first of a fan-out may end before the last has begun.
func stageRounds(stage []strand) int {
	if len(stage) == 1 {
		return stage[0].rounds
	}
	var all, main, deepest int
	spans := make([]interval, len(stage))
	for k, s := range stage {
		spans[k] = s.interval
		all += s.rounds
		deepest = max(deepest, s.deepest)
		if s.main {
			main += s.rounds
		}
	}
	return max(all/peak(spans), main, deepest)
}
