package findreport

import (
	"encoding/json"
	"io"
	"path/filepath"

	"github.com/waitbench/waitbench/internal/find"
)

// jsonVersion changes only when a field is removed or changes its meaning.
// docs/json.md describes the format.
const jsonVersion = 1

type jsonReport struct {
	Version  int           `json:"version"`
	Kind     string        `json:"kind"`
	Limit    int           `json:"limit"`
	Hidden   int           `json:"hidden"`
	Findings []jsonFinding `json:"findings"`
}

type jsonFinding struct {
	File     string      `json:"file"`
	Line     int         `json:"line"`
	Column   int         `json:"column"`
	Function string      `json:"function"`
	Kind     find.Kind   `json:"kind"`
	Advice   find.Advice `json:"advice"`
	Message  string      `json:"message"`
	Writes   bool        `json:"writes"`
	Minor    bool        `json:"minor"`
	Shared   []string    `json:"shared,omitempty"`
	Calls    []jsonCall  `json:"calls"`
	*jsonMeasurement
}

type jsonCall struct {
	Line int      `json:"line"`
	Path []string `json:"path,omitempty"`
}

type jsonMeasurement struct {
	Count   int     `json:"count"`
	Runs    int     `json:"runs"`
	Seconds float64 `json:"seconds"`
	Saving  float64 `json:"saving"`
}

// WriteJSON writes the report as one line of JSON.
func (r *Report) WriteJSON(w io.Writer) error {
	doc := jsonReport{Version: jsonVersion, Kind: "find", Limit: r.Limit, Hidden: r.Hidden, Findings: []jsonFinding{}}
	for _, e := range r.Entries {
		f := jsonFinding{
			File: filepath.ToSlash(e.File), Line: e.Position.Line, Column: e.Position.Column, Function: e.Function,
			Kind: e.Kind, Advice: e.Advice(), Message: r.message(e).String(), Writes: e.Writes(),
			Minor: e.IsMinor(), Shared: e.Shared,
		}
		for _, c := range e.Calls {
			f.Calls = append(f.Calls, jsonCall{c.Line, c.Wait.Path})
		}
		if m := e.Measured; r.Trace != nil {
			f.jsonMeasurement = &jsonMeasurement{m.Calls, m.Runs, m.Time.Seconds(), m.Saving().Seconds()}
		}
		doc.Findings = append(doc.Findings, f)
	}
	return json.NewEncoder(w).Encode(doc)
}
