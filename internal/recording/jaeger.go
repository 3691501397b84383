package recording

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A jaegerTrace is a trace as Jaeger's query API and UI give it.
type jaegerTrace struct {
	TraceID   string                   `json:"traceID"`
	Spans     []jaegerSpan             `json:"spans"`
	Processes map[string]jaegerProcess `json:"processes"`
}

type jaegerProcess struct {
	Service string `json:"serviceName"`
}

// A jaegerSpan drops its tags as it is read, since one object may hold a million.
type jaegerSpan struct {
	span
	process string
}

func (s *jaegerSpan) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var raw struct {
		Trace      string `json:"traceID"`
		ID         string `json:"spanID"`
		Name       string `json:"operationName"`
		Parent     string `json:"parentSpanID"`
		References []struct {
			Type  string `json:"refType"`
			Trace string `json:"traceID"`
			ID    string `json:"spanID"`
		} `json:"references"`
		Start    *integer `json:"startTime"` // 0 is a time
		Duration integer  `json:"duration"`
		Tags     []struct {
			Key   string `json:"key"`
			Value scalar `json:"value"`
		} `json:"tags"`
		ProcessID string        `json:"processID"`
		Process   jaegerProcess `json:"process"`
	}
	if err := json.UnmarshalDecode(d, &raw); err != nil {
		return err
	}
	var a attributes
	for _, tag := range raw.Tags {
		a.set(tag.Key, tag.Value)
	}
	role := roleOf(a.kind)
	s.process = raw.ProcessID
	s.span = span{
		trace: raw.Trace, id: raw.ID, parent: raw.Parent, end: untimed,
		role: role, service: raw.Process.Service, call: describe(raw.Name, role, a),
	}
	if raw.Start != nil {
		s.start = raw.Start.microseconds()
		s.end = s.start + raw.Duration.microseconds()
	}
	// A span that only follows from another is no part of it.
	for _, ref := range raw.References {
		if s.parent == "" && ref.Type == "CHILD_OF" && plainID(ref.Trace) == plainID(raw.Trace) {
			s.parent = ref.ID
		}
	}
	return nil
}

func (t jaegerTrace) appendTo(spans []span) []span {
	for _, s := range t.Spans {
		if process, ok := t.Processes[s.process]; ok {
			s.service = process.Service
		}
		if s.id != "" { // it was read to its end
			spans = append(spans, s.span)
		}
	}
	return spans
}
