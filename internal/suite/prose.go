package suite

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aclements/go-moremath/stats"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// blocks returns the finding under a heading of the given level: its table, its
// pictures, what it means, and its claims.
func (f *Finding) blocks(level int) []render.Block {
	title := f.Scenario.Name
	if slices.ContainsFunc(f.run.Findings, func(g *Finding) bool { return g != f && g.Scenario == f.Scenario }) {
		title += fmt.Sprintf(" (%s clock, -cpu %d)", f.clock, f.procs)
	}
	blocks := []render.Block{render.Heading{Level: level, Text: title + ": " + f.Scenario.Question}, f.table()}
	for _, figure := range f.figures() {
		blocks = append(blocks, figure)
	}
	var claims render.List
	for _, v := range f.judge() {
		if v.failures == nil {
			claims = append(claims, "held: "+v.String())
		} else {
			claims = append(claims, "FAILED: "+v.String())
		}
	}
	return append(blocks, render.Paragraph(f.Scenario.Meaning+" "+f.measured()), claims)
}

// measured puts the finding's main figure in words.
func (f *Finding) measured() string {
	if f.Scenario.Topic.Peers {
		return f.againstPeers()
	}
	m := f.Scenario.About
	var best *row
	for _, r := range f.rows {
		if ratio := f.ratio(r, m); r.Engine == scenarios.Loop && ratio > 1.05 && (best == nil || ratio > 1.05*f.ratio(best, m)) {
			best = r
		}
	}
	if best == nil {
		return ""
	}
	base := f.baseline(best)
	return fmt.Sprintf("Measured on loop (%s): %s with %s, and %s with %s.",
		m.Label, format(m, base.median(m)), base.label(), format(m, best.median(m)), best.label())
}

// againstPeers compares loop with each JavaScript engine: over all operations,
// or for the first style at the largest size.
func (f *Finding) againstPeers() string {
	var text strings.Builder
	largest := f.rows[len(f.rows)-1].Style.N
	for _, engine := range []scenarios.Engine{scenarios.Node, scenarios.Bun} {
		var ratios []float64
		for _, r := range f.rows {
			ratio := f.ratio(r, f.Scenario.About)
			if r.Engine != engine || r.Style.N != largest || math.IsNaN(ratio) {
				continue
			}
			if memory := f.ratio(r, scenarios.RSS); !math.IsNaN(memory) {
				fmt.Fprintf(&text, "With %s, %s is %s as late as loop, and takes %s the memory. ", r.label(), engine, times(ratio), times(memory))
				break
			}
			ratios = append(ratios, ratio)
		}
		if len(ratios) > 1 {
			fmt.Fprintf(&text, "Against %s, loop has %s the speed (the geometric mean of %d styles). ", engine, times(stats.GeoMean(ratios)), len(ratios))
		}
	}
	return text.String()
}

// Legend says how to read the tables of a clock.
func Legend(clock scenarios.Clock) render.Paragraph {
	const engines = "Each row is a way of waiting (a style) on an engine: loop is an event loop written in Go, go is plain goroutines"
	if clock == scenarios.Virtual {
		return engines + ". The clock is virtual, so every figure is exact. Rounds counts the waits that follow one another. " +
			"A speed-up is over the first style that gives the same value."
	}
	return engines + ", and node and bun run JavaScript. A figure is a median ± its 95% confidence interval. " +
		"The ideal time has no overhead; a reference is a published figure for Node 24. " +
		"A speed-up is over the first style that gives the same value, and with p under 0.05 it is unlikely to be chance."
}

// machine returns the machine, the versions and the command, as far as the run
// gives them.
func (run *Run) machine() render.Facts {
	var facts render.Facts
	for _, key := range []string{
		"cpu", bench.NoteCores, "goos", "goarch", bench.NoteGo, "node", "bun", "clock", bench.NoteDate, bench.NoteCommand,
	} {
		if value := strings.TrimSpace(run.facts[key]); value != "" {
			facts = append(facts, key+": "+value)
		}
	}
	return facts
}

// verdict returns a heading of the given level that sums the run up, and what
// went wrong, if anything did.
func (run *Run) verdict(level int) []render.Block {
	held, failed := run.Claims()
	heading := render.Heading{Level: level, Text: fmt.Sprintf("Claims: %d held, %d failed", held, len(failed)), Tone: render.Good}
	if len(run.Trouble) > 0 {
		heading.Text += "; the run is not whole"
	}
	problems := slices.Concat(failed, run.Trouble)
	if len(problems) == 0 {
		return []render.Block{heading}
	}
	heading.Tone = render.Bad
	return []render.Block{heading, render.List(problems)}
}

// clock returns the clock of the run's first finding.
func (run *Run) clock() scenarios.Clock {
	if len(run.Findings) == 0 {
		return scenarios.Real
	}
	return run.Findings[0].clock
}
