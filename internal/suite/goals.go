package suite

import (
	"fmt"

	"github.com/waitbench/waitbench/internal/render"
)

// A goal is a gain that loop aims at over another engine, in the main figure of
// a scenario. Unlike a claim, one that is missed fails nothing.
type goal struct {
	text  string
	rival string // the case to beat
	ratio float64
}

var goals = []goal{
	{"Doxbee: 2× faster than node", "Doxbee/engine=node/style=await", 2},
	{"Doxbee: level with bun", "Doxbee/engine=bun/style=await", 1 / level},
	{"FanOut, a million promises: 3× less late than bun", "FanOut/engine=bun/style=promises/n=1000000", 3},
}

const goalsTitle = "The loop's goals for speed"

// goals returns a section on the goals that the run measured, and the sentence
// that sums it up. Both are empty if it measured none.
func (run *Run) goals() (section []render.Block, summary string) {
	table := render.Table{KeepColumns: true, Columns: []render.Column{
		{Title: "goal"}, {Title: "verdict"}, {Title: "measured", Right: true},
	}}
	met := 0
	for _, goal := range goals {
		g, ok := run.gainOver(goal.rival)
		if !ok {
			continue
		}
		verdict := render.Cell{Text: "missed", Tone: render.Bad}
		if g.ratio >= goal.ratio {
			verdict = render.Cell{Text: "met", Tone: render.Good}
			met++
		}
		// Two decimals, so that a near miss does not look like the goal.
		measured := g.cell(fmt.Sprintf("%.2f× %s", g.size(), g.direction()))
		measured.Tone = render.Plain
		table.Rows = append(table.Rows, []render.Cell{{Text: goal.text}, verdict, measured})
	}
	if table.Rows == nil {
		return nil, ""
	}
	summary = fmt.Sprintf("In this run the loop meets %d of %d goals for its speed against JavaScript.",
		met, len(table.Rows))
	heading := render.Heading{Level: 2, Text: goalsTitle, Linked: true}
	return []render.Block{heading, render.Paragraph(summary), table}, summary
}

// gainOver holds loop against the case of the given name.
func (run *Run) gainOver(name string) (_ gain, ok bool) {
	for _, f := range run.Findings {
		if rival := f.find(func(r *row) bool { return r.Name() == name }); rival != nil {
			return f.against(rival.Engine, rival.Style, f.Scenario.About)
		}
	}
	return gain{}, false
}
