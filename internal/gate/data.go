package gate

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/waitbench/waitbench/internal/compare"
	"github.com/waitbench/waitbench/internal/render"
)

// jsonVersion changes only when a field is removed or changes its meaning.
// docs/json.md describes the format.
const jsonVersion = 1

type jsonReport struct {
	Version  int          `json:"version"`
	Kind     string       `json:"kind"`
	Verdict  string       `json:"verdict"`
	Exit     int          `json:"exit"`
	Summary  string       `json:"summary"`
	Old      string       `json:"old"`
	New      string       `json:"new"`
	Problems []Trouble    `json:"problems"`
	Notes    []string     `json:"notes"`
	Results  []jsonResult `json:"results"`
	Budgets  []jsonBudget `json:"budgets"`
	Causes   []Cause      `json:"causes"`
	Next     nextStep     `json:"next,omitzero"`
}

type jsonSubject struct {
	Package string `json:"package"`
	Name    string `json:"name"`
	Unit    string `json:"unit"`
	Status  Status `json:"status"`
}

type jsonResult struct {
	jsonSubject
	Reason     string    `json:"reason,omitempty"`
	AcceptedBy string    `json:"accepted_by,omitempty"`
	Better     string    `json:"better,omitempty"`
	Exact      bool      `json:"exact"`
	Threshold  float64   `json:"threshold"`
	Old        *float64  `json:"old"`
	New        *float64  `json:"new"`
	Change     *float64  `json:"change"`
	Low        *float64  `json:"low"`
	High       *float64  `json:"high"`
	OldSamples []float64 `json:"old_samples,omitempty"`
	NewSamples []float64 `json:"new_samples,omitempty"`
}

type jsonBudget struct {
	jsonSubject
	Value *float64 `json:"value"`
	Min   *float64 `json:"min"`
	Max   *float64 `json:"max"`
}

// WriteJSON writes the report as one line of JSON.
func (r *Report) WriteJSON(w io.Writer) error {
	finite := compare.Finite
	verdict := r.Verdict()
	// The lists are never nil, which JSON would write as null.
	doc := jsonReport{
		Version: jsonVersion, Kind: "gate",
		Verdict: verdict.String(), Exit: int(verdict), Summary: r.Headline(),
		Old: r.Old, New: r.New,
		Problems: append([]Trouble{}, r.allTroubles()...),
		Notes:    append([]string{}, r.allNotes()...),
		Results:  []jsonResult{}, Budgets: []jsonBudget{},
		Causes: append([]Cause{}, r.Causes...),
		Next:   r.nextStep(),
	}
	for _, row := range r.sorted() {
		doc.Results = append(doc.Results, jsonResult{
			jsonSubject: jsonSubject{row.Package, row.Name, row.Rule.Name, row.Status},
			Reason:      row.Reason, AcceptedBy: r.acceptedBy(row),
			Better: row.Rule.Better.String(), Exact: row.Rule.Exact, Threshold: row.Rule.Threshold,
			Old: finite(row.was), New: finite(row.is),
			Change: finite(row.Change), Low: finite(row.Low), High: finite(row.High),
			OldSamples: compare.AllFinite(row.Old), NewSamples: compare.AllFinite(row.New),
		})
	}
	for _, s := range r.Budgets {
		subject := jsonSubject{s.Package, s.Name, s.Unit, s.Status}
		doc.Budgets = append(doc.Budgets, jsonBudget{subject, finite(s.Value), finite(s.Min), finite(s.Max)})
	}
	return json.NewEncoder(w).Encode(doc)
}

// WriteCSV writes a record for each cell and broken budget. It returns what has no
// place among them: the verdict, the troubles, the causes, the notes and the next step.
func (r *Report) WriteCSV(w io.Writer) (messages []string, err error) {
	records := [][]string{{"status", "package", "name", "unit", "old", "new", "change", "low", "high", "threshold"}}
	record := func(status Status, id ID, unit string, numbers ...float64) {
		fields := make([]string, len(records[0]))
		text := render.SpreadsheetText
		n := copy(fields, []string{string(status), text(id.Package), text(id.Name), text(unit)})
		for i, v := range numbers {
			if compare.Finite(v) != nil {
				fields[n+i] = strconv.FormatFloat(v, 'g', 12, 64)
			}
		}
		records = append(records, fields)
	}
	for _, row := range r.sorted() {
		record(row.Status, row.ID, row.Rule.Name, row.was, row.is, row.Change, row.Low, row.High, row.Rule.Threshold)
	}
	for _, s := range r.Budgets {
		if s.Status != Fine {
			record(s.Status, s.ID, s.Unit, math.NaN(), s.Value)
		}
	}
	messages = []string{r.Headline()}
	for _, t := range r.allTroubles() {
		messages = append(messages, t.Message)
		messages = append(messages, t.outputLines()...)
	}
	for _, cause := range r.Causes {
		messages = append(messages, cause.lines()...)
	}
	return slices.Concat(messages, r.allNotes(), r.nextStep().lines()), csv.NewWriter(w).WriteAll(records)
}
