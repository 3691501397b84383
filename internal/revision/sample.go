package revision

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/testbin"
)

// The default budget.
const (
	budgetEach       = 3 * time.Second
	budgetEachGlance = 300 * time.Millisecond
	minBudget        = 30 * time.Second
)

// allowance returns how long after the start of sampling a need is still met.
// The last of the time goes to the benchmarks that look worse.
func (c *Comparison) allowance(need gate.Need) time.Duration {
	budget := c.Budget
	if budget == 0 {
		for _, b := range c.benchmarks {
			if b.Glance {
				budget += budgetEachGlance
			} else {
				budget += budgetEach
			}
		}
		budget = max(budget, minBudget)
		budget += time.Duration(need.Extra * float64(budget))
	}
	switch {
	case need.Urgency == gate.Idle:
		return budget * 2 / 3
	case need.Urgency == gate.Suspect || c.Budget > 0:
		return budget
	case need.Urgency == gate.Alarming:
		return 2 * budget // the default stretches, rather than end in trouble
	}
	return math.MaxInt64
}

// sample runs rounds until g needs no more, or the budget is spent. Each round
// has a layout of its own, so that luck in layout is noise like any other.
func (c *Comparison) sample(ctx context.Context, g *gate.Gate) {
	began := time.Now()
	inTime := func(need gate.Need) bool { return ctx.Err() == nil && time.Since(began) < c.allowance(need) }
	for i, b := range c.benchmarks {
		if !inTime(gate.Need{Urgency: gate.Owed}) {
			c.fact(b.ID, gate.NotReached, nil)
			continue
		}
		c.Progress(i, len(c.benchmarks), "round 1: "+b.name)
		unchanged := b.old != nil && b.new.unchanged && b.old.place == b.new.place
		glance := unchanged && c.Iterations == 0
		c.giveUpOn(ctx, b, c.start(ctx, b, glance))
	}

	for round := 2; ; round++ {
		needs := g.Needs(c.measurement())
		open := slices.DeleteFunc(slices.Clone(c.benchmarks), func(b *benchmark) bool {
			need, ok := needs[b.ID]
			return !ok || !inTime(need)
		})
		if len(open) == 0 {
			break
		}
		// Alignment may itself be unlucky for an edited function, so rounds that are
		// to confirm a regression do without it, as go test does.
		layout := alignedLayout()
		layout.Aligned = !slices.ContainsFunc(open, func(b *benchmark) bool { return needs[b.ID].Confirm })
		link(ctx, packagesOf(open), layout, func(int) {})
		rand.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
		for _, b := range open {
			if need := needs[b.ID]; inTime(need) {
				c.Progress(len(c.benchmarks)-len(open), len(c.benchmarks), fmt.Sprintf("round %d: %s", round, b.name))
				c.giveUpOn(ctx, b, c.extend(ctx, b, need))
			}
		}
	}
	c.found.Spent = time.Since(began)

	glanced := slices.DeleteFunc(slices.Clone(c.benchmarks), func(b *benchmark) bool { return !b.Glance })
	if len(glanced) > 0 {
		c.note("%d of the benchmarks got a shorter look, because the change does not reach their code", len(glanced))
	}
}

// giveUpOn records why a benchmark cannot be compared, if err is not nil.
func (c *Comparison) giveUpOn(ctx context.Context, b *benchmark, err error) {
	if err == nil {
		return
	}
	old := b.old
	if _, inBase := errors.AsType[baseError](err); inBase {
		// The base is not to blame for a fault that the working tree has too.
		b.old = nil
		ownErr := c.start(ctx, b, false)
		if ownErr == nil {
			c.fact(b.ID, gate.FailsInBase, err)
			return
		}
		err = ownErr
	}
	b.Benchmark = gate.Benchmark{ID: b.ID}
	if errors.Is(err, errNoResult) && c.needsVerbose(ctx, b, b.new) && c.needsVerbose(ctx, b, old) {
		c.fact(b.ID, gate.NeverRan, nil)
		return
	}
	c.fact(b.ID, gate.Fails, err)
}

// needsVerbose reports whether a side runs a benchmark alone under -test.v, and
// only then. Plain go test skips it too. A side that lacks it agrees.
func (c *Comparison) needsVerbose(ctx context.Context, b *benchmark, side *pkg) bool {
	if side == nil {
		return true
	}
	if _, err := c.runOnce(ctx, b, side, 1); !errors.Is(err, errNoResult) {
		return false
	}
	parts, err := side.withCPU(b.cpu).Survey(ctx, testbin.Selection{Bench: testbin.ExactPattern(b.name)}, c.Timeout)
	results, _ := benchfile.Parse(parts[len(parts)-1].Output)
	return err == nil && len(results) > 0
}

func packagesOf(benchmarks []*benchmark) []*pkg {
	var packages []*pkg
	for _, b := range benchmarks {
		for _, p := range []*pkg{b.old, b.new} {
			if p != nil && !slices.Contains(packages, p) {
				packages = append(packages, p)
			}
		}
	}
	return packages
}
