package scenarios

import (
	"math"
	"slices"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A Sample is what one run of a case did.
type Sample struct {
	Value   string // as JSON, or "error: " and a message
	Elapsed time.Duration
	Late    time.Duration   // Elapsed less the ideal time
	Lags    []time.Duration // from setting each zero-delay timer to its firing
	Events  []string
	Waits   []timeline.Wait
	PeakRSS int64 // in bytes; zero if it was not measured
}

// A Metric is a figure that is taken from each sample.
type Metric struct {
	Noun string // for a caption or a sentence
	Of   func(Sample) float64

	// The virtual clock has units of its own, because they are declared exact
	// and such a declaration holds for every file in a comparison.
	realUnit, virtualUnit string
}

// Unit returns the metric's unit in benchmark output, or "" if it has none on
// that clock.
func (m *Metric) Unit(clock Clock) string {
	if clock == Virtual {
		return m.virtualUnit
	}
	return m.realUnit
}

// The metrics that many scenarios share.
var (
	Time = &Metric{"time", func(s Sample) float64 { return float64(s.Elapsed) }, "ns/op", "wait-ns/op"}
	Late = &Metric{"lateness", func(s Sample) float64 { return float64(s.Late) }, "late-ns/op", ""}
	Lag  = &Metric{"timer lag", longestLag, "lag-ns/op", "stall-ns/op"}
	RSS  = &Metric{"peak memory", func(s Sample) float64 { return float64(s.PeakRSS) }, "peak-rss-B", ""}
)

// longestLag is NaN if no timer was set, since zero would say that it was on time.
func longestLag(s Sample) float64 {
	lags := slices.Clone(s.Lags)
	for _, w := range s.Waits {
		if w.Label == watchedTimer {
			lags = append(lags, w.End-w.Start)
		}
	}
	if len(lags) == 0 {
		return math.NaN()
	}
	return float64(slices.Max(lags))
}

// newMetric returns a metric that belongs to one scenario.
func newMetric(noun, unit string, of func(Sample) float64) *Metric {
	return &Metric{noun, of, unit, "virtual-" + unit}
}
