package findreport

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/find"
	"github.com/waitbench/waitbench/internal/render"
)

// WriteText writes each finding as a line that an editor can jump to, with the rest indented below it.
func (r *Report) WriteText(w io.Writer) error {
	var text strings.Builder
	for _, e := range r.Entries {
		m := r.message(e)
		text.WriteString(render.Printable(e.headline(m)) + "\n")
		for _, line := range details(m) {
			text.WriteString("\t" + render.Printable(line) + "\n")
		}
		text.WriteString("\n")
	}
	text.WriteString(r.summary() + "\n")
	_, err := io.WriteString(w, text.String())
	return err
}

// Blocks returns the report as a document.
func (r *Report) Blocks() []render.Block {
	blocks := []render.Block{render.Heading{Level: 2, Text: "Waits in a row"}, render.Paragraph(r.summary())}
	for _, e := range r.Entries {
		m := r.message(e)
		blocks = append(blocks, render.Paragraph(e.headline(m)), render.List(details(m)))
	}
	return blocks
}

func (e Entry) headline(m find.Message) string {
	return fmt.Sprintf("%s:%d:%d: %s: %s", e.File, e.Position.Line, e.Position.Column, e.Function, m.Problem)
}

func details(m find.Message) []string {
	const mostPaths = 6
	lines := m.Paths
	if len(lines) > mostPaths {
		lines = append(lines[:mostPaths-1:mostPaths-1], fmt.Sprintf("and %d more", len(lines)-mostPaths+1))
	}
	lines = slices.Concat(lines, []string{m.Saving, m.Remedy, m.Caution})
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// message puts measured times in the place of rounds, where there are any.
func (r *Report) message(e Entry) find.Message {
	m := e.Message(r.Limit)
	measured := e.Measured
	if measured.Runs == 0 {
		return m
	}
	how := "together"
	if e.Advice() == find.Batch {
		how = "as a batch, at best"
	} else if lanes := r.lanes(&e.Finding); lanes > 0 {
		how = fmt.Sprintf("with %d at a time", lanes)
	}
	calls := fmt.Sprintf("%d calls", measured.Calls)
	if e.Kind == find.Loop {
		calls = fmt.Sprintf("%d passes", measured.Calls)
	}
	if measured.Runs > 1 {
		calls += fmt.Sprintf(" in %d runs", measured.Runs)
	}
	m.Saving = fmt.Sprintf("In the trace, %s took %s, and would take %s %s.",
		calls, render.Duration(measured.Time.Seconds()), render.Duration(measured.Together.Seconds()), how)
	return m
}

func (r *Report) summary() string {
	text := fmt.Sprintf("%d findings", len(r.Entries))
	if len(r.Entries) == 1 {
		text = "1 finding"
	}
	if r.Trace != nil && len(r.Entries) > 0 {
		seen := 0
		for _, e := range r.Entries {
			seen += min(e.Measured.Runs, 1)
		}
		text += fmt.Sprintf(", %d of them in the trace", seen)
		if seen == 0 {
			text += ": record one that runs this code, built from this very source"
		}
	}
	text += "."
	if r.Hidden > 0 {
		text += fmt.Sprintf(" -all shows %d more: writes, a few quick queries, and doubtful cases.", r.Hidden)
	}
	return text
}
