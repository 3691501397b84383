package recording

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// A Go execution trace knows nothing of requests. It says when each goroutine
// blocked, made a system call, or started or woke another, and with what stack.
// The files gotrace_*.go work out the rest:
//
//	event       what happened, as package trace decodes it
//	origin      whose code a frame is
//	stack       what a stack shows a goroutine to be doing
//	client      which library it does that through
//	wait        which of those doings make up one wait
//	goroutine   which request a goroutine works for
//	handler     where the calls of a server's handlers begin and end
//	request     the requests, once the whole trace is known
//	name        what to call the requests and the waits

// readExecutionTrace reads one Go execution trace, or several in a row.
func readExecutionTrace(in io.Reader) (Recording, error) {
	var (
		requests []tracedTimeline
		notes    []string
		started  bool // some trace had events that could be read
	)
	traces := traceSplitter{in: bufio.NewReaderSize(in, 64<<10)}
	for traces.next() {
		t := newTracker()
		err := t.read(&traces)
		switch {
		case traces.err != nil && !errors.Is(traces.err, io.ErrUnexpectedEOF):
			return Recording{}, traces.err
		case err != nil && !traces.ended && !t.started:
			return Recording{}, err
		case err != nil && !traces.ended:
			notes = append(notes, err.Error()+". What came before the damage is used")
			if _, err := io.Copy(io.Discard, &traces); err != nil {
				return Recording{}, err
			}
		case err != nil || traces.err != nil || !t.started:
			notes = append(notes, cutOffNote)
		}
		requests, started = t.finish(requests), started || t.started
	}
	if !started {
		return Recording{}, errCutOffEarly
	}

	r := withoutFragments(requests)
	r.Notes, r.Damaged = append(slices.Compact(notes), r.Notes...), len(notes) > 0
	return r, nil
}

const (
	wholeParts = "Go writes a trace in parts of about a second, and only whole parts can be read; " +
		"let the program call trace.Stop, or the download finish"
	cutOffNote = "it is cut off. " + wholeParts
)

var errCutOffEarly = errors.New("the execution trace is cut off within its first part. " + wholeParts)

// A trace begins with a header such as "go 1.26 trace\x00\x00\x00".
const (
	traceHeaderStart = "go 1."
	traceHeaderEnd   = " trace\x00\x00\x00"
	traceHeaderSize  = 16
)

func isTraceHeader(b []byte) bool {
	return bytes.HasPrefix(b, []byte(traceHeaderStart)) && bytes.HasSuffix(b, []byte(traceHeaderEnd))
}

// A traceSplitter reads traces that were pasted together, one at a time.
type traceSplitter struct {
	in      *bufio.Reader
	atStart bool  // of a trace, whose own header does not end it
	ended   bool  // Read has returned io.EOF for this trace
	err     error // from in, other than io.EOF
}

// next moves on to the next trace, and reports whether there is one.
func (s *traceSplitter) next() bool {
	s.atStart, s.ended = true, false
	return len(s.peek(1)) > 0
}

// Read reads as far as the header of the next trace.
func (s *traceSplitter) Read(p []byte) (int, error) {
	n := min(len(p), s.in.Size()-traceHeaderSize)
	ahead := s.peek(n + traceHeaderSize)
	from := 0
	if s.atStart {
		from = min(1, len(ahead))
	}
	n = min(n, from+nextTraceHeader(ahead[from:]))
	if n == 0 {
		s.ended = true
		return 0, io.EOF
	}
	s.atStart = false
	return s.in.Read(p[:n])
}

func (s *traceSplitter) peek(n int) []byte {
	ahead, err := s.in.Peek(n)
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return ahead
}

// nextTraceHeader returns the index of the first header in data, or len(data).
func nextTraceHeader(data []byte) int {
	for from := 0; ; {
		i := bytes.Index(data[from:], []byte(traceHeaderEnd))
		if i < 0 {
			return len(data)
		}
		from += i + len(traceHeaderEnd)
		start := from - traceHeaderSize
		if start >= 0 && isTraceHeader(data[start:from]) {
			return start
		}
	}
}
