package suite

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// A column is a title, and the way to fill it.
type column struct {
	render.Column
	cell func(*row) render.Cell
}

func textColumn(title string, right bool, text func(*row) string) column {
	return column{render.Column{Title: title, Right: right}, func(r *row) render.Cell { return render.Cell{Text: text(r)} }}
}

func (r *row) label() string {
	if r.Style.N == 0 {
		return r.Style.Name
	}
	return fmt.Sprintf("%s n=%d", r.Style.Name, r.Style.N)
}

// table has a row for each case, and leaves out the columns that are empty.
func (f *Finding) table() render.Table {
	rows := slices.Clone(f.rows)
	if f.Scenario.Topic.Peers { // engines side by side
		index := func(r *row) int {
			return slices.IndexFunc(f.Scenario.Styles, func(s scenarios.Style) bool {
				return s.Name == r.Style.Name && s.N == r.Style.N
			})
		}
		slices.SortStableFunc(rows, func(a, b *row) int { return index(a) - index(b) })
	}
	table := render.Table{Rows: make([][]render.Cell, len(rows))}
	for _, c := range f.columns() {
		if !slices.ContainsFunc(rows, func(r *row) bool { return c.cell(r).Text != "" }) {
			continue
		}
		table.Columns = append(table.Columns, c.Column)
		for i, r := range rows {
			table.Rows[i] = append(table.Rows[i], c.cell(r))
		}
	}
	table.Series, table.SharedAxis = []string{f.Scenario.About.Label}, true
	for _, r := range rows {
		table.Plots = append(table.Plots, render.Plot{r.values(f.Scenario.About)})
	}
	return table
}

func (f *Finding) columns() []column {
	s := f.Scenario
	columns := []column{
		textColumn("engine", false, func(r *row) string { return string(r.Engine) }),
		textColumn("style", false, (*row).label),
		textColumn("outcome", false, (*row).Outcome),
		{render.Column{Title: s.About.Label, Right: true}, f.mainFigure},
	}
	also := s.Also
	if s.About == scenarios.Time && !s.NoIdeal {
		also = append([]*scenarios.Metric{scenarios.Late}, also...)
	}
	for _, m := range also {
		title := m.Label
		if m == scenarios.Late {
			ideal := "ideal time"
			if s.About != scenarios.Time {
				ideal = "ideal run" // not of the figure beside it
			}
			columns = append(columns, textColumn(ideal, true, func(r *row) string { return round(seconds(r.Style.Ideal.Seconds())) }))
			title = "over ideal"
		}
		columns = append(columns, textColumn(title, true, func(r *row) string {
			if summary, ok := r.summary(m); ok {
				return format(m, summary.Center)
			}
			return ""
		}))
	}
	if f.clock == scenarios.Virtual {
		columns = append(columns, textColumn("rounds", true, func(r *row) string {
			if rounds := r.samples["rounds/op"]; len(rounds) > 0 && slices.Max(rounds) > 0 {
				return fmt.Sprint(slices.Max(rounds))
			}
			return ""
		}))
	}
	ratioTitle := "speed-up"
	if s.Topic.Peers {
		ratioTitle = "loop's speed-up"
	} else if !isTime(s.About) {
		ratioTitle = "fewer by"
	}
	return append(columns,
		textColumn("reference", true, f.reference),
		column{render.Column{Title: ratioTitle, Right: true}, f.speedUp})
}

func (f *Finding) mainFigure(r *row) (cell render.Cell) {
	summary, ok := r.summary(f.Scenario.About)
	if !ok {
		return cell
	}
	cell.Text = format(f.Scenario.About, summary.Center)
	if f.clock == scenarios.Real {
		cell.Text += " ±" + spread(summary)
	}
	for _, warning := range summary.Warnings {
		cell.Notes = append(cell.Notes, warning.Error())
	}
	return cell
}

// spread returns the interval as benchstat does or, if that would be thousands
// of percent, as a factor.
func spread(s benchmath.Summary) string {
	if factor := s.Hi / s.Center; s.Lo > 0 && factor >= 10 && !math.IsInf(factor, 0) {
		return fmt.Sprintf("%.0f×", factor)
	}
	return s.PctRangeString()
}

// reference returns the published figure, which was measured on an event loop.
func (f *Finding) reference(r *row) string {
	switch {
	case r.Style.Reference == 0:
		return ""
	case f.Scenario.About != scenarios.Lag:
		return round(seconds(r.Style.Reference.Seconds()))
	case r.Engine == scenarios.Go:
		return ""
	}
	return "over " + round(seconds(r.Style.Reference.Seconds()))
}

// ratio returns how many times better r is than its baseline or, between
// engines, the baseline than r. It is NaN where there is no such figure.
func (f *Finding) ratio(r *row, m *scenarios.Metric) float64 {
	base := f.baseline(r)
	a, b := base.median(m), r.median(m)
	switch {
	case base == r || !(a > 0 && b > 0):
		return math.NaN()
	case f.Scenario.Topic.Peers:
		return b / a
	}
	return a / b
}

func (f *Finding) speedUp(r *row) render.Cell {
	m := f.Scenario.About
	ratio := f.ratio(r, m)
	if math.IsNaN(ratio) {
		return render.Cell{}
	}
	cell := render.Cell{Text: times(ratio), Tone: render.Good}
	test := r.method().Compare(f.baseline(r).values(m), r.values(m))
	if f.clock == scenarios.Real {
		cell.Text += fmt.Sprintf(" p=%.3f", test.P)
	}
	switch {
	case test.P > test.Alpha || math.Abs(ratio-1) < 0.05:
		cell.Tone = render.Muted
	case ratio < 1:
		cell.Tone = render.Bad
	}
	return cell
}
