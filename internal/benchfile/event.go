package benchfile

import (
	"bytes"
	"encoding/json"
)

// event reads a line of go test -json, and reports whether it was one.
func (p *parser) event(line []byte) bool {
	if bytes.IndexByte(line, '{') < 0 || !bytes.Contains(line, []byte(`"Action"`)) {
		return false
	}
	line = undecorate(line)
	start := bytes.Index(line, []byte(`{"`))
	if start < 0 {
		return false
	}
	var e struct{ Action, Package, Output string }
	if err := json.Unmarshal(line[start:], &e); err != nil {
		if !bytes.Contains(line, []byte(`"Action":"output"`)) {
			return false
		}
		p.unreadable(p.line, "broken go test -json event: %v", err)
		return true
	}
	switch {
	case e.Action == "output" && e.Output != "":
		p.streamOf(e.Package).output(e.Output)
	case e.Package == "":
		return false // perhaps a program's own JSON
	case e.Action == "fail":
		p.end(Failed, p.line, "FAIL "+e.Package)
	}
	return true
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
func (s *stream) output(piece string) {
	for line := range bytes.Lines([]byte(piece)) {
		if len(s.unfinished) >= maxLine {
			return // parse reports it
		}
		s.unfinished = append(s.unfinished, line...)
		if whole, ok := bytes.CutSuffix(s.unfinished, []byte("\n")); ok {
			s.text(whole)
			s.unfinished = s.unfinished[:0]
		}
	}
}
