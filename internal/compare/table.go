package compare

import (
	"errors"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
	"golang.org/x/perf/benchproc"
)

// A Comparison is a sequence of tables.
type Comparison struct {
	Method   Method
	Tables   []*Table
	Warnings []string // about the input as a whole
}

// A Table compares each of its columns with the first, in one unit.
type Table struct {
	Config  []Setting // what its results share; every table has the same keys
	Unit    Unit
	Columns []Column
	Rows    []Row
}

// A Setting is the value of a key, such as "goos" or "/size".
type Setting struct{ Key, Value string }

// A Column is the heading of a column, and its summary over all rows.
type Column struct {
	Labels   []Setting
	Geomean  float64 // of the cells' centers, or NaN
	Ratio    float64 // the geomean of their ratios to the first column, or NaN
	Warnings []error
}

// A Row has a cell, or nil, for each column.
type Row struct {
	Name  string
	Cells []*Cell
}

// A Cell is the samples of one row and column.
type Cell struct {
	Values []float64 // in ascending order
	// Summary has all the warnings about the samples.
	Summary benchmath.Summary
	// Change compares the cell with the first of its row. It is nil in the
	// first column, and where that is empty.
	Change *benchmath.Comparison

	// The keys that are neither shown nor ignored should not vary in a cell.
	residue benchproc.Key
	others  []benchproc.Key
}

func (c *Cell) warn(err error) {
	if !slices.Contains(c.Summary.Warnings, err) {
		c.Summary.Warnings = append(c.Summary.Warnings, err)
	}
}

// Compare finishes the Builder's work. Whether a unit is exact comes from
// units, not from m.
func (b *Builder) Compare(m Method, units benchfmt.UnitMetadataMap) *Comparison {
	c := &Comparison{Method: m, Warnings: b.nans}
	b.routes = nil
	tables := slices.Collect(maps.Keys(b.grids))
	benchproc.SortKeys(tables)
	for _, key := range tables {
		t := b.grids[key].arrange()
		delete(b.grids, key)
		if len(t.Rows) == 0 {
			continue
		}
		t.Unit = UnitOf(key.Get(b.unit), units)
		t.Config = slices.DeleteFunc(settings(key), func(s Setting) bool { return s.Key == b.unit.Name })
		m.Exact = t.Unit.Exact
		t.summarize(m)
		c.Tables = append(c.Tables, t)
	}
	return c
}

func settings(key benchproc.Key) []Setting {
	var all []Setting
	for _, f := range key.Projection().FlattenedFields() {
		all = append(all, Setting{f.Name, key.Get(f)})
	}
	return all
}

// arrange puts the cells that have samples in rows and columns.
func (g *grid) arrange() *Table {
	filled := slices.DeleteFunc(g.order, func(at place) bool { return len(g.cells[at].Values) == 0 })
	rowKeys, rows := sortedKeys(filled, func(at place) benchproc.Key { return at.row })
	colKeys, cols := sortedKeys(filled, func(at place) benchproc.Key { return at.col })
	t := &Table{Rows: make([]Row, len(rowKeys))}
	for _, key := range colKeys {
		t.Columns = append(t.Columns, Column{Labels: settings(key)})
	}
	for i, key := range rowKeys {
		t.Rows[i] = Row{Name: key.StringValues(), Cells: make([]*Cell, len(colKeys))}
	}
	for _, at := range filled {
		t.Rows[rows[at.row]].Cells[cols[at.col]] = g.cells[at]
	}
	return t
}

// sortedKeys returns the distinct keys of places, and the index of each. Keys
// mostly sort as they were first seen, so starting from that order is quick.
func sortedKeys(places []place, keyOf func(place) benchproc.Key) ([]benchproc.Key, map[benchproc.Key]int) {
	var keys []benchproc.Key
	index := map[benchproc.Key]int{}
	for _, at := range places {
		key := keyOf(at)
		if _, ok := index[key]; !ok {
			index[key] = len(keys)
			keys = append(keys, key)
		}
	}
	benchproc.SortKeys(keys)
	for i, key := range keys {
		index[key] = i
	}
	return keys, index
}

func (t *Table) summarize(m Method) {
	var wg sync.WaitGroup
	for rows := range slices.Chunk(t.Rows, len(t.Rows)/runtime.GOMAXPROCS(0)+1) {
		wg.Go(func() {
			for _, row := range rows {
				row.summarize(m)
			}
		})
	}
	wg.Wait()
	for i := range t.Columns {
		t.summarizeColumn(i)
	}
}

func (r Row) summarize(m Method) {
	for i, cell := range r.Cells {
		if cell == nil {
			continue
		}
		varying := benchproc.NonSingularFields(append(cell.others, cell.residue))
		if len(varying) > 0 {
			names := make([]string, len(varying))
			for j, f := range varying {
				names[j] = f.Name
			}
			cell.warn(errors.New("benchmarks vary in " + strings.Join(names, ", ")))
		}
		slices.Sort(cell.Values)
		summary := m.Summarize(cell.Values)
		summary.Warnings = append(cell.Summary.Warnings, summary.Warnings...)
		cell.Summary = summary
		if base := r.Cells[0]; i > 0 && base != nil {
			cell.Change = new(m.Compare(base.Values, cell.Values))
		}
	}
}

func (t *Table) summarizeColumn(i int) {
	var centers, ratios []float64
	unmatched, fromZero := false, false
	for _, row := range t.Rows {
		base, cell := row.Cells[0], row.Cells[i]
		if cell == nil {
			unmatched = unmatched || base != nil
			continue
		}
		centers = append(centers, cell.Summary.Center)
		switch {
		case base == nil: // nothing to compare with
		case base.Summary.Center == cell.Summary.Center:
			ratios = append(ratios, 1) // zero to zero too
		case base.Summary.Center == 0:
			fromZero = true
		default:
			ratios = append(ratios, cell.Summary.Center/base.Summary.Center)
		}
	}

	col := &t.Columns[i]
	warnIf := func(cond bool, text string) {
		if cond {
			col.Warnings = append(col.Warnings, errors.New(text))
		}
	}
	col.Geomean, col.Ratio = stats.GeoMean(centers), math.NaN()
	warnIf(unmatched, "benchmark set differs from baseline; geomeans may not be comparable")
	warnIf(math.IsNaN(col.Geomean), "summaries must be >0 to compute geomean")
	if i > 0 && !fromZero {
		col.Ratio = stats.GeoMean(ratios)
		warnIf(math.IsNaN(col.Ratio), "ratios must be >0 to compute geomean")
	}
}

// newConfig returns the "key: value" lines of table i that the table before it
// does not share.
func (c *Comparison) newConfig(i int) []Setting {
	var changed []Setting
	for j, s := range c.Tables[i].Config {
		if i == 0 || s != c.Tables[i-1].Config[j] {
			changed = append(changed, s)
		}
	}
	return changed
}

func (s Setting) String() string { return s.Key + ": " + s.Value }

// delta is the change from the first cell of a row to cell i, or "~" for noise.
func (r Row) delta(i int) string {
	return r.Cells[i].Change.FormatDelta(r.Cells[0].Summary.Center, r.Cells[i].Summary.Center)
}

// A verdict says which way a cell differs significantly from the first of its
// row. It is spelled as in JSON.
type verdict string

const (
	noVerdict verdict = ""
	improved  verdict = "better"
	worsened  verdict = "worse"
)

func (r Row) verdict(i int, better Direction) verdict {
	cell := r.Cells[i]
	if cell.Change == nil || cell.Change.P > cell.Change.Alpha {
		return noVerdict
	}
	gain := (cell.Summary.Center - r.Cells[0].Summary.Center) * float64(better)
	switch {
	case gain > 0:
		return improved
	case gain < 0:
		return worsened
	}
	return noVerdict
}
