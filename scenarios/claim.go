package scenarios

import "math"

// A Claim bounds a figure of one style. The bound is all of the test, on either
// clock, and the report words the claim from it. Each style also claims its
// value and its ideal time, with no Claim to say so.
type Claim struct {
	Style  string
	Metric *Metric // the scenario's own if nil
	Is     Bound   // a time is in seconds

	// If Of is set, the bound is on the ratio to a figure of that style.
	Of       string
	OfMetric *Metric // the same as Metric if nil

	Engines []Engine // all if nil
	Only    Clock    // the one clock that it holds on, if not both
	Cores   int      // the fewest processors on which it holds
}

// A Bound is a range that includes its ends. An open end is infinite.
type Bound struct{ Low, High float64 }

func atMost(high float64) Bound       { return Bound{math.Inf(-1), high} }
func atLeast(low float64) Bound       { return Bound{low, math.Inf(1)} }
func between(low, high float64) Bound { return Bound{low, high} }
func exactly(v float64) Bound         { return Bound{v, v} }
