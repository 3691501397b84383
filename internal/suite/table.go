package suite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// A column is a title, and the way to fill it.
type column struct {
	render.Column
	cell func(*scenarios.Style) render.Cell
}

func numberColumn(title string, cell func(*scenarios.Style) render.Cell) column {
	return column{render.Column{Title: title, Right: true}, cell}
}

// tables returns a table for each metric that has figures, the main one first.
// Each has its chart, or else the main one has its samples: a chart's rows are
// too far apart to share their axis.
func (f *Finding) tables() []render.Block {
	var blocks []render.Block
	for _, m := range f.Scenario.Metrics() {
		main := m == f.Scenario.About
		if !main && f.find(func(r *row) bool { return len(r.values(m)) > 0 && !r.isInstant(m) }) == nil {
			continue
		}
		table, chart := f.table(m), f.chart(m)
		if main && chart == nil {
			f.plotSamples(&table)
		}
		blocks = slices.Concat(blocks, []render.Block{table}, f.tallies(m), chart)
	}
	return blocks
}

// table has a row for each style, with the engines' figures side by side. It
// leaves out the columns that are empty.
func (f *Finding) table(m *scenarios.Metric) render.Table {
	styles := f.styles()
	table := render.Table{Caption: f.caption(m), Rows: make([][]render.Cell, len(styles)), KeepColumns: true}
	for _, c := range f.columns(m) {
		if !slices.ContainsFunc(styles, func(s *scenarios.Style) bool { return c.cell(s).Text != "" }) {
			continue
		}
		table.Columns = append(table.Columns, c.Column)
		for i, style := range styles {
			table.Rows[i] = append(table.Rows[i], c.cell(style))
		}
	}
	return table
}

// caption says what the figures of a metric are.
func (f *Finding) caption(m *scenarios.Metric) string {
	if f.Scenario.PerOp {
		return m.Noun + " of one operation"
	}
	return m.Noun
}

func (f *Finding) columns(m *scenarios.Metric) []column {
	columns := []column{f.styleColumn(m)}
	for _, engine := range f.engines() {
		figure := func(s *scenarios.Style) render.Cell { return f.at(s, engine).figure(m) }
		columns = append(columns, numberColumn(string(engine), figure))
	}

	peers, main := f.Scenario.Topic.Peers, m == f.Scenario.About
	if peers {
		for _, engine := range f.rivals() {
			columns = append(columns, f.rivalColumn(engine, m))
		}
	} else if main {
		columns = append(columns, f.gainColumn())
	}
	if m == scenarios.Time && !f.Scenario.NoIdeal {
		columns = append(columns, numberColumn("ideal", ideal))
	}
	if main && !peers {
		columns = append(columns,
			numberColumn("rounds", f.rounds),
			numberColumn("reference", f.reference),
			column{render.Column{Title: "outcome"}, f.outcome})
	}
	return columns
}

// styleColumn names each style, and notes once for the row what is wrong with its samples.
func (f *Finding) styleColumn(m *scenarios.Metric) column {
	return column{render.Column{Title: "style"}, func(s *scenarios.Style) render.Cell {
		var notes []string
		for _, engine := range f.engines() {
			notes = append(notes, f.at(s, engine).doubts(m)...)
		}
		return render.Cell{Text: styleLabel(s), Notes: slices.Compact(notes)}
	}}
}

// gainColumn holds each style against its baseline.
func (f *Finding) gainColumn() column {
	engine, m := f.engines()[0], f.Scenario.About
	return numberColumn("gain on "+string(engine), func(s *scenarios.Style) render.Cell {
		r := f.at(s, engine)
		if r == nil {
			return render.Cell{}
		}
		if g, ok := f.gain(r, m); ok {
			return g.cell(g.String())
		}
		for _, other := range f.rows {
			if _, ok := f.gain(other, m); ok && f.baseline(other) == r {
				return render.Cell{Text: "baseline", Tone: render.Muted}
			}
		}
		return render.Cell{}
	})
}

// gain holds r against its baseline, if it is not that itself.
func (f *Finding) gain(r *row, m *scenarios.Metric) (_ gain, ok bool) {
	base := f.baseline(r)
	if base == r {
		return gain{}, false
	}
	return r.gainOver(base, m)
}

// rivalColumn holds loop against another engine.
func (f *Finding) rivalColumn(engine scenarios.Engine, m *scenarios.Metric) column {
	heading := render.Column{Above: []string{"loop vs"}, Title: string(engine), Right: true}
	return column{heading, func(s *scenarios.Style) render.Cell {
		g, ok := f.against(engine, s, m)
		if !ok {
			return render.Cell{}
		}
		return g.cell(g.result())
	}}
}

func ideal(s *scenarios.Style) render.Cell {
	return render.Cell{Text: trimZeros(seconds(s.Ideal.Seconds()))}
}

// rounds returns the most rounds on any engine. Only the virtual clock counts them.
func (f *Finding) rounds(s *scenarios.Style) render.Cell {
	most := 0.0
	for _, r := range f.rows {
		if rounds := r.samples["rounds/op"]; r.Style == s && len(rounds) > 0 {
			most = max(most, slices.Max(rounds))
		}
	}
	if most == 0 {
		return render.Cell{}
	}
	return render.Cell{Text: fmt.Sprint(most)}
}

// reference returns the time that the lesson printed, which only the real clock can be held against.
func (f *Finding) reference(s *scenarios.Style) render.Cell {
	if s.Reference == 0 || f.clock == scenarios.Virtual {
		return render.Cell{}
	}
	return render.Cell{Text: seconds(s.Reference.Seconds())}
}

// outcome returns a style's value, with a note if it has another on the engine go.
func (f *Finding) outcome(s *scenarios.Style) render.Cell {
	first := f.find(func(r *row) bool { return r.Style == s && r.Engine != scenarios.Go })
	onGo := f.at(s, scenarios.Go)
	cell := render.Cell{Text: cmp.Or(first, onGo).Outcome()}
	if onGo != nil && onGo.Outcome() != cell.Text {
		cell.Notes = []string{"on go: " + onGo.Outcome()}
	}
	return cell
}
