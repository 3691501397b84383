package recording

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An otlpExport is a batch of spans in OTLP's JSON.
type otlpExport struct {
	ResourceSpans []otlpResource `json:"resourceSpans"`
	Batches       []otlpResource `json:"batches"` // Tempo's name
}

type otlpResource struct {
	Resource struct {
		Attributes []otlpAttribute `json:"attributes"`
	} `json:"resource"`
	Scopes    []otlpScope `json:"scopeSpans"`
	Libraries []otlpScope `json:"instrumentationLibrarySpans"` // before OTLP 0.15, and from Grafana
}

type otlpScope struct {
	Spans []otlpSpan `json:"spans"`
}

type otlpAttribute struct {
	Key   string `json:"key"`
	Value struct {
		String scalar `json:"stringValue"`
		Int    scalar `json:"intValue"`
	} `json:"value"`
}

func fromOTLP(list []otlpAttribute) attributes {
	var a attributes
	for _, attribute := range list {
		a.set(attribute.Key, attribute.Value.String+attribute.Value.Int)
	}
	return a
}

// An otlpSpan drops its attributes as it is read, since one object may hold a million.
type otlpSpan struct{ span }

func (s *otlpSpan) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var raw struct {
		Trace      string          `json:"traceId"`
		ID         string          `json:"spanId"`
		Parent     string          `json:"parentSpanId"`
		Name       string          `json:"name"`
		Kind       scalar          `json:"kind"`
		Start      integer         `json:"startTimeUnixNano"`
		End        integer         `json:"endTimeUnixNano"`
		Attributes []otlpAttribute `json:"attributes"`
	}
	if err := json.UnmarshalDecode(d, &raw); err != nil {
		return err
	}
	role := roleOf(string(raw.Kind))
	s.span = span{
		trace: raw.Trace, id: raw.ID, parent: raw.Parent,
		start: time.Duration(raw.Start), end: time.Duration(raw.End),
		role: role, call: describe(raw.Name, role, fromOTLP(raw.Attributes)),
	}
	if raw.Start == 0 {
		s.end = untimed
	}
	return nil
}

func (e otlpExport) isPresent() bool {
	hasScopes := func(r otlpResource) bool { return r.Scopes != nil || r.Libraries != nil }
	return e.ResourceSpans != nil || slices.ContainsFunc(e.Batches, hasScopes)
}

func (e otlpExport) appendTo(spans []span) []span {
	for _, r := range slices.Concat(e.ResourceSpans, e.Batches) {
		service := fromOTLP(r.Resource.Attributes).service
		for _, scope := range slices.Concat(r.Scopes, r.Libraries) {
			for _, s := range scope.Spans {
				if s.id != "" { // it was read to its end
					s.service = service
					spans = append(spans, s.span)
				}
			}
		}
	}
	return spans
}
