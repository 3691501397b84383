package timeline

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

const ms = time.Millisecond

func sortByStart(waits []Wait) {
	slices.SortStableFunc(waits, func(a, b Wait) int { return cmp.Compare(a.Start, b.Start) })
}

// randomTimeline has many ties, and waits of every kind.
func randomTimeline(random *rand.Rand) Timeline {
	t := Timeline{Main: 1, Waits: make([]Wait, 1+random.IntN(14))}
	for i := range t.Waits {
		start := time.Duration(random.IntN(15))
		t.Waits[i] = Wait{
			Start:      start,
			End:        start + time.Duration(random.IntN(6)),
			Goroutine:  random.IntN(5),
			Unfinished: random.IntN(6) == 0,
			Stack:      fmt.Sprint(random.IntN(2)),
		}
		t.Waits[i].Starter = t.Waits[i].Goroutine / 2
		t.Elapsed = max(t.Elapsed, t.Waits[i].End+time.Duration(random.IntN(2)))
	}
	for i := range t.Waits {
		if w := &t.Waits[i]; random.IntN(10) == 0 {
			w.End, w.Unfinished, w.Open = t.Elapsed, true, true
		}
	}
	sortByStart(t.Waits)
	return t
}

func naiveRounds(waits []Wait) int {
	round := make([]int, len(waits))
	for i, w := range waits {
		var last time.Duration
		for _, v := range waits {
			if v.Start < v.End && v.End <= w.Start {
				last = max(last, v.End)
			}
		}
		isOwn := func(v Wait) bool {
			return v.Goroutine != 0 && v.Goroutine == w.Goroutine && v.End <= w.Start && !v.Open
		}
		wentOn := slices.ContainsFunc(waits[:i], func(v Wait) bool { return isOwn(v) && v.End == w.Start })
		isNew := last < w.Start && !slices.ContainsFunc(waits[:i], isOwn)
		isKin := func(v Wait) bool {
			isStarters, isSiblings := v.Goroutine == w.Starter && !v.Open, v.Starter == w.Starter && v.Start < v.End
			return w.Starter != 0 && v.End <= w.Start && (isStarters || isSiblings)
		}
		endedLast := func(v Wait) bool { return v.Start < v.End && v.End == last }
		isStranger := func(v Wait) bool { return endedLast(v) && v.Starter != w.Starter }
		isApart := last < w.Start && !isNew && !wentOn && wasAbreast(waits[:i], w.Goroutine) &&
			!slices.ContainsFunc(waits, isStranger)
		round[i] = 1
		for j, v := range waits[:i] {
			isChilds := v.Starter == w.Goroutine && v.Start < v.End && v.End <= w.Start
			byTime := isApart && isChilds || !isApart && endedLast(v)
			outlasts := func(u Wait) bool { return isOwn(u) && u.End >= v.End }
			isRecent := last < w.Start && w.Goroutine != 0 && isChilds && !slices.ContainsFunc(waits[:i], outlasts)
			if byTime || isOwn(v) && (!wentOn || v.End == w.Start) || isNew && isKin(v) || isRecent {
				round[i] = max(round[i], round[j]+1)
			}
		}
	}
	return slices.Max(round)
}

// wasAbreast reports whether a wait of the goroutine overlaps another of its family.
func wasAbreast(waits []Wait, goroutine int) bool {
	for i, w := range waits {
		for j, v := range waits {
			overlap := i != j && max(v.Start, w.Start) < min(v.End, w.End)
			if overlap && w.Goroutine == goroutine && w.Starter != 0 && v.Starter == w.Starter {
				return true
			}
		}
	}
	return false
}

func naivePeak(waits []Wait) int {
	peak := 1
	for _, w := range waits {
		inFlight := 0
		for _, v := range waits {
			if v.Start <= w.Start && w.Start < v.End {
				inFlight++
			}
		}
		peak = max(peak, inFlight)
	}
	return peak
}

// naivePath returns the path to a step that the goroutine begins at now, and
// the time that it waits.
func naivePath(t Timeline, now time.Duration, goroutine, starter int) (path []int, waited time.Duration) {
	pick := func(keep func(Wait) bool) (path []int, waited time.Duration) {
		var end time.Duration
		for i, w := range t.Waits {
			if w.Open || w.Start == w.End || w.End > now || w.End < end || !keep(w) {
				continue
			}
			before, d := naivePath(t, w.Start, w.Goroutine, w.Starter)
			d += w.End - w.Start
			if w.End > end || d > waited {
				path, waited, end = slices.Concat(before, []int{i}), d, w.End
			}
		}
		return path, waited
	}
	last := func(path []int) Wait { return t.Waits[path[len(path)-1]] }
	justFinished := func(w Wait) bool { return w.End == now && !w.Unfinished }

	own, ownWaited := pick(func(w Wait) bool { return goroutine != 0 && w.Goroutine == goroutine })
	if own == nil {
		own, ownWaited = pick(func(w Wait) bool { return starter != 0 && w.Goroutine == starter })
	}
	best, bestWaited := pick(justFinished)
	if own != nil && justFinished(last(own)) && (ownWaited != bestWaited || last(own).Stack != last(best).Stack) {
		return own, ownWaited
	}
	child, childWaited := pick(func(w Wait) bool { return goroutine != 0 && w.Starter == goroutine && justFinished(w) })
	alike := own != nil && best != nil && ownWaited == bestWaited && last(own).End == now &&
		last(own).Stack == last(best).Stack
	if child != nil && childWaited == bestWaited && !alike {
		return child, childWaited
	}
	if best != nil {
		return best, bestWaited
	}
	if own != nil {
		return own, ownWaited
	}
	return pick(func(w Wait) bool { return w.Goroutine == t.Main })
}

func TestShapeMatchesItsDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		tl := randomTimeline(random)
		if got, want := tl.Rounds(), naiveRounds(tl.Waits); got != want {
			t.Fatalf("%+v: %d rounds, want %d", tl, got, want)
		}
		if got, want := Peak(tl.Waits), naivePeak(tl.Waits); got != want {
			t.Fatalf("%+v: peak %d, want %d", tl, got, want)
		}
		want, _ := naivePath(tl, tl.Elapsed, tl.Main, 0)
		if got := tl.CriticalPath(); !slices.Equal(got, want) {
			t.Fatalf("%+v: critical path %v, want %v", tl, got, want)
		}
	}
}

func TestRoundsAreNeverFewerThanAGoroutineMadeInARow(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		var waits []Wait
		most := 0
		for goroutine := range 4 {
			var now time.Duration
			n := random.IntN(8)
			most = max(most, n)
			for range n {
				start := now + time.Duration(random.IntN(10))*ms
				now = start + time.Duration(random.IntN(20))*ms
				waits = append(waits, Wait{Start: start, End: now, Goroutine: 1 + goroutine})
			}
		}
		sortByStart(waits)
		for _, slack := range []time.Duration{0, RealSlack} {
			if got := (Timeline{Waits: waits, Slack: slack}).Rounds(); got < most {
				t.Fatalf("%+v with slack %v: %d rounds, want at least %d", waits, slack, got, most)
			}
		}
	}
}

// stages plays out fan-outs, one after another, in which each goroutine makes
// some waits in a row. Latencies are multiples of unit. Timers are late, and
// goroutines slow to wake, by less than the given limits.
func stages(seed uint64, unit, lateTimer, slowWake time.Duration) Timeline {
	random := rand.New(rand.NewPCG(seed, 3))
	noise := rand.New(rand.NewPCG(seed, 4))
	below := func(limit time.Duration) time.Duration { return time.Duration(noise.Float64() * float64(limit)) }
	t := Timeline{Main: 1}
	goroutine := t.Main
	for range 1 + random.IntN(4) {
		fork := t.Elapsed
		for range 1 + random.IntN(5) {
			goroutine++
			now := fork
			for range 1 + random.IntN(4) {
				start, late := now+below(slowWake), below(lateTimer)
				now = start + 20*ms + time.Duration(random.IntN(8))*unit + late
				t.Waits = append(t.Waits, Wait{Start: start, End: now, Late: late, Goroutine: goroutine})
			}
			t.Elapsed = max(t.Elapsed, now)
		}
	}
	t.Elapsed += below(slowWake)
	sortByStart(t.Waits)
	return t
}

func TestLateTimersDoNotChangeTheRounds(t *testing.T) {
	for seed := range uint64(2000) {
		exact, late := stages(seed, 5*ms, 0, 0), stages(seed, 5*ms, 15*ms, ms)
		late.Slack = RealSlack
		if got, want := late.Rounds(), exact.Rounds(); got != want {
			t.Fatalf("%+v: %d rounds, want %d", late, got, want)
		}
	}
}

func TestFanOutThatIsSlowToStart(t *testing.T) {
	var waits []Wait
	for i, latency := range []time.Duration{25 * ms, 30 * ms} {
		start := time.Duration(4+2*i) * ms
		for range 5 {
			waits = append(waits, Wait{Start: start, End: start + latency, Goroutine: 1 + i})
			start += latency
		}
	}
	sortByStart(waits)
	if got := (Timeline{Waits: waits, Slack: RealSlack}).Rounds(); got != 5 {
		t.Errorf("got %d rounds, want 5", got)
	}
}

func TestSlightLatenessDoesNotChangeTheShape(t *testing.T) {
	for seed := range uint64(2000) {
		exact, late := stages(seed, 10*ms, 0, 0), stages(seed, 10*ms, ms/2, ms/4)
		late.Slack = RealSlack
		for i := range late.Waits {
			late.Waits[i].Late = 0 // unknown, as when the timer is the user's
		}
		if got, want := late.Rounds(), exact.Rounds(); got != want {
			t.Fatalf("%+v: %d rounds, want %d", late, got, want)
		}
		var waited time.Duration
		for _, i := range late.CriticalPath() {
			waited += (late.Waits[i].End - late.Waits[i].Start).Round(10 * ms)
		}
		if waited != exact.Elapsed {
			t.Fatalf("%+v: the critical path waits %v, want %v", late, waited, exact.Elapsed)
		}
	}
}

func BenchmarkShape(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		random := rand.New(rand.NewPCG(5, 5))
		t := Timeline{Slack: RealSlack, Elapsed: time.Duration(n)*time.Microsecond + 50*ms}
		for i := range n {
			start := time.Duration(i) * time.Microsecond
			end := start + time.Duration(random.Int64N(int64(50*ms)))
			t.Waits = append(t.Waits, Wait{Label: "item", Start: start, End: end, Goroutine: random.IntN(n / 10)})
		}
		b.Run(fmt.Sprint("waits=", n), func(b *testing.B) {
			for b.Loop() {
				t.Rounds()
				draw(t)
			}
		})
	}
}
