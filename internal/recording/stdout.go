package recording

import "time"

// A stdoutSpan is a span as Go's stdouttrace exporter prints it.
type stdoutSpan struct {
	Title       string `json:"Name"`
	SpanContext stdoutContext
	Above       stdoutContext `json:"Parent"`
	SpanKind    scalar
	StartTime   time.Time
	EndTime     time.Time
	Attributes  []stdoutAttribute
	Resource    []stdoutAttribute
}

type stdoutContext struct{ TraceID, SpanID string }

type stdoutAttribute struct {
	Key   string
	Value struct{ Value scalar }
}

func fromStdout(list []stdoutAttribute) attributes {
	var a attributes
	for _, attribute := range list {
		a.set(attribute.Key, attribute.Value.Value)
	}
	return a
}

func (o *stdoutSpan) addTo(set *spanSet) {
	if o.SpanContext.SpanID == "" {
		return
	}
	role := roleOf(string(o.SpanKind))
	s := span{
		trace: o.SpanContext.TraceID, id: o.SpanContext.SpanID, parent: o.Above.SpanID,
		start: time.Duration(o.StartTime.UnixNano()), end: time.Duration(o.EndTime.UnixNano()),
		role: role, service: fromStdout(o.Resource).service, call: describe(o.Title, role, fromStdout(o.Attributes)),
	}
	if o.StartTime.IsZero() || o.EndTime.IsZero() { // as under WithoutTimestamps
		s.start, s.end = 0, untimed
	}
	set.add(s)
}
