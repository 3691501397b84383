package suite

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/scenarios"
)

// On the real clock a style may miss its ideal time by a share of it. Noise makes
// things slower, so there is more room above, and a few scheduling delays besides.
const (
	roomBelow, roomAbove = 0.1, 0.25
	realDelay            = 0.025 // seconds
)

// rounding is the share of a figure that its conversion to seconds may lose.
const rounding = 1e-12

// A verdict is a claim, judged on every engine that it covers.
type verdict struct {
	text     string
	failures []string // each names a case and its figures
}

// judge returns the verdict on each claim that the finding has results for.
func (f *Finding) judge() []verdict {
	verdicts := []verdict{f.judgeIdeals()}
	for _, claim := range f.Scenario.Claims {
		if v, judged := f.judgeClaim(claim); judged {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// judgeIdeals judges what every style claims. A wrong value has no result, so
// the samples that are here gave the right one.
func (f *Finding) judgeIdeals() verdict {
	v := verdict{text: "each style gives its value"}
	for _, wrong := range f.run.Wrong {
		if wrong.Scenario() == f.Scenario.Name {
			v.failures = append(v.failures, wrong.String())
		}
	}
	if f.Scenario.NoIdeal {
		return v
	}
	least, most, delay := 1-roomBelow, 1+roomAbove, realDelay
	switch {
	case f.clock == scenarios.Virtual:
		least, most, delay = 1, 1, 0
		v.text += ", in exactly its ideal time"
	case f.Scenario.Topic.Peers: // the time beyond the ideal is what it measures
		most, delay = 1, math.Inf(1)
		v.text += fmt.Sprintf(", in at least %g× its ideal time", least)
	default:
		v.text += fmt.Sprintf(", in %g× to %g× its ideal time, or up to %g ms more", least, most, 1000*delay)
	}
	for _, r := range f.rows {
		ideal := r.Style.Ideal.Seconds()
		v.check(r, scenarios.Time, scenarios.Bound{Low: least * ideal, High: most*ideal + delay})
	}
	return v
}

// judgeClaim reports false if the claim does not apply, or the run left out its cases.
func (f *Finding) judgeClaim(claim scenarios.Claim) (v verdict, judged bool) {
	if claim.Only != "" && claim.Only != f.clock || f.cores() < claim.Cores {
		return v, false
	}
	claim.Metric = cmp.Or(claim.Metric, f.Scenario.About)
	claim.OfMetric = cmp.Or(claim.OfMetric, claim.Metric)

	var engines []string
	for _, r := range f.rows {
		if r.Style.Name != claim.Style || claim.Engines != nil && !slices.Contains(claim.Engines, r.Engine) {
			continue
		}
		if claim.Metric == scenarios.RSS && len(r.values(scenarios.RSS)) == 0 {
			continue // not every system measures it
		}
		if claim.Of == "" {
			v.check(r, claim.Metric, claim.Is)
		} else {
			base := f.base(r, claim.Of)
			if base == nil {
				continue
			}
			v.checkRatio(r, base, claim)
		}
		if !slices.Contains(engines, string(r.Engine)) {
			engines = append(engines, string(r.Engine))
		}
	}
	v.text = f.sentence(claim)
	if claim.Engines != nil {
		v.text += " on " + strings.Join(engines, ", ")
	}
	return v, len(engines) > 0
}

// base returns the row of another style at r's engine and size, or nil.
func (f *Finding) base(r *row, style string) *row {
	return f.find(func(b *row) bool { return b.Engine == r.Engine && b.Style.N == r.Style.N && b.Style.Name == style })
}

// sentence words a claim from its bound, so that it says no more than is tested.
func (f *Finding) sentence(claim scenarios.Claim) string {
	figure := func(v float64) string { return trimZeros(format(claim.Metric, v)) }
	if claim.Of != "" {
		figure = func(v float64) string { return fmt.Sprintf("%g×", v) }
	}
	text := fmt.Sprintf("the %s of %s is ", f.noun(claim.Metric), claim.Style)
	switch low, high := claim.Is.Low, claim.Is.High; {
	case math.IsInf(low, 0):
		text += "at most " + figure(high)
	case math.IsInf(high, 0):
		text += "at least " + figure(low)
	case low == high:
		text += figure(low)
	default:
		text += figure(low) + " to " + figure(high)
	}
	switch {
	case claim.Of == "":
		return text
	case claim.OfMetric == claim.Metric:
		return text + " that of " + claim.Of
	}
	return fmt.Sprintf("%s the %s of %s", text, f.noun(claim.OfMetric), claim.Of)
}

// byShortest reports whether a metric is judged by its shortest sample, and not
// its median. The time of work is, since a disturbance only ever slows that.
func byShortest(s *scenarios.Scenario, m *scenarios.Metric) bool {
	return s.NoIdeal && m == scenarios.Time
}

func (f *Finding) noun(m *scenarios.Metric) string {
	if byShortest(f.Scenario, m) {
		return "shortest " + m.Noun
	}
	return m.Noun
}

// judged returns the figure that claims are held against, or NaN if there is none.
func (r *row) judged(m *scenarios.Metric) float64 {
	if values := r.values(m); byShortest(r.Scenario, m) && len(values) > 0 {
		return slices.Min(values)
	}
	return r.median(m)
}

// check fails the verdict unless r's figure is within the bound.
func (v *verdict) check(r *row, m *scenarios.Metric, bound scenarios.Bound) {
	switch got := r.judged(m); {
	case math.IsNaN(got):
		v.fail(r, "no "+m.Noun)
	case got*(1+rounding) < bound.Low:
		v.fail(r, format(m, got)+", under "+format(m, bound.Low))
	case got*(1-rounding) > bound.High:
		v.fail(r, format(m, got)+", over "+format(m, bound.High))
	}
}

// checkRatio is check for a bound that is a multiple of base's figure.
func (v *verdict) checkRatio(r, base *row, claim scenarios.Claim) {
	unit := base.judged(claim.OfMetric)
	if math.IsNaN(unit) || unit <= 0 {
		v.fail(base, "no "+claim.OfMetric.Noun)
		return
	}
	v.check(r, claim.Metric, scenarios.Bound{Low: claim.Is.Low * unit, High: claim.Is.High * unit})
}

func (v *verdict) fail(r *row, has string) {
	v.failures = append(v.failures, fmt.Sprintf("%s on %s has %s", r.label(), r.Engine, has))
}

// cores returns how many processors the results could use.
func (f *Finding) cores() int {
	if n, err := strconv.Atoi(f.run.facts[bench.NoteCores]); err == nil {
		return min(n, f.procs)
	}
	return f.procs
}

// Claims returns how many claims held, and the text of those that failed.
func (run *Run) Claims() (held int, failed []string) {
	for _, f := range run.Findings {
		for _, v := range f.judge() {
			if v.failures == nil {
				held++
			} else {
				failed = append(failed, f.Scenario.Name+": "+v.String())
			}
		}
	}
	for _, wrong := range run.Wrong {
		if !slices.ContainsFunc(run.Findings, func(f *Finding) bool { return f.Scenario.Name == wrong.Scenario() }) {
			failed = append(failed, wrong.String()) // its scenario has no result at all
		}
	}
	return held, failed
}

func (v verdict) String() string {
	if v.failures == nil {
		return v.text
	}
	return fmt.Sprintf("%s (%s)", v.text, strings.Join(v.failures, "; "))
}
