// Package gate judges new benchmark results against old ones.
//
// It keeps evidence apart from judgement. A test says what the samples of one
// benchmark and unit prove. A [Gate] decides which of them to test and against
// what threshold, applies a [Policy], and reaches the verdict of a [Report].
package gate

import (
	"slices"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/compare"
)

// defaultThreshold applies to a noisy unit for which nobody has set one.
const defaultThreshold = 0.05

// A Gate holds the user's choices. Its zero value has the defaults.
type Gate struct {
	Policy     Policy
	Threshold  *Percent // overrides the policy's own, but not those of its rules or of Unit lines
	Accept     *Pattern // benchmarks that may get worse
	Removed    *Pattern // benchmarks that may vanish, or lose a unit
	Strict     bool     // an unclear change is trouble
	AnyMachine bool     // times are compared even if the machines differ

	// Partial says that only part of the suite was measured, so a rule or a
	// budget that matches nothing is not a mistake.
	Partial bool
}

// A Rule says how one unit of one benchmark is judged.
type Rule struct {
	compare.Unit // with the direction that the policy gives it
	// Threshold is the change for the worse that is let through, as a fraction
	// of the old value. For an exact unit it applies if the samples vary.
	Threshold float64
	// ExactThreshold applies to an exact unit whose samples do not vary.
	ExactThreshold float64
	Ignored        bool
}

// Judged reports whether a change can fail the gate.
func (r Rule) Judged() bool { return !r.Ignored && r.Better != compare.Unknown }

// Rule returns the rule for a unit of the benchmark that result is from. Only
// the result's name and configuration matter.
func (g *Gate) Rule(result *benchfmt.Result, unit compare.Unit) Rule {
	rule := g.defaultRule()
	rule.Unit = unit
	for _, r := range g.Policy.Rules {
		if !r.matches(result, unit.Name) {
			continue
		}
		rule.setThreshold(r.Threshold)
		if r.Better != nil {
			rule.Better = r.Better.Direction
		}
		if r.Ignore != nil {
			rule.Ignored = *r.Ignore
		}
	}
	rule.setThreshold(g.unitThreshold(result, unit))
	return rule
}

// unitThreshold returns the threshold of a unit that declares one, or nil.
// General thresholds are chosen with times in mind, so only a rule that names the
// unit replaces it. Such a rule with a direction alone asks for the general ones.
func (g *Gate) unitThreshold(result *benchfmt.Result, unit compare.Unit) *Percent {
	if unit.OwnThreshold == nil {
		return nil
	}
	threshold := &Percent{*unit.OwnThreshold}
	for _, r := range slices.Backward(g.Policy.Rules) {
		namesUnit := r.matches(result, unit.Name) && !r.matches(result, "")
		switch {
		case namesUnit && r.Threshold != nil:
			return r.Threshold
		case namesUnit && r.Better != nil:
			threshold = nil
		}
	}
	return threshold
}

// defaultRule returns the thresholds of what none of the policy's rules match.
func (g *Gate) defaultRule() Rule {
	rule := Rule{Threshold: defaultThreshold}
	rule.setThreshold(g.Policy.Threshold)
	rule.setThreshold(g.Threshold)
	return rule
}

func (r *Rule) setThreshold(p *Percent) {
	if p != nil {
		r.Threshold, r.ExactThreshold = p.Fraction, p.Fraction
	}
}

// ignores reports whether the policy leaves out every unit of result's benchmark.
func (g *Gate) ignores(result *benchfmt.Result) bool { return g.Rule(result, compare.Unit{}).Ignored }

// A Percent is a threshold, written "5%" or "5".
type Percent struct{ Fraction float64 }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *Percent) UnmarshalText(text []byte) (err error) {
	p.Fraction, err = benchfile.ParseThreshold(string(text))
	return err
}
