package gate

import (
	"fmt"
	"math"
	"slices"

	"github.com/waitbench/waitbench/internal/compare"
)

// checkRules reports the policy's rules that match nothing. A misspelt strict
// rule would leave its benchmarks under the laxer default.
func (t *trial) checkRules(before, after *Side, r *Report) {
	for _, rule := range t.Policy.Rules {
		if slices.ContainsFunc(after.benchmarks, rule.covers) || slices.ContainsFunc(before.benchmarks, rule.covers) {
			continue
		}
		message := fmt.Sprintf("the rule for %v matches no benchmark", rule.selector)
		if t.isStricter(rule) && !t.Partial {
			r.Trouble(message+"; correct it or remove it "+
				`(a filter gives a name without "Benchmark", as in ".name:Encode")`, "")
		} else {
			r.Note(message)
		}
	}
}

// covers reports whether s picks any unit of a benchmark.
func (s selector) covers(b *benchmark) bool {
	result := b.result()
	return slices.ContainsFunc(b.units, func(u samples) bool { return s.matches(result, u.unit) })
}

// isStricter reports whether a rule can fail what would pass without it.
func (t *trial) isStricter(rule override) bool {
	if rule.Ignore != nil && *rule.Ignore {
		return false
	}
	usual := t.defaultRule().Threshold
	if own := t.unit(rule.Unit).OwnThreshold; own != nil {
		usual = *own
	}
	tighter := rule.Threshold != nil && rule.Threshold.Fraction < usual
	return tighter || rule.Better != nil || rule.Ignore != nil
}

func (t *trial) checkBudgets(after *Side, r *Report) {
	for _, budget := range t.Policy.Budgets {
		matched := false
		for _, b := range after.benchmarks {
			result := b.result()
			for _, s := range b.units {
				if budget.matches(result, s.unit) {
					matched = true
					r.Budgets = append(r.Budgets, budget.spent(b.ID, s))
				}
			}
		}
		if matched {
			continue
		}
		message := fmt.Sprintf("the budget for %v matches no benchmark of the new run", budget.selector)
		if t.Partial {
			r.Note(message)
		} else {
			r.Trouble(message+"; correct it, or run the benchmark (for allocations, with -benchmem)", "")
		}
	}
}

func (b budget) spent(id ID, s samples) Spending {
	sp := Spending{ID: id, Unit: s.unit, Value: median(s.values), Min: math.Inf(-1), Max: math.Inf(1), Status: Fine}
	if b.Min != nil {
		sp.Min = b.Min.in(b.Unit)
	}
	if b.Max != nil {
		sp.Max = b.Max.in(b.Unit)
	}
	slack := math.Abs(sp.Value) * rounding
	switch {
	case len(compare.AllFinite(s.values)) < len(s.values):
		sp.Status = Unjudged
	case sp.Value-slack > sp.Max, sp.Value+slack < sp.Min:
		sp.Status = OverBudget
	}
	return sp
}
