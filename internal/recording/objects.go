package recording

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
)

// An object is an outermost JSON object of any format. No two formats have a
// name in common, so the fields that get filled tell which it is.
type object struct {
	otlpExport
	Result otlpExport `json:"result"` // from Jaeger's API v3
	Trace  otlpExport `json:"trace"`  // from Tempo's API v2

	jaegerTrace
	Data []jaegerTrace `json:"data"`

	zipkinSpan
	stdoutSpan
}

// spans returns the spans of an object that may have been read only in part.
func (o *object) spans() []span {
	spans := o.otlpExport.appendTo(nil)
	spans = o.Result.appendTo(spans)
	spans = o.Trace.appendTo(spans)
	spans = o.jaegerTrace.appendTo(spans)
	for _, trace := range o.Data {
		spans = trace.appendTo(spans)
	}
	return spans
}

// isBatch reports whether the object has begun as a list of spans does.
func (o *object) isBatch() bool {
	for _, trace := range o.Data {
		if trace.TraceID != "" {
			return true
		}
	}
	isJaeger := o.TraceID != "" && o.Spans != nil
	return isJaeger || o.isPresent() || o.Result.isPresent() || o.Trace.isPresent()
}

// isSpan reports whether the object has begun as one span does.
func (o *object) isSpan() bool {
	return o.zipkinSpan.Trace != "" && o.ID != "" || o.SpanContext.SpanID != ""
}

// read adds the spans of all the JSON objects in some text. What lies between
// them is passed over: the brackets and commas of a list, and a program's logs.
func (set *spanSet) read(text io.Reader) (notes []string, err error) {
	objects := newScanner(text)
	before, damaged, firstDamage := set.count, 0, 0
	var cause error               // of the first damage, in case no span can be read
	cutOff, begun := false, false // the latter, if the object that is cut off is of spans
	var o object                  // too large to allocate for each span
	for objects.seek() {
		o = object{}
		err := objects.decode(&o)
		for _, s := range o.spans() {
			set.add(s)
		}
		_, wrongType := errors.AsType[*json.SemanticError](err)
		switch {
		case set.count > maxSpans:
			return nil, errTooManySpans
		case err == nil:
			o.zipkinSpan.addTo(set)
			o.stdoutSpan.addTo(set)
		case errors.Is(err, io.ErrUnexpectedEOF) || objects.err != nil:
			cutOff, begun = true, o.isBatch() || o.isSpan()
		case wrongType && o.isBatch():
			return nil, explain(err, objects.line)
		case o.isBatch() || o.isSpan():
			if damaged == 0 {
				firstDamage, cause = objects.line, explain(err, objects.line)
			}
			damaged++
		}
	}

	cutOff = cutOff || objects.inList || errors.Is(objects.err, io.ErrUnexpectedEOF)
	switch {
	case objects.err != nil && !errors.Is(objects.err, io.ErrUnexpectedEOF):
		return nil, objects.err
	case set.count == before && damaged > 0:
		return nil, cause
	case set.count == before && begun:
		return nil, errors.New("it is cut off before the end of its first span; export the trace again")
	case set.count == before:
		return nil, errUnknownFormat
	}
	if damaged > 0 {
		notes = append(notes, fmt.Sprintf(
			"the JSON is cut off or damaged in %d of its objects, first on line %d; the spans before each fault are used",
			damaged, firstDamage))
	}
	if cutOff {
		notes = append(notes, "it is cut off; the spans before the cut are used")
	}
	set.damaged = set.damaged || damaged > 0 || cutOff
	return notes, nil
}

// explain words an error of decoding. It leaves out the value, which may be a secret.
func explain(err error, line int) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("line %d: the value at %q is of the wrong type; correct it, or export the trace again",
			line, wrong.JSONPointer)
	}
	return fmt.Errorf("line %d: the JSON is damaged before its first span; export the trace again", line)
}
