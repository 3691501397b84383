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

// On the real clock a median may miss its bound by a share of that bound. Noise
// makes things slower, so there is more room above, and for an elapsed wait a few
// scheduling delays besides. The virtual clock allows only for rounding.
const (
	roomBelow, roomAbove = 0.1, 0.25
	realDelay            = 0.025 // seconds
	virtualRoom          = 1e-9
)

// A verdict is a claim, judged on every engine that it covers.
type verdict struct {
	text     string
	failures []string // each names a case and its figures
}

// judge returns the verdict on each claim that the finding has results for.
func (f *Finding) judge() []verdict {
	verdicts := []verdict{f.judgeIdeals()}
	for _, claim := range f.Scenario.Claims {
		if claim.Only != "" && claim.Only != f.clock || f.cores() < claim.Cores {
			continue
		}
		v, judged := verdict{text: claim.Text}, false
		for _, r := range f.rows {
			if r.Style.Name != claim.Style || claim.Engines != nil && !slices.Contains(claim.Engines, r.Engine) {
				continue
			}
			m := cmp.Or(claim.Metric, f.Scenario.About)
			unit := 1.0
			if claim.Of != "" {
				base := f.find(func(b *row) bool {
					return b.Engine == r.Engine && b.Style.N == r.Style.N && b.Style.Name == claim.Of
				})
				if base == nil {
					continue
				}
				unit = base.judged(m)
			}
			if m == scenarios.RSS && len(r.values(m)) == 0 {
				continue // not every system measures it
			}
			judged = true
			if claim.AtMost != 0 {
				v.bound(r, m, math.Inf(-1), claim.AtMost*unit)
			} else {
				v.bound(r, m, claim.AtLeast*unit, math.Inf(1))
			}
		}
		if judged {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

// judgeIdeals judges what every style claims. A wrong value has no result, so
// the rows that are here gave the right one.
func (f *Finding) judgeIdeals() verdict {
	v := verdict{text: "each style gives its value"}
	for _, wrong := range f.run.Wrong {
		if wrong.Scenario() == f.Scenario.Name {
			v.failures = append(v.failures, wrong.String())
		}
	}
	if f.Scenario.NoIdeal || f.Scenario.Topic.Peers {
		return v
	}
	if f.clock == scenarios.Virtual {
		v.text += ", in exactly its ideal time"
	} else {
		v.text += ", in about its ideal time"
	}
	for _, r := range f.rows {
		v.bound(r, scenarios.Time, r.Style.Ideal.Seconds(), r.Style.Ideal.Seconds())
	}
	return v
}

// judged returns the figure that claims are held against: the median, but for
// the time of work the fastest sample, since a disturbance only ever slows that.
func (r *row) judged(m *scenarios.Metric) float64 {
	if values := r.values(m); r.Scenario.NoIdeal && m == scenarios.Time && len(values) > 0 {
		return slices.Min(values)
	}
	return r.median(m)
}

// bound fails the verdict unless r's figure is between low and high.
func (v *verdict) bound(r *row, m *scenarios.Metric, low, high float64) {
	below, above, delay := virtualRoom, virtualRoom, 0.0
	if r.clock == scenarios.Real {
		below, above = roomBelow, roomAbove
		if m == scenarios.Time && !r.Scenario.NoIdeal {
			delay = realDelay
		}
	}
	where := fmt.Sprintf("%s on %s", r.label(), r.Engine)
	switch got := r.judged(m); {
	case math.IsNaN(got) || math.IsNaN(low) || math.IsNaN(high):
		v.failures = append(v.failures, fmt.Sprintf("%s lacks %s", where, m.Unit(r.clock)))
	case got < low*(1-below):
		v.failures = append(v.failures, fmt.Sprintf("%s has %s, under %s", where, format(m, got), format(m, low)))
	case got > high*(1+above)+delay:
		v.failures = append(v.failures, fmt.Sprintf("%s has %s, over %s", where, format(m, got), format(m, high)))
	}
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
		if !slices.ContainsFunc(failed, func(text string) bool { return strings.Contains(text, wrong.String()) }) {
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
