package benchfile

import (
	"encoding/json"
	"strings"
)

// An event is a line of go test -json.
type event struct{ Action, Package, Output string }

// parseEvent returns the event in line, which is empty if there is none.
func parseEvent(line string) (event, error) {
	start := strings.Index(line, `{"`) // a prefix may come first
	if start < 0 || !strings.Contains(line, `"Action"`) {
		return event{}, nil
	}
	var e event
	err := json.Unmarshal([]byte(line[start:]), &e)
	if err != nil && !strings.Contains(line, `"Action":"output"`) {
		return event{}, nil // it can hold no result
	}
	return e, err
}

// readLine hands the text of a line to its stream.
func (p *parser) readLine(line string) {
	e, err := parseEvent(line)
	switch {
	case err != nil:
		p.unreadable(p.line, "broken go test -json event: %v", err)
	case e.Action == "output" && e.Output != "":
		p.streamOf(e.Package).output(e.Output)
	case e.Package == "": // no event, though it may be a program's own JSON
		p.plain.text(line)
	case e.Action == "fail":
		p.end(Failed, p.line, "FAIL "+e.Package)
	}
}

func (p *parser) streamOf(pkg string) *stream {
	s := p.packages[pkg]
	if s == nil {
		p.plain.adoptConfig() // lines written ahead of the JSON hold for all of it
		s = &stream{parser: p, result: p.plain.result.Clone(), json: true}
		p.packages[pkg] = s
		p.streams = append(p.streams, s)
	}
	return s
}

// output joins the pieces in which events deliver lines.
func (s *stream) output(pieces string) {
	for piece := range strings.Lines(pieces) {
		if s.unfinished.Len() >= maxLine {
			return // parse reports it
		}
		s.unfinished.WriteString(piece)
		if line, ok := strings.CutSuffix(s.unfinished.String(), "\n"); ok {
			s.unfinished.Reset()
			s.text(undecorate(line))
		}
	}
}
