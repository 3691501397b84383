package gate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"
)

// timed returns the result of n iterations, each of a time and some bytes.
func timed(name string, n int, seconds, bytes float64) *benchfmt.Result {
	return &benchfmt.Result{Name: benchfmt.Name(name), Iters: n, Values: []benchfmt.Value{
		{Value: seconds, Unit: "sec/op"},
		{Value: math.Floor(bytes), Unit: "B/op"},
		{Value: math.Floor(bytes / 64), Unit: "allocs/op"},
	}}
}

// A program returns the microseconds and the bytes of n iterations, in all.
type program func(r *rand.Rand, n float64) (micros, bytes float64)

func steady(micros, bytes float64) program {
	return func(_ *rand.Rand, n float64) (float64, float64) { return n * micros, n * bytes }
}

// plus returns p with a further cost, which comes as many times as count says.
func (p program) plus(micros, bytes float64, count func(r *rand.Rand, n float64) float64) program {
	return func(r *rand.Rand, n float64) (float64, float64) {
		t, b := p(r, n)
		times := count(r, n)
		return t + times*micros, b + times*bytes
	}
}

func once(*rand.Rand, float64) float64         { return 1 }
func byLuck(r *rand.Rand, _ float64) float64   { return float64(r.IntN(2)) }
func rarely(_ *rand.Rand, n float64) float64   { return math.Floor(n / 20_000) }
func squarely(_ *rand.Rand, n float64) float64 { return n * n / 1e6 }

// A simulation samples two programs as package revision would, on a machine
// that is disturbed in a share of its runs.
type simulation struct {
	*rand.Rand
	old, new  program
	disturbed float64
}

func (s simulation) round(n, pairs int) Round {
	run := func(p program) *benchfmt.Result {
		micros, bytes := p(s.Rand, float64(n))
		micros *= 1 + 0.01*s.NormFloat64()
		if s.Float64() < s.disturbed {
			micros *= 1 + 0.4*s.Float64()
		}
		return timed("A", n, micros/1e6/float64(n), bytes/float64(n))
	}
	var round Round
	for range pairs {
		round.Old, round.New = append(round.Old, run(s.old)), append(round.New, run(s.new))
	}
	return round
}

// measure samples for as long as the gate asks, but for at most some rounds.
func (s simulation) measure(g *Gate, rounds int) *Measurement {
	const shortN, longN = 4_000, 500_000
	b := &Benchmark{ID: ID{Name: "A"}}
	m := &Measurement{Benchmarks: []*Benchmark{b}}
	for need := (Need{Short: true, Long: true}); need.any() && rounds > 0; need = g.Needs(m)[b.ID] {
		if need.Short {
			b.Short = append(b.Short, s.round(shortN, 5))
		}
		if need.Long {
			b.Long = append(b.Long, s.round(longN, 1))
		}
		rounds--
	}
	return m
}

func TestVerdictIsThatOfLongRuns(t *testing.T) {
	plain := steady(1, 0)
	for _, c := range []struct {
		name      string
		old, new  program
		regressed string // the units, in the report's order
	}{
		{"unchanged", plain, plain, ""},
		{"slower", plain, steady(1.12, 0), "sec/op"},
		{"allocates", plain, steady(1, 64), "B/op allocs/op"},
		{"pauses now and then", plain, plain.plus(5000, 0, rarely), "sec/op"},
		{"allocates now and then", plain, plain.plus(0, 1<<20, rarely), "B/op"},
		{"grows with n", plain, plain.plus(1, 0, squarely), "sec/op"},
		{"a lazy table", plain, plain.plus(0, 64<<20, once), ""},
		{"a larger lazy table", steady(1, 640).plus(0, 64<<20, once), steady(1, 640).plus(0, 256<<20, once), ""},
		{"a slow start", plain, plain.plus(2000, 0, once), ""},
		{"a very slow start", plain, plain.plus(100_000, 0, once), ""},
		{"a pool that is warm by luck", plain.plus(0, 64<<20, byLuck), plain.plus(0, 64<<20, byLuck), ""},
		{
			"allocates behind a lazy table", plain.plus(0, 64<<20, once), steady(1, 64).plus(0, 64<<20, once),
			"B/op allocs/op",
		},
		{
			"allocates beside a pool",
			steady(1, 6400).plus(0, 640<<20, byLuck), steady(1, 7400).plus(0, 640<<20, byLuck), "B/op allocs/op",
		},
		{"a little slower, and pauses", plain, steady(1.055, 0).plus(10_000, 0, rarely), "sec/op"},
		{"ignores n", steady(0, 0).plus(4e5, 0, once), steady(0, 0).plus(8e5, 0, once), "sec/op"},
	} {
		const trials = 100
		s := simulation{rand.New(rand.NewPCG(5, 5)), c.old, c.new, 0.3}
		right, longRounds := 0, 0
		for range trials {
			g := new(Gate)
			m := s.measure(g, 40)
			r := g.JudgeRevisions(m)
			var units []string
			for _, row := range r.Rows {
				checkConsistent(t, row)
				if row.Status == Regressed {
					units = append(units, row.Rule.Name)
				}
			}
			if strings.Join(units, " ") == c.regressed && r.Verdict() != Inconclusive {
				right++
			}
			longRounds += len(m.Benchmarks[0].Long)
		}
		t.Logf("%s: right in %d of %d, after %.1f long rounds", c.name, right, trials, float64(longRounds)/trials)
		if right < 95 {
			t.Errorf("%s: too few", c.name)
		}
	}
}

// checkConsistent checks that a row does not contradict itself.
func checkConsistent(t *testing.T, row *Row) {
	t.Helper()
	if row.Change != estimate(row.was, row.is, "").Change || row.Low > row.Change || row.High < row.Change ||
		row.Status == Regressed && (!row.Rule.exceeded(row.Change) || row.Low <= 0) {
		t.Errorf("%s: %+v", row.Rule.Name, row.Evidence)
	}
}

// byRounds returns a benchmark with long rounds alone, in which the base takes a second.
func byRounds(name string, times ...float64) *Benchmark {
	b := &Benchmark{ID: ID{Name: name}, LongOnly: true}
	for _, seconds := range times {
		b.Long = append(b.Long, Round{
			Old: []*benchfmt.Result{timed(name, 1, 1, 0)},
			New: []*benchfmt.Result{timed(name, 1, seconds, 0)},
		})
	}
	return b
}

func TestDoubt(t *testing.T) {
	slower := byRounds("Slower", 2, 2, 2, 2, 2, 2)
	worrying := byRounds("Worrying", 0.9, 1, 1.15, 1.15, 1.3, 1.4)
	noisy := byRounds("Noisy", 0.98, 1, 1.03, 1.03, 1.06, 1.08)
	for _, c := range []struct {
		benchmarks []*Benchmark
		verdict    Verdict
		says       string
	}{
		{[]*Benchmark{worrying}, Inconclusive, "Worrying: looks worse by over twice the threshold.*-budget 60s"},
		{[]*Benchmark{worrying, slower}, Fail, "Worrying: looks worse"},
		{[]*Benchmark{noisy}, Pass, `^PASS.* 1 unclear .*only a change of over \d\d%`},
		{[]*Benchmark{byRounds("Hurried", 1)}, Inconclusive, "Hurried: the budget ran out"},
	} {
		r := new(Gate).JudgeRevisions(&Measurement{Benchmarks: c.benchmarks})
		text := fmt.Sprint(r.Headline(), r.allTroubles(), r.allNotes())
		if r.Verdict() != c.verdict || !regexp.MustCompile(c.says).MatchString(text) {
			t.Errorf("got %s; want %v, and %s", text, c.verdict, c.says)
		}
	}
}

// Short runs that clear a benchmark only at the last look leave no time for a
// second long pair. That is doubt, and not too few rounds.
func TestClearedAtTheLastLook(t *testing.T) {
	b := byRounds("A", 1)
	b.LongOnly = false
	for range 5 {
		run := []*benchfmt.Result{timed("A", 1, 0.5, 0)}
		b.Short = append(b.Short, Round{Old: run, New: run})
	}
	r := new(Gate).JudgeRevisions(&Measurement{Benchmarks: []*Benchmark{b}})
	if r.Verdict() != Pass || r.count(Unclear) != 1 {
		t.Errorf("got %s: %v", r.Headline(), r.allTroubles())
	}
}

func TestUrgency(t *testing.T) {
	for _, c := range []struct {
		times []float64
		want  Urgency
	}{
		{[]float64{1, 1}, Owed},
		{[]float64{0.96, 0.98, 1.02, 1.04}, Idle},
		{[]float64{0.8, 0.95, 1, 1.2}, Suspect},
		{[]float64{1, 1.03, 1.04, 1.06}, Suspect},
		{[]float64{1, 1.04, 1.06, 1.06, 1.08, 1.12}, Alarming},
	} {
		b := byRounds("A", c.times...)
		need := new(Gate).Needs(&Measurement{Benchmarks: []*Benchmark{b}})[b.ID]
		if !need.Long || need.Urgency != c.want {
			t.Errorf("%v: got %+v, want urgency %d", c.times, need, c.want)
		}
	}
}

func TestTightThresholdGetsMoreTime(t *testing.T) {
	noisy, slower := byRounds("Noisy", 0.8, 0.95, 1, 1.2), byRounds("Slower", 2, 2, 2, 2, 2, 2)
	for _, c := range []struct {
		threshold  float64
		benchmarks []*Benchmark
		want       float64
	}{
		{0.10, []*Benchmark{noisy}, 0},
		{0.05, []*Benchmark{noisy}, 0},
		{0.02, []*Benchmark{noisy}, 1.5},
		{0, []*Benchmark{noisy}, 4},
		{0.02, []*Benchmark{noisy, slower}, 0},
	} {
		g := Gate{Threshold: &Percent{c.threshold}}
		need := g.Needs(&Measurement{Benchmarks: c.benchmarks})[noisy.ID]
		if !need.Long || math.Abs(need.Extra-c.want) > 1e-9 {
			t.Errorf("threshold %v, %d benchmarks: got %+v, want %v extra",
				c.threshold, len(c.benchmarks), need, c.want)
		}
	}
}

func TestTightThresholdGivesACountNoMoreTime(t *testing.T) {
	b := byRounds("A", 1, 1, 1, 1)
	for i, round := range b.Long {
		round.New[0] = timed("A", 1, 1, float64(1000*i+1000))
	}
	g := Gate{Threshold: &Percent{0.01}}
	if need := g.Needs(&Measurement{Benchmarks: []*Benchmark{b}})[b.ID]; !need.Long || need.Extra != 0 {
		t.Errorf("got %+v, want more rounds in the usual time", need)
	}
}

// Noise in the short runs must not excuse a benchmark from a second long pair.
func TestUnclearShortRunsMayHideCost(t *testing.T) {
	b := byRounds("A", 1)
	b.LongOnly = false
	for _, seconds := range []float64{0.4, 0.5, 0.5, 0.6} {
		b.Short = append(b.Short, Round{
			Old: []*benchfmt.Result{timed("A", 1, 0.5, 0)},
			New: []*benchfmt.Result{timed("A", 1, seconds, 0)},
		})
	}
	need := new(Gate).Needs(&Measurement{Benchmarks: []*Benchmark{b}})[b.ID]
	if !need.Long || need.Urgency != Owed {
		t.Errorf("got %+v, want a long round that is owed", need)
	}
}
