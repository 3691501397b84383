package compare

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/perf/benchunit"

	"github.com/waitbench/waitbench/internal/render"
)

// Blocks returns the tables, each after the configuration that is new in it.
func (c *Comparison) Blocks() []render.Block {
	var blocks []render.Block
	for i, t := range c.Tables {
		var facts render.Facts
		for _, s := range c.newConfig(i) {
			facts = append(facts, strings.TrimSpace(s.String()))
		}
		if len(facts) > 0 {
			blocks = append(blocks, facts)
		}
		blocks = append(blocks, t.block())
	}
	return blocks
}

func (t *Table) block() render.Table {
	out := render.Table{Columns: []render.Column{{}}}
	for i, col := range t.Columns {
		labels := col.labels()
		out.Series = append(out.Series, strings.Join(labels, " "))
		out.Columns = append(out.Columns, render.Column{Above: labels, Title: t.Unit.Name, Right: true})
		if i > 0 {
			out.Columns = append(out.Columns, render.Column{Title: "vs base", Right: true}, render.Column{})
		}
	}

	// Intervals are padded to one width, so that the values before them align.
	widths := make([]int, len(t.Columns))
	intervals := make([]string, 0, len(t.Rows)*len(t.Columns))
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			if cell != nil {
				interval := cell.Summary.PctRangeString()
				intervals = append(intervals, interval)
				widths[i] = max(widths[i], utf8.RuneCountInString(interval))
			}
		}
	}

	class := benchunit.ClassOf(t.Unit.Name)
	for _, row := range t.Rows {
		cells := append(make([]render.Cell, 0, len(out.Columns)), render.Cell{Text: row.Name})
		plot := make(render.Plot, len(row.Cells))
		scale := row.scale(class)
		for i, cell := range row.Cells {
			var value render.Cell
			if cell != nil {
				interval := intervals[0]
				intervals = intervals[1:]
				pad := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(interval))
				value.Text = scale.Format(cell.Summary.Center) + " ± " + pad + interval
				value.Notes = texts(cell.Summary.Warnings)
				plot[i] = cell.Values
			}
			cells = append(cells, value)
			if i > 0 {
				delta, test := row.changeCells(i, t.Unit.Better)
				cells = append(cells, delta, test)
			}
		}
		out.Rows = append(out.Rows, cells)
		out.Plots = append(out.Plots, plot)
	}
	if len(t.Rows) > 1 {
		out.Rows = append(out.Rows, t.geomeanCells(class, widths))
		out.Plots = append(out.Plots, nil)
	}
	return out
}

func (r Row) scale(class benchunit.Class) benchunit.Scaler {
	centers := make([]float64, 0, 8)
	for _, cell := range r.Cells {
		if cell != nil {
			centers = append(centers, cell.Summary.Center)
		}
	}
	return benchunit.CommonScale(centers, class)
}

func (r Row) changeCells(i int, better Direction) (delta, test render.Cell) {
	if r.Cells[i] == nil || r.Cells[i].Change == nil {
		return delta, test
	}
	change := r.Cells[i].Change
	delta = render.Cell{Text: r.delta(i)}
	switch r.verdict(i, better) {
	case improved:
		delta.Tone = render.Good
	case worsened:
		delta.Tone = render.Bad
	}
	test = render.Cell{Text: "(" + change.String() + ")", Tone: render.Muted, Notes: texts(change.Warnings)}
	return delta, test
}

func (t *Table) geomeanCells(class benchunit.Class, intervalWidths []int) []render.Cell {
	cells := []render.Cell{{Text: "geomean"}}
	for i, col := range t.Columns {
		var value render.Cell
		if !math.IsNaN(col.Geomean) {
			value.Text = benchunit.Scale(col.Geomean, class) + "   " + strings.Repeat(" ", intervalWidths[i])
		}
		cells = append(cells, value)
		if i > 0 {
			cells = append(cells, render.Cell{Text: col.delta()}, render.Cell{})
		}
		cells[len(cells)-1].Notes = texts(col.Warnings)
	}
	return cells
}

func (c Column) labels() []string {
	values := make([]string, len(c.Labels))
	for i, label := range c.Labels {
		values[i] = label.Value
	}
	return values
}

func (c Column) delta() string {
	if math.IsNaN(c.Ratio) {
		return "?"
	}
	return fmt.Sprintf("%+.2f%%", (c.Ratio-1)*100)
}

func texts(warnings []error) []string {
	var all []string
	for _, w := range warnings {
		all = append(all, w.Error())
	}
	return all
}
