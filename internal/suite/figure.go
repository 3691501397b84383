package suite

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"golang.org/x/perf/benchmath"
	"golang.org/x/perf/benchunit"

	"github.com/waitbench/waitbench/internal/compare"
	"github.com/waitbench/waitbench/scenarios"
)

func (r *row) method() compare.Method {
	method := compare.Default
	method.Exact = r.clock == scenarios.Virtual
	return method
}

func (r *row) values(m *scenarios.Metric) []float64 { return r.samples[tidy(m.Unit(r.clock))] }

// summary returns the median of a metric, if the row has any samples of it.
func (r *row) summary(m *scenarios.Metric) (_ benchmath.Summary, ok bool) {
	if r == nil || len(r.values(m)) == 0 {
		return benchmath.Summary{}, false
	}
	return r.method().Summarize(r.values(m)), true
}

// median returns the median of a metric, or NaN if there is none.
func (r *row) median(m *scenarios.Metric) float64 {
	if s, ok := r.summary(m); ok {
		return s.Center
	}
	return math.NaN()
}

// find returns the first row that matches, or nil.
func (f *Finding) find(match func(*row) bool) *row {
	for _, r := range f.rows {
		if match(r) {
			return r
		}
	}
	return nil
}

// baseline returns the row that r is compared with, which may be r or nil.
// Between styles that is the first with the same value, since failing early is
// not being fast. Between engines it is the same style on loop.
func (f *Finding) baseline(r *row) *row {
	if !f.Scenario.Topic.Peers {
		return f.find(func(b *row) bool {
			return b.Engine == r.Engine && b.Style.N == r.Style.N && b.Style.SameValue(r.Style)
		})
	}
	return f.find(func(b *row) bool { return b.Engine == scenarios.Loop && b.Style == r.Style })
}

func isTime(m *scenarios.Metric) bool { return strings.Contains(tidy(m.Unit(scenarios.Real)), "sec") }

// format writes a value of a metric as people read it.
func format(m *scenarios.Metric, v float64) string {
	switch {
	case isTime(m):
		return seconds(v)
	case m == scenarios.RSS && v >= 1e9:
		return fmt.Sprintf("%.2f GB", v/1e9)
	case m == scenarios.RSS:
		return fmt.Sprintf("%.0f MB", v/1e6)
	}
	return fmt.Sprintf("%.4g", v)
}

// seconds writes a measured time, to four figures.
func seconds(v float64) string {
	if v == 0 {
		return "0"
	}
	scale := benchunit.CommonScale([]float64{v}, benchunit.Decimal)
	if scale.Factor > 1 {
		scale = benchunit.Scaler{Factor: 1}
	}
	return fmt.Sprintf("%.*f %ss", scale.Prec, v/scale.Factor, scale.Prefix)
}

var trailingZeros = regexp.MustCompile(`\.0+ |(\.\d*[1-9])0+ `)

// round drops the zeros that a declared figure has no need of.
func round(figure string) string { return trailingZeros.ReplaceAllString(figure, "$1 ") }

func times(ratio float64) string {
	switch {
	case ratio < 0.1:
		return fmt.Sprintf("%.2g×", ratio)
	case ratio >= 99.95:
		return fmt.Sprintf("%.0f×", ratio)
	case ratio >= 9.995:
		return fmt.Sprintf("%.1f×", ratio)
	}
	return fmt.Sprintf("%.2f×", ratio)
}
