// Package recording reads what programs record of their own runs, and finds the
// requests in it and the waits of each.
//
// It reads Go execution traces, and spans as OTLP, Jaeger or Zipkin JSON or from
// Go's stdouttrace exporter. It tells them apart by content.
package recording

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A Request is one piece of work that a program did for somebody.
type Request struct {
	// Kind is the same for requests that ask for the same thing.
	Kind string
	timeline.Timeline
}

// A Recording is the requests of some files.
type Recording struct {
	Requests []Request
	// Notes say what was missing from the files.
	Notes []string
	// Damaged reports that a file was cut off or damaged, or spans were left out,
	// so that a request may lack some of its waits.
	Damaged bool
}

// A Reader gathers files into a Recording. The spans of one trace may be spread
// over several. Its zero value is ready to use.
type Reader struct {
	found Recording // all but the spans
	spans spanSet
}

var errUnknownFormat = errors.New(`it is no Go execution trace, and has no spans. To record one of these:
  Go execution trace  go test -trace FILE, or curl -o FILE 'http://HOST/debug/pprof/trace?seconds=5'
  OTLP JSON           the OpenTelemetry Collector's file exporter, with format: json
  Jaeger JSON         curl -o FILE http://HOST:16686/api/traces/ID, or Download in Jaeger's UI
  Zipkin JSON         curl -o FILE http://HOST:9411/api/v2/trace/ID
  stdouttrace         save what Go's stdouttrace exporter prints`)

// Read reads one file. Its name is for messages.
func (r *Reader) Read(name string, in io.Reader) error {
	notes, err := r.read(bufio.NewReader(in))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, note := range notes {
		r.found.Notes = append(r.found.Notes, name+": "+note)
	}
	return nil
}

func (r *Reader) read(in *bufio.Reader) (notes []string, err error) {
	if bytes.HasPrefix(head(in), []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("it starts as gzip does, and cannot be unpacked: %w", err)
		}
		in = bufio.NewReader(unzipped)
	}
	if isTraceHeader(head(in)) {
		traced, err := readExecutionTrace(in)
		r.found.Requests = append(r.found.Requests, traced.Requests...)
		r.found.Damaged = r.found.Damaged || traced.Damaged
		return traced.Notes, err
	}
	return r.spans.read(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
}

// head returns the bytes that tell formats apart, and leaves them to be read.
func head(in *bufio.Reader) []byte {
	b, _ := in.Peek(traceHeaderSize) // the next read meets the same error
	return b
}

// Recording returns what the files hold. Call it once, after the last Read.
func (r *Reader) Recording() Recording {
	spans := r.spans.recording()
	return Recording{
		Requests: slices.Concat(r.found.Requests, spans.Requests),
		Notes:    slices.Concat(r.found.Notes, spans.Notes),
		Damaged:  r.found.Damaged || spans.Damaged,
	}
}
