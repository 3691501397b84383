// Package compare arranges benchmark results in tables, with benchstat's
// summaries, deltas and p-values.
package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchproc"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// A Layout says where each result goes. Its fields are benchstat's flags, in
// the syntax of golang.org/x/perf/benchproc/syntax.
type Layout struct {
	Table, Row, Col, Ignore, Filter string
}

// A Builder collects results for a [Comparison].
type Builder struct {
	filter                *benchproc.Filter
	tableBy, rowBy, colBy *benchproc.Projection
	residue               *benchproc.Projection // the keys that are neither shown nor ignored
	unit                  *benchproc.Field

	grids map[benchproc.Key]*grid // by table
	nans  []string                // the benchmarks and units that had a NaN

	// Projecting a result costs more than parsing it, so each name is
	// projected once for as long as the configuration stays the same.
	config []benchfmt.Config
	routes map[string][]route
	// Nor is a name looked up again while it repeats.
	lastName   string
	lastRoutes []route
}

// A grid holds the cells of one table.
type grid struct {
	cells map[place]*Cell
	order []place // as first seen
}

type place struct{ row, col benchproc.Key }

// A route leads one value of a result to its cell.
type route struct {
	unit   string
	cell   *Cell // nil if the filter drops the value
	sawNaN bool
}

// NewBuilder returns a Builder, or an error that names the flag at fault.
func NewBuilder(l Layout) (*Builder, error) {
	b := &Builder{grids: map[benchproc.Key]*grid{}}
	var err error
	if b.filter, err = benchproc.NewFilter(l.Filter); err != nil {
		return nil, fmt.Errorf("parsing -filter: %w", err)
	}
	var parser benchproc.ProjectionParser
	if b.tableBy, b.unit, err = parser.ParseWithUnit(l.Table, b.filter); err != nil {
		return nil, fmt.Errorf("parsing -table: %w", err)
	}
	if b.rowBy, err = parser.Parse(l.Row, b.filter); err != nil {
		return nil, fmt.Errorf("parsing -row: %w", err)
	}
	if b.colBy, err = parser.Parse(l.Col, b.filter); err != nil {
		return nil, fmt.Errorf("parsing -col: %w", err)
	}
	if _, err = parser.Parse(l.Ignore, b.filter); err != nil {
		return nil, fmt.Errorf("parsing -ignore: %w", err)
	}
	b.residue = parser.Residue()
	return b, nil
}

// Add adds the values of a result, which it does not keep.
func (b *Builder) Add(r *benchfmt.Result) {
	if b.routes == nil || !benchfile.SameConfig(b.config, r.Config) {
		b.config = r.Clone().Config
		b.routes = map[string][]route{}
		b.lastRoutes = nil
	}
	if b.lastRoutes == nil || b.lastName != string(r.Name) {
		b.lastName = string(r.Name)
		b.lastRoutes = b.routes[b.lastName]
	}
	routes := b.lastRoutes
	if !slices.EqualFunc(routes, r.Values, func(to route, v benchfmt.Value) bool { return to.unit == v.Unit }) {
		routes = b.route(r)
		b.routes[b.lastName] = routes
		b.lastRoutes = routes
	}
	for i, v := range r.Values {
		to := &routes[i]
		switch {
		case to.cell == nil: // the filter drops it
		case !math.IsNaN(v.Value):
			to.cell.Values = append(to.cell.Values, v.Value)
		case !to.sawNaN:
			to.sawNaN = true
			to.cell.warn(errNaN)
			warning := fmt.Sprintf("%s: %s: %s is NaN, and is left out", r.GetConfig(fileKey), r.Name, v.Unit)
			b.nans = append(b.nans, warning)
		}
	}
}

// Reader returns a reader that adds the results of a file to b.
func (b *Builder) Reader(label string) benchfile.Reader {
	return benchfile.Reader{Label: label, Result: b.Add, Pool: fileConfig}
}

// fileConfig returns all that benchstat can tell results of one name apart by.
func fileConfig(r *benchfmt.Result) string {
	var lines []string
	for _, c := range r.Config {
		if c.File {
			lines = append(lines, c.Key+": "+string(c.Value))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// Shows reports whether the samples of m pass the filter.
func (b *Builder) Shows(m benchfile.Mix) bool {
	match, _ := b.filter.Match(m.Result()) // no filter that parses can fail
	return match.Any()
}

var errNaN = errors.New("NaN samples are left out")

func (b *Builder) route(r *benchfmt.Result) []route {
	routes := make([]route, len(r.Values))
	for i, v := range r.Values {
		routes[i].unit = v.Unit
	}
	match, _ := b.filter.Match(r) // no filter that parses can fail
	if !match.Any() {
		return routes
	}
	// Projections order their keys as they first see them, so they must not
	// see what the filter drops.
	kept := r
	if !match.All() {
		kept = r.Clone()
		match.Apply(kept)
	}
	tables := b.tableBy.ProjectValues(kept)
	at := place{b.rowBy.Project(kept), b.colBy.Project(kept)}
	residue := b.residue.Project(kept)
	for i := range routes {
		if !match.Test(i) {
			continue
		}
		g := b.grids[tables[0]]
		if g == nil {
			g = &grid{cells: map[place]*Cell{}}
			b.grids[tables[0]] = g
		}
		tables = tables[1:]
		cell := g.cells[at]
		if cell == nil {
			cell = &Cell{Values: make([]float64, 0, 10), residue: residue} // -count 10 is usual
			g.cells[at] = cell
			g.order = append(g.order, at)
		}
		if residue != cell.residue {
			cell.others = append(cell.others, residue)
		}
		routes[i].cell = cell
	}
	return routes
}
