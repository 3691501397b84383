package tracereport

import (
	"encoding/json"
	"io"
)

// jsonVersion changes only when a field is removed or changes its meaning.
// docs/json.md describes the format.
const jsonVersion = 1

type jsonReport struct {
	Version  int          `json:"version"`
	Kind     string       `json:"kind"`
	Limit    int          `json:"limit"`
	Notes    []string     `json:"notes"`
	Series   []jsonSeries `json:"series"`
	Requests []jsonKind   `json:"requests"`
}

type jsonSeries struct {
	Request  string  `json:"request"`
	Label    string  `json:"label"`
	Service  string  `json:"service,omitempty"`
	Within   string  `json:"within,omitempty"`
	Site     string  `json:"site,omitempty"`
	Stack    string  `json:"stack,omitempty"`
	Sequence bool    `json:"sequence"`
	Query    bool    `json:"query"`
	Count    int     `json:"count"`
	Runs     int     `json:"runs"`
	Requests int     `json:"requests"`
	Seconds  float64 `json:"seconds"`
	Together float64 `json:"together"`
	Saving   float64 `json:"saving"`
	Ceiling  float64 `json:"ceiling"`
}

type jsonKind struct {
	Name    string      `json:"name"`
	Count   int         `json:"count"`
	Median  float64     `json:"median"`
	P95     float64     `json:"p95"`
	Slowest float64     `json:"slowest"`
	Typical jsonRequest `json:"typical"`
}

type jsonRequest struct {
	Seconds      float64     `json:"seconds"`
	Rounds       int         `json:"rounds"`
	Waits        int         `json:"waits"`
	Waterfall    string      `json:"waterfall"`
	CriticalPath []jsonShare `json:"critical_path"`
}

type jsonShare struct {
	Label   string  `json:"label"`
	Service string  `json:"service,omitempty"`
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
}

// WriteJSON writes the whole report as one line of JSON.
func (r *Report) WriteJSON(w io.Writer) error {
	doc := jsonReport{
		Version: jsonVersion, Kind: "trace", Limit: r.Limit,
		Notes: append([]string{}, r.Notes...), Series: []jsonSeries{}, Requests: []jsonKind{},
	}
	for _, s := range r.Series() {
		doc.Series = append(doc.Series, jsonSeries{
			Request: s.Kind, Label: s.Label, Service: s.Service, Within: s.Within, Site: s.Site, Stack: s.Stack,
			Sequence: s.Sequence, Query: s.Query, Count: s.Count, Runs: s.Runs, Requests: s.Requests,
			Seconds: s.Time.Seconds(), Together: s.Together.Seconds(),
			Saving: s.Saving.Seconds(), Ceiling: s.Ceiling.Seconds(),
		})
	}
	for _, k := range r.Kinds {
		doc.Requests = append(doc.Requests, jsonKind{
			Name: k.Name, Count: len(k.Requests), Typical: k.jsonTypical(),
			Median: k.median().Seconds(), P95: k.percentile(95).Seconds(), Slowest: k.percentile(100).Seconds(),
		})
	}
	return json.NewEncoder(w).Encode(doc)
}

func (k *Kind) jsonTypical() jsonRequest {
	t := k.typical()
	path := t.CriticalPath()
	r := jsonRequest{
		Seconds: t.Elapsed.Seconds(), Rounds: t.Rounds(), Waits: len(t.Waits), Waterfall: t.Waterfall(path),
	}
	for _, s := range k.shares(path) {
		r.CriticalPath = append(r.CriticalPath, jsonShare{
			Label: s.Label, Service: s.Service, Count: s.count, Seconds: s.time.Seconds(),
		})
	}
	return r
}
