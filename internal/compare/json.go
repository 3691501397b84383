package compare

import (
	"encoding/json"
	"io"
	"math"
	"slices"
)

// jsonVersion changes only when a field is removed or changes its meaning.
// docs/json.md describes the format.
const jsonVersion = 1

type jsonComparison struct {
	Version    int         `json:"version"`
	Kind       string      `json:"kind"`
	Alpha      float64     `json:"alpha"`
	Confidence float64     `json:"confidence"`
	Warnings   []string    `json:"warnings,omitempty"`
	Tables     []jsonTable `json:"tables"`
}

type jsonTable struct {
	Config  map[string]string `json:"config"`
	Unit    string            `json:"unit"`
	Better  string            `json:"better,omitempty"`
	Exact   bool              `json:"exact"`
	Columns []jsonColumn      `json:"columns"`
	Rows    []jsonRow         `json:"rows"`
}

type jsonColumn struct {
	Labels   map[string]string `json:"labels"`
	Geomean  *float64          `json:"geomean"`
	Change   *float64          `json:"change"`
	Warnings []string          `json:"warnings,omitempty"`
}

type jsonRow struct {
	Name  string      `json:"name"`
	Cells []*jsonCell `json:"cells"`
}

type jsonCell struct {
	Center   *float64    `json:"center"`
	Low      *float64    `json:"low"`
	High     *float64    `json:"high"`
	Samples  []float64   `json:"samples"`
	Versus   *jsonVersus `json:"vs_base,omitempty"`
	Warnings []string    `json:"warnings,omitempty"`
}

type jsonVersus struct {
	Change      *float64 `json:"change"`
	P           float64  `json:"p"`
	Significant bool     `json:"significant"`
	Verdict     verdict  `json:"verdict,omitempty"`
}

// WriteJSON writes the comparison as one line of JSON.
func (c *Comparison) WriteJSON(w io.Writer) error {
	doc := jsonComparison{
		Version: jsonVersion, Kind: "compare",
		Alpha: c.Method.Alpha, Confidence: c.Method.Confidence, Warnings: c.Warnings,
	}
	for _, t := range c.Tables {
		table := jsonTable{
			Config: object(t.Config),
			Unit:   t.Unit.Name, Better: t.Unit.Better.String(), Exact: t.Unit.Exact,
		}
		for _, col := range t.Columns {
			table.Columns = append(table.Columns, jsonColumn{
				Labels:  object(col.Labels),
				Geomean: Finite(col.Geomean), Change: Finite(col.Ratio - 1), Warnings: texts(col.Warnings),
			})
		}
		for _, row := range t.Rows {
			cells := make([]*jsonCell, len(row.Cells))
			for i, cell := range row.Cells {
				if cell != nil {
					cells[i] = row.jsonCell(i, t.Unit.Better)
				}
			}
			table.Rows = append(table.Rows, jsonRow{row.Name, cells})
		}
		doc.Tables = append(doc.Tables, table)
	}
	return json.NewEncoder(w).Encode(doc)
}

func (r Row) jsonCell(i int, better Direction) *jsonCell {
	cell := r.Cells[i]
	s := cell.Summary
	out := &jsonCell{
		Center: Finite(s.Center), Low: Finite(s.Lo), High: Finite(s.Hi),
		Samples: AllFinite(cell.Values), Warnings: texts(s.Warnings),
	}
	if c := cell.Change; c != nil {
		out.Warnings = append(out.Warnings, texts(c.Warnings)...)
		out.Versus = &jsonVersus{
			Change:      Finite(Change(r.Cells[0].Summary.Center, s.Center)),
			P:           c.P,
			Significant: c.P <= c.Alpha,
			Verdict:     r.verdict(i, better),
		}
	}
	return out
}

func object(settings []Setting) map[string]string {
	m := map[string]string{}
	for _, s := range settings {
		if s.Value != "" {
			m[s.Key] = s.Value
		}
	}
	return m
}

// Change returns the step from one value to another as a fraction of the
// first: 0.25 for a quarter more. From zero it is infinite.
func Change(from, to float64) float64 {
	if from == to {
		return 0
	}
	return (to - from) / math.Abs(from)
}

// Finite returns v, or nil if JSON has no number for it.
func Finite(v float64) *float64 {
	if notFinite(v) {
		return nil
	}
	return &v
}

// AllFinite returns those of the values for which JSON has a number.
func AllFinite(values []float64) []float64 {
	if slices.ContainsFunc(values, notFinite) {
		return slices.DeleteFunc(slices.Clone(values), notFinite)
	}
	return values
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
