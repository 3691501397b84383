package revision

import (
	"math"
	"testing"
	"time"

	"github.com/waitbench/waitbench/internal/gate"
)

func TestAllowance(t *testing.T) {
	for _, c := range []struct {
		budget time.Duration
		need   gate.Need
		want   time.Duration
	}{
		{0, gate.Need{Urgency: gate.Idle}, 40 * time.Second},
		{0, gate.Need{Urgency: gate.Suspect}, time.Minute},
		{0, gate.Need{Urgency: gate.Suspect, Extra: 1.5}, 150 * time.Second},
		{0, gate.Need{Urgency: gate.Alarming}, 2 * time.Minute},
		{0, gate.Need{Urgency: gate.Owed}, math.MaxInt64},
		{time.Second, gate.Need{Urgency: gate.Alarming, Extra: 1.5}, time.Second},
		{time.Second, gate.Need{Urgency: gate.Owed}, time.Second},
	} {
		comparison := Comparison{Options: Options{Budget: c.budget}}
		for range 20 {
			comparison.benchmarks = append(comparison.benchmarks, new(benchmark))
		}
		if got := comparison.allowance(c.need); got != c.want {
			t.Errorf("-budget %v, %+v: got %v, want %v", c.budget, c.need, got, c.want)
		}
	}
}
