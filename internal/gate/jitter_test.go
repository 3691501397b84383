package gate

import (
	"math"
	"math/rand/v2"
	"testing"

	"golang.org/x/perf/benchfmt"
)

// Under jitter, the worst of many runs may be one of two neighbours.
func TestCountThatFlickers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	run := func(least int) string {
		text := "Unit rounds/op assume=exact\n"
		for range 10 {
			text += results("A 1 ? rounds/op", float64(least+random.IntN(2)))
		}
		return text
	}
	const trials = 500
	for _, least := range []int{1, 4} {
		alarms, caught := 0, 0
		for range trials {
			if judgeText(t, Gate{}, run(least), run(least)).Verdict() != Pass {
				alarms++
			}
			if judgeText(t, Gate{}, run(least), run(least+1)).Verdict() == Fail {
				caught++
			}
		}
		if alarms > trials*3/100 || caught < trials*95/100 {
			t.Errorf("from %d: %d false alarms and %d caught, in %d", least, alarms, caught, trials)
		}
	}
}

func TestFlickerThatShifts(t *testing.T) {
	const exact = "Unit rounds/op assume=exact\n"
	rarely := results("A 1 ? rounds/op", 4, 4, 4, 4, 5, 4, 4, 4, 4, 4)
	mostly := results("A 1 ? rounds/op", 5, 5, 5, 5, 4, 5, 5, 5, 5, 5)
	if r := judgeText(t, Gate{}, exact+rarely, mostly); r.Verdict() != Fail {
		t.Errorf("got %s", r.Headline())
	}
}

func TestUnprovenFlickerIsUnclear(t *testing.T) {
	const exact = "Unit rounds/op assume=exact\n"
	rarely := results("A 1 ? rounds/op", 1, 1, 1, 9, 1, 9, 1, 1, 9, 1)
	often := results("A 1 ? rounds/op", 9, 9, 1, 9, 1, 9, 1, 9, 9, 1)
	if r := judgeText(t, Gate{}, exact+rarely, often); r.Verdict() != Pass || r.Rows[0].Status != Unclear {
		t.Errorf("got %s", r.Headline())
	}
}

// A benchmark prints the worst of 20 runs, and 9 more such samples if those differ.
func TestRareRunThatOneSideMisses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	run := func(chance float64) string {
		worst := func() float64 {
			if random.Float64() < math.Pow(1-chance, 20) {
				return 1
			}
			return 3
		}
		samples := []float64{worst()}
		for samples[0] != 1 && len(samples) < 10 {
			samples = append(samples, worst())
		}
		return "Unit rounds/op assume=exact\n" + results("A 1 ? rounds/op", samples...)
	}
	const trials = 500
	for _, chance := range []float64{0.01, 0.03, 0.05, 0.1, 0.2} {
		alarms := 0
		for range trials {
			if judgeText(t, Gate{}, run(chance), run(chance)).Verdict() != Pass {
				alarms++
			}
		}
		t.Logf("at a chance of %v: %d false alarms in %d", chance, alarms, trials)
		if alarms > trials*6/100 {
			t.Error("that is too many")
		}
	}
}

func TestFlickerDoesNotEndSampling(t *testing.T) {
	rounds := func(n float64) []*benchfmt.Result {
		values := []benchfmt.Value{{Value: n, Unit: "n/op"}}
		return []*benchfmt.Result{{Name: benchfmt.Name("A"), Iters: 1, Values: values}}
	}
	b := &Benchmark{ID: ID{Name: "A"}, LongOnly: true}
	m := &Measurement{
		Units:      benchfmt.UnitMetadataMap{{Unit: "n/op", Key: "assume"}: {Value: "exact"}},
		Benchmarks: []*Benchmark{b},
	}
	// The new side takes 5 nine times as often.
	for i := 0; i == 0 || new(Gate).Needs(m)[b.ID].Long; i++ {
		was, is := 4.0, 5.0
		if i%10 == 1 {
			was, is = is, was
		}
		b.Long = append(b.Long, Round{Old: rounds(was), New: rounds(is)})
	}
	if r := new(Gate).JudgeRevisions(m); r.Verdict() != Fail {
		t.Errorf("after %d rounds: %s", len(b.Long), r.Headline())
	}
}
