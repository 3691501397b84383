package gate

import (
	"math/rand/v2"
	"testing"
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
