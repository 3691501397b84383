package gate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/waitbench/waitbench/internal/render"
)

// sections gives the title and the tone of each status.
var sections = map[Status]struct {
	title string
	tone  render.Tone
}{
	Regressed: {"Regressions", render.Bad},
	Unclear:   {"Unclear", render.Warn},
	Unjudged:  {"Not judged", render.Warn},
	Accepted:  {"Accepted", render.Warn},
	Improved:  {"Improvements", render.Good},
	Added:     {"Added", render.Plain},
	Removed:   {"Removed", render.Plain},
	Shown:     {"Shown only", render.Plain},
	Ignored:   {"Ignored", render.Muted},
	Fine:      {"No regression", render.Plain},
}

// Headline returns the verdict in one line.
func (r *Report) Headline() string {
	var parts []string
	add := func(n int, one, many string) {
		if n == 1 {
			parts = append(parts, "1 "+one)
		} else if n > 1 {
			parts = append(parts, fmt.Sprint(n, " ", many))
		}
	}
	add(len(r.allTroubles()), "problem", "problems")
	add(r.count(Regressed), "regression", "regressions")
	add(r.overBudget(), "broken budget", "broken budgets")
	if len(parts) == 0 {
		parts = append(parts, "no regressions")
	}
	add(r.count(Unclear), "unclear", "unclear")
	add(r.count(Accepted), "accepted", "accepted")
	add(r.count(Improved), "improvement", "improvements")
	return fmt.Sprintf("%s: %s (%d judged)", strings.ToUpper(r.Verdict().String()), strings.Join(parts, ", "), r.judged())
}

// Blocks returns the report as a document: the verdict, what stands in the way
// of a pass, and then the rest. A table is cut short after maxRows.
func (r *Report) Blocks(maxRows int) []render.Block {
	tones := [...]render.Tone{Pass: render.Good, Fail: render.Bad, Inconclusive: render.Warn}
	blocks := []render.Block{render.Heading{Level: 2, Text: r.Headline(), Tone: tones[r.Verdict()]}}
	blocks = append(blocks, r.troubleBlocks()...)

	l := layout{Report: r, maxRows: maxRows}
	l.packages = slices.ContainsFunc(r.Rows, func(row *Row) bool { return row.Package != r.Rows[0].Package })
	rows := r.sorted()
	for _, status := range statusOrder {
		n := r.count(status)
		if n > 0 {
			blocks = append(blocks, l.section(status, rows[:n])...)
			rows = rows[n:]
		}
		if status == Regressed && len(r.Budgets) > 0 {
			blocks = append(blocks, l.budgets()...)
		}
	}
	if notes := r.allNotes(); len(notes) > 0 {
		blocks = append(blocks, render.Heading{Level: 3, Text: "Notes"}, render.List(notes))
	}
	return append(blocks, render.Facts{"old: " + r.Old, "new: " + r.New})
}

func (r *Report) troubleBlocks() []render.Block {
	var blocks []render.Block
	var list render.List
	for _, t := range r.allTroubles() {
		if list = append(list, t.Message); t.Output != "" {
			blocks, list = append(blocks, list, render.Code{Text: t.Output}), nil
		}
	}
	if list != nil {
		blocks = append(blocks, list)
	}
	return blocks
}

// A layout holds what all the tables of a report have in common.
type layout struct {
	*Report
	maxRows  int
	packages bool // there are several, so names need theirs
}

func (l layout) name(id ID) render.Cell {
	if l.packages && id.Package != "" {
		return render.Cell{Text: id.Package + " " + id.Name}
	}
	return render.Cell{Text: id.Name}
}

func (l layout) section(status Status, rows []*Row) []render.Block {
	section := sections[status]
	t := render.Table{
		Columns: []render.Column{{Title: "benchmark"}, {Title: "unit"}, {Title: "old", Right: true}, {Title: "new", Right: true}, {Title: "change", Right: true}},
		Series:  []string{"old", "new"},
	}
	bounded := status == Regressed || status == Unclear || status == Accepted
	if bounded {
		t.Columns = append(t.Columns, render.Column{Title: "possible range", Right: true}, render.Column{Title: "threshold", Right: true})
	}
	for _, row := range rows[:min(len(rows), l.maxRows)] {
		values := formatValues(row.Rule.Name, row.was, row.is)
		cells := []render.Cell{l.name(row.ID), {Text: row.Rule.Name}, {Text: values[0]}, {Text: values[1]}, {Text: formatChange(row.Change), Tone: section.tone}}
		if bounded {
			cells = append(cells, render.Cell{Text: formatRange(row.Low, row.High)}, render.Cell{Text: fmt.Sprintf("%.6g%%", row.Rule.Threshold*100)})
		}
		t.Rows, t.Plots = append(t.Rows, cells), append(t.Plots, render.Plot{row.Old, row.New})
	}
	if !slices.ContainsFunc(rows, func(row *Row) bool { return row.Rule.Name != "" }) {
		t.Columns, t.Plots = t.Columns[:1], nil // names alone
		for i := range t.Rows {
			t.Rows[i] = t.Rows[i][:1]
		}
	}
	body := l.withRest(t, len(rows))
	title := fmt.Sprintf("%s (%d)", section.title, len(rows))
	if status == Fine || status == Ignored {
		return []render.Block{render.Details{Summary: title, Blocks: body}}
	}
	return append([]render.Block{render.Heading{Level: 3, Text: title}}, body...)
}

func (l layout) budgets() []render.Block {
	t := render.Table{Columns: []render.Column{{Title: "benchmark"}, {Title: "unit"}, {Title: "new", Right: true}, {Title: "budget"}, {Title: "status"}}}
	broken := func(s Spending) bool { return s.Status != Fine }
	for _, wantBroken := range []bool{true, false} {
		for _, s := range l.Budgets {
			if broken(s) != wantBroken || len(t.Rows) == l.maxRows {
				continue
			}
			values := formatValues(s.Unit, s.Value, s.Min, s.Max)
			var limits []string
			for i, words := range []string{"at least ", "at most "} {
				if values[i+1] != "" {
					limits = append(limits, words+values[i+1])
				}
			}
			status := render.Cell{Text: string(s.Status)}
			if broken(s) {
				status.Tone = render.Bad
			}
			t.Rows = append(t.Rows, []render.Cell{l.name(s.ID), {Text: s.Unit}, {Text: values[0]}, {Text: strings.Join(limits, ", ")}, status})
		}
	}
	return append([]render.Block{render.Heading{Level: 3, Text: fmt.Sprintf("Budgets (%d)", len(l.Budgets))}}, l.withRest(t, len(l.Budgets))...)
}

// withRest returns the table, and a word on the rows that it leaves out.
func (layout) withRest(t render.Table, all int) []render.Block {
	if all > len(t.Rows) {
		return []render.Block{t, render.Paragraph(fmt.Sprintf("%d more are not listed here.", all-len(t.Rows)))}
	}
	return []render.Block{t}
}

// formatValues writes values with an SI prefix, or "" for one that is missing.
func formatValues(unit string, values ...float64) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		switch {
		case math.IsNaN(v) || math.IsInf(v, 0):
		case v == math.Trunc(v) && math.Abs(v) < 1000 && !strings.Contains(unit, "sec"):
			texts[i] = fmt.Sprint(v) // a count
		default:
			texts[i] = benchunit.Scale(v, benchunit.ClassOf(unit))
		}
	}
	return texts
}

func formatChange(change float64) string {
	switch {
	case math.IsNaN(change):
		return ""
	case math.IsInf(change, 0):
		return "from zero"
	case change != 0 && math.Abs(change) < 0.0005:
		return fmt.Sprintf("%+.1g%%", change*100)
	}
	return fmt.Sprintf("%+.1f%%", change*100)
}

func formatRange(low, high float64) string {
	if low == high || math.IsNaN(low) || math.IsNaN(high) {
		return ""
	}
	return strings.ReplaceAll(fmt.Sprintf("%+.1f%% to %+.1f%%", low*100, high*100), "Inf%", "∞")
}
