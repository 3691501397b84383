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

// goals returns a section on the goals, and the sentence that sums it up. Both
// are empty if the run measured none.
func (run *Run) goals() (section []render.Block, summary string) {
	table := render.Table{KeepColumns: true, Columns: []render.Column{
		{Title: "goal"}, {Title: "verdict"}, {Title: "measured", Right: true},
	}}
	met, unmeasured := 0, 0
	for _, goal := range goals {
		row := []render.Cell{{Text: goal.text}}
		switch g, ok := run.gainOver(goal.rival); {
		case !ok:
			unmeasured++
			row = append(row, render.Cell{Text: "not measured", Tone: render.Muted})
		case g.ratio >= goal.ratio:
			met++
			row = append(row, render.Cell{Text: "met", Tone: render.Good}, g.precise())
		default:
			row = append(row, render.Cell{Text: "missed", Tone: render.Bad}, g.precise())
		}
		table.Rows = append(table.Rows, row)
	}
	if unmeasured == len(goals) {
		return nil, ""
	}
	summary = fmt.Sprintf("In this run the loop meets %d of %d goals for its speed against JavaScript", met, len(goals))
	if unmeasured > 0 {
		summary += fmt.Sprintf(", with %d not measured", unmeasured)
	}
	summary += "."
	heading := render.Heading{Level: 2, Text: goalsTitle, Linked: true}
	return []render.Block{heading, render.Paragraph(summary), table}, summary
}

// precise returns the gain with two decimals, so that a near miss does not look like the goal.
func (g gain) precise() render.Cell {
	cell := g.cell(fmt.Sprintf("%.2f× %s", g.size(), g.direction()))
	cell.Tone = render.Plain // the verdict has one
	return cell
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
