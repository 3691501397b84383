package recording

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A stdoutSpan is a span as Go's stdouttrace exporter prints it.
type stdoutSpan struct {
	Title       string `json:"Name"`
	SpanContext stdoutContext
	Above       stdoutContext `json:"Parent"`
	SpanKind    scalar
	StartTime   time.Time
	EndTime     time.Time
	Attributes  stdoutAttributes
	Resource    stdoutAttributes
}

type stdoutContext struct{ TraceID, SpanID string }

// stdoutAttributes has three forms. Before OpenTelemetry 1.48 it is a list of
// {"Key": k, "Value": {"Value": v}}. From then on a span has a list of {k: v},
// and a resource has one such object.
type stdoutAttributes struct{ attributes }

func (a *stdoutAttributes) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '[' {
		return a.attributes.UnmarshalJSONFrom(d)
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for d.PeekKind() != ']' {
		var key scalar
		err := members(d, func(name string) error {
			switch name {
			case "Key":
				return key.UnmarshalJSONFrom(d)
			case "Value":
				return members(d, func(name string) error {
					if name != "Value" {
						return d.SkipValue()
					}
					return a.read(string(key), d)
				})
			}
			return a.read(name, d)
		})
		if err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

func (o *stdoutSpan) addTo(set *spanSet) {
	if o.SpanContext.SpanID == "" {
		return
	}
	role := roleOf(string(o.SpanKind))
	s := span{
		trace: o.SpanContext.TraceID, id: o.SpanContext.SpanID, parent: o.Above.SpanID,
		start: time.Duration(o.StartTime.UnixNano()), end: time.Duration(o.EndTime.UnixNano()),
		role: role, service: o.Resource.service, call: describe(o.Title, role, o.Attributes.attributes),
	}
	if o.StartTime.IsZero() || o.EndTime.IsZero() { // as under WithoutTimestamps
		s.start, s.end = 0, untimed
	}
	set.add(s)
}
