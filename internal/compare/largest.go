package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/waitbench/waitbench/internal/render"
)

// maxLargest is how many changes lead a page, in each direction.
const maxLargest = 10

// A change is one cell of a row against the first.
type change struct {
	table  *Table
	row    Row
	column int
}

// changes returns the significant changes, and the number of cells compared.
func (c *Comparison) changes() (worse, better []change, compared int) {
	for _, t := range c.Tables {
		for _, row := range t.Rows {
			for i, cell := range row.Cells {
				if cell == nil || cell.Change == nil {
					continue
				}
				compared++
				switch row.verdict(i, t.Unit.Better) {
				case improved:
					better = append(better, change{t, row, i})
				case worsened:
					worse = append(worse, change{t, row, i})
				}
			}
		}
	}
	return worse, better, compared
}

// headline sums up the significant changes.
func (c *Comparison) headline() render.Heading {
	worse, better, compared := c.changes()
	if compared == 0 {
		return render.Heading{Level: 1, Text: "Benchmark results"}
	}
	text := fmt.Sprintf("%d worse and %d better, of %d compared", len(worse), len(better), compared)
	return render.Heading{Level: 1, Text: text}
}

// largestChanges returns nothing for a comparison that can be seen at a glance.
func (c *Comparison) largestChanges() []render.Block {
	worse, better, compared := c.changes()
	if compared <= maxLargest {
		return nil
	}
	return append(c.section("Worse", worse), c.section("Better", better)...)
}

func (c *Comparison) section(title string, changes []change) []render.Block {
	if len(changes) == 0 {
		return nil
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(b.size(), a.size()) })
	if len(changes) > maxLargest {
		title = fmt.Sprintf("%s: the largest %d of %d", title, maxLargest, len(changes))
		changes = changes[:maxLargest]
	}

	// If the rows are from different columns or configurations, each says which.
	series := changes[0].series()
	mixed := slices.ContainsFunc(changes, func(ch change) bool { return !slices.Equal(ch.series(), series) })
	if mixed {
		series = []string{"base", "other"}
	}
	varying := c.varyingKeys()

	t := render.Table{Series: series, Columns: []render.Column{
		{Title: "benchmark"},
		{Title: "unit"},
		{Title: series[0], Right: true},
		{Title: series[1], Right: true},
		{Title: "vs base", Right: true},
	}}
	for _, ch := range changes {
		var context []string
		if mixed {
			context = append(context, ch.series()[1]+" vs "+ch.series()[0])
		}
		for _, s := range ch.table.Config {
			if varying[s.Key] && s.Value != "" {
				context = append(context, s.String())
			}
		}
		name := ch.row.Name
		if len(context) > 0 {
			name += " (" + strings.Join(context, ", ") + ")"
		}
		base, cell := ch.row.Cells[0], ch.row.Cells[ch.column]
		delta, _ := ch.row.changeCells(ch.column, ch.table.Unit.Better)
		cells := []render.Cell{{Text: name}, {Text: ch.table.Unit.Name}, ch.center(base), ch.center(cell), delta}
		t.Rows = append(t.Rows, cells)
		t.Plots = append(t.Plots, render.Plot{base.Values, cell.Values})
	}
	return []render.Block{render.Heading{Level: 2, Text: title}, t}
}

// varyingKeys returns the keys whose values are not the same in every table.
func (c *Comparison) varyingKeys() map[string]bool {
	varying := map[string]bool{}
	for i := 1; i < len(c.Tables); i++ {
		for _, s := range c.newConfig(i) {
			varying[s.Key] = true
		}
	}
	return varying
}

// size is the same for a value that doubled and one that halved, and infinite
// for a change from or to zero.
func (ch change) size() float64 {
	ratio := ch.row.Cells[ch.column].Summary.Center / ch.row.Cells[0].Summary.Center
	return math.Abs(math.Log(math.Abs(ratio)))
}

// series names the two columns.
func (ch change) series() []string {
	name := func(col Column) string { return strings.Join(col.labels(), " ") }
	return []string{name(ch.table.Columns[0]), name(ch.table.Columns[ch.column])}
}

func (ch change) center(cell *Cell) render.Cell {
	unit, value := ch.table.Unit.Name, cell.Summary.Center
	if strings.HasSuffix(unit, "sec/op") {
		return render.Cell{Text: render.Duration(value)}
	}
	return render.Cell{Text: ch.row.scale(benchunit.ClassOf(unit)).Format(value)}
}
