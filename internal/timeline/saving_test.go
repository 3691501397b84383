package timeline

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// A program is a call, or steps that go one after another or side by side.
// Unlike a recording, it knows what depends on what.
type program struct {
	label      string
	took       time.Duration // a call's time, or the pause after the steps
	repeats    []time.Duration
	steps      []program
	sideBySide bool
}

// randomProgram has loops with a few different labels.
func randomProgram(random *rand.Rand, depth int, names *int) program {
	*names++
	p := program{label: fmt.Sprint("call", *names), took: time.Duration(1 + random.IntN(30))}
	switch {
	case depth > 0 && random.IntN(4) > 0:
		p.sideBySide = random.IntN(2) == 0
		for range 1 + random.IntN(4) {
			p.steps = append(p.steps, randomProgram(random, depth-1, names))
		}
	case random.IntN(3) > 0:
		p.label = fmt.Sprint("loop", *names)
		for range minSeries + random.IntN(4) {
			p.repeats = append(p.repeats, time.Duration(1+random.IntN(20)))
		}
	}
	return p
}

// run plays p from start. The loops of the item with the given label use limit workers.
func (p program) run(start time.Duration, item string, limit int) (s span, end time.Duration, rounds int) {
	var parts []span
	end = start
	for _, step := range p.steps {
		from, before := end, rounds
		if p.sideBySide {
			from, before = start, 0
		}
		part, stepEnd, stepRounds := step.run(from, item, limit)
		parts, end, rounds = append(parts, part), max(end, stepEnd), max(rounds, before+stepRounds)
	}
	free := []time.Duration{start}
	if item == p.item() {
		free = slices.Repeat(free, cmp.Or(limit, len(p.repeats)+1))
	}
	for _, took := range p.repeats {
		parts = append(parts, call(p.item(), free[0], free[0]+took))
		free[0] += took
		end, rounds = max(end, free[0]), rounds+1
		slices.Sort(free)
	}
	end += p.took
	return call(p.label, start, end, parts...), end, max(rounds, 1)
}

// item is the label of the calls in p's loop. Several loops have the same.
func (p program) item() string { return "item" + p.label[len(p.label)-1:] }

func TestSavingIsWhatTheChangedProgramSaves(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	found, shadowed := 0, 0
	for range 1000 {
		p, limit := randomProgram(random, 3, new(int)), random.IntN(4)
		root, elapsed, rounds := p.run(0, "", 0)
		tl := request(elapsed, one(root))
		if got := tl.Rounds(); got != rounds {
			t.Fatalf("%+v: %d rounds, want %d", p, got, rounds)
		}
		want := make(map[string]time.Duration)
		for _, w := range tl.Waits {
			if _, ok := want[w.Label]; !ok && strings.HasPrefix(w.Label, "item") {
				_, changed, _ := p.run(0, w.Label, limit)
				want[w.Label] = (elapsed - changed) * ms
			}
		}
		series := tl.Series(limit)
		if len(series) != len(want) {
			t.Fatalf("%+v: got the series %+v, want %v", p, series, want)
		}
		for _, s := range series {
			if s.Saving != want[s.Label] {
				t.Fatalf("%+v, limit %d: %s saves %v, want %v", p, limit, s.Label, s.Saving, want[s.Label])
			}
			found++
			if s.Saving < s.Time-s.Together {
				shadowed++
			}
		}
	}
	if found < 1000 || shadowed < 100 {
		t.Errorf("the programs had only %d series, %d of them in a shadow", found, shadowed)
	}
}

func TestCeilingHoldsIfOtherWorkIsForgotten(t *testing.T) {
	ten := func() []span { return calls("a", 10, 0, 10, 10) }
	for _, tt := range []struct {
		name            string
		timeline        Timeline
		saving, ceiling time.Duration
	}{
		{"alone", request(100, ten()), 90, 90},
		{"a span that ends beside it", request(100, ten(), one(call("mail", 5, 95))), 5, 90},
		{"one that begins late", request(100, ten(), one(call("mail", 55, 95))), 45, 90},
		{"a goroutine", request(100, on(1, ten()...), on(2, call("mail", 5, 50), call("log", 50, 95))), 5, 90},
		{"one that ends during computing", request(300, ten(), one(call("mail", 1, 200))), 0, 90},
		{"one that the next call ignores", request(200, ten(), one(call("mail", 0, 150), call("b", 100, 200))), 50, 90},
		{"one that holds up the end", request(200, ten(), one(call("slow", 0, 200))), 0, 0},
		{"one that holds up the next call", request(200, ten(), one(call("slow", 0, 150), call("b", 150, 200))), 0, 0},
		{"a fellow worker's", request(100, on(2, ten()...), on(3, call("a", 0, 10), call("b", 10, 70))), 30, 30},
		{"the main goroutine's", request(100, on(2, ten()...), on(1, call("b", 0, 70))), 30, 30},
		{"a series with pauses", request(200, calls("a", 10, 0, 10, 20), one(call("mail", 0, 185))), 5, 90},
	} {
		s := tt.timeline.Series(0)[0]
		if s.Saving != tt.saving*ms || s.Ceiling != tt.ceiling*ms {
			t.Errorf("%s: got %v and %v, want %v and %v", tt.name, s.Saving, s.Ceiling, tt.saving*ms, tt.ceiling*ms)
		}
	}
}

// Waits at random have no program behind them, but their savings have bounds.
func TestSavingsAreWithinTheirBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 3000 {
		tl := randomTimeline(random)
		for i := range tl.Waits {
			w := &tl.Waits[i]
			w.End = min(w.End, w.Start+2)
			w.Goroutine %= 3
		}
		parts := tl.parts()
		series := tl.findRuns(parts, tl.lives(), 0)
		p := newPlan(tl, parts, slices.Concat(series...))
		if saving := p.replay(nil); saving != 0 {
			t.Fatalf("%+v: a replay with no change saves %v", tl, saving)
		}
		all := p.replay(slices.Concat(series...))
		for i, bound := range p.bounds(series) {
			if saving := p.replay(series[i]); saving < 0 || saving > min(bound, all, tl.Elapsed) {
				t.Fatalf("%+v: series %d saves %v, with the bounds %v and %v", tl, i, saving, bound, all)
			}
		}
		for _, s := range tl.Series(0) {
			if s.Ceiling < s.Saving || s.Ceiling > tl.Elapsed {
				t.Fatalf("%+v: a series saves %v, with the ceiling %v", tl, s.Saving, s.Ceiling)
			}
		}
		if more, fewer := tl.Series(0), tl.Series(2); len(more) > 0 && more[0].Saving < fewer[0].Saving {
			t.Fatalf("%+v: a limit raises the saving from %v to %v", tl, more[0].Saving, fewer[0].Saving)
		}
	}
}

// large returns requests with n series each, and what each series saves.
func large(n int) map[string]struct {
	Timeline
	saving time.Duration
} {
	var inTurn, interleaved, nested, sideBySide []span
	total := time.Duration(3 * n)
	deep := call("innermost", total, total)
	for i := range n {
		label, at := fmt.Sprint("q", i), time.Duration(i)
		inTurn = append(inTurn, calls(label, 3, 3*at, 1, 1)...)
		interleaved = append(interleaved, calls(label, 3, at, 1, total/3)...)
		nested = append(nested, call(fmt.Sprint("rpc", i), 3*at, 3*at+3, calls(label, 3, 3*at, 1, 1)...))
		sideBySide = append(sideBySide, calls(label, 3, 0, 1, 1)...)
		start := total - 3*at - 3
		deep = call("rpc", start, total, append(calls(label, 3, start, 1, 1), deep)...)
	}
	return map[string]struct {
		Timeline
		saving time.Duration
	}{
		"in turn":      {request(total, inTurn), 2 * ms},
		"interleaved":  {request(total, interleaved), 2 * ms},
		"nested":       {request(total, nested), 2 * ms},
		"deep":         {request(total, one(deep)), 2 * ms},
		"side by side": {request(3, sideBySide), 0},
		"shadowed":     {request(total, inTurn, one(call("slow", 0, total-1))), ms},
	}
}

func TestThousandsOfSeries(t *testing.T) {
	const n = 2000
	for name, tt := range large(n) {
		series := tt.Series(0)
		if len(series) != n || series[0].Saving != tt.saving || series[n-1].Saving != tt.saving {
			t.Errorf("%s: got %d series that save %v to %v, want %d that save %v",
				name, len(series), series[len(series)-1].Saving, series[0].Saving, n, tt.saving)
		}
		if lines := strings.Count(draw(tt.Timeline), "\n"); lines > maxRows+2 {
			t.Errorf("%s: the waterfall has %d lines", name, lines)
		}
	}
}

func BenchmarkSeries(b *testing.B) {
	for _, n := range []int{3_000, 30_000} {
		for name, tt := range large(n) {
			b.Run(fmt.Sprintf("shape=%s/series=%d", name, n), func(b *testing.B) {
				for b.Loop() {
					tt.Series(0)
					tt.Rounds()
					draw(tt.Timeline)
				}
			})
		}
	}
}
