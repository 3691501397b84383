package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The lines that mark a generated block in a Markdown file.
const (
	beginMarker = "<!-- report:begin -->"
	endMarker   = "<!-- report:end -->"
)

var codeFence = regexp.MustCompile("^(?:`{3,}|~{3,})")

// Splice returns a Markdown document with blocks in place of whatever stands
// between its markers. Every other byte stays as it is.
func Splice(doc string, blocks ...Block) (string, error) {
	var markers []string
	var from, to, offset int
	newline, fence := "\n", ""
	for line := range strings.Lines(doc) {
		text := strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
		run := codeFence.FindString(text)
		switch {
		case fence != "": // markers in a code block are an example
			if run == text && strings.HasPrefix(run, fence) {
				fence = ""
			}
		case run != "" && !strings.Contains(text[len(run):], "`"): // or it is a span of code
			fence = run
		case text == beginMarker:
			markers = append(markers, text)
			from = offset + len(line)
			if strings.HasSuffix(line, "\r\n") {
				newline = "\r\n"
			}
		case text == endMarker:
			markers = append(markers, text)
			to = offset
		}
		offset += len(line)
	}
	if !slices.Equal(markers, []string{beginMarker, endMarker}) {
		return "", fmt.Errorf("expected one line %s and, after it, one line %s; put them where the tables belong",
			beginMarker, endMarker)
	}
	var body strings.Builder
	if err := Write(&body, Markdown, blocks...); err != nil {
		return "", err
	}
	return doc[:from] + strings.ReplaceAll("\n"+body.String()+"\n", "\n", newline) + doc[to:], nil
}
