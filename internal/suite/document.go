package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// Blocks returns the whole run as a document. Only HTML has the verdict first:
// elsewhere tables are printed as they are measured, and the verdict ends them.
func (run *Run) Blocks(format render.Format) []render.Block {
	blocks := append([]render.Block{Legend(run.clock())}, run.Tables(format)...)
	if format == render.HTML {
		return append(append(run.verdict(1), blocks...), run.machine())
	}
	return append(blocks, run.Ending()...)
}

// Tables returns the findings, for a document that has no files beside it.
func (run *Run) Tables(format render.Format) (blocks []render.Block) {
	for _, f := range run.Findings {
		blocks = append(blocks, f.blocks(2)...)
	}
	for i, b := range blocks {
		if figure, ok := b.(render.Figure); ok {
			figure.Image = ""
			blocks[i] = figure
		}
	}
	if format == render.HTML {
		return blocks
	}
	return slices.DeleteFunc(blocks, func(b render.Block) bool {
		figure, ok := b.(render.Figure)
		return ok && figure.Lines == nil
	})
}

// List returns a line on each scenario that has one of the cases.
func List(cases []scenarios.Case) render.Table {
	table := render.Table{Columns: []render.Column{{Title: "suite"}, {Title: "scenario"}, {Title: "question"}}}
	for i, c := range cases {
		if s := c.Scenario; i == 0 || cases[i-1].Scenario != s {
			table.Rows = append(table.Rows, []render.Cell{{Text: s.Topic.Suite}, {Text: s.Name}, {Text: s.Question}})
		}
	}
	return table
}

// Ending returns what follows the last table of a run.
func (run *Run) Ending() []render.Block { return append(run.verdict(2), run.machine()) }

// Publish returns the Markdown of BENCHMARKS.md for a run on the real clock, and
// the SVG of each picture in it, by path.
func Publish(run *Run, source string) (markdown string, pictures map[string]string, err error) {
	blocks := []render.Block{
		render.Heading{Level: 1, Text: "Benchmarks"},
		render.Paragraph(fmt.Sprintf("What it costs to wait for things one after another instead of together. "+
			"Every figure comes from one run, kept in %s. Compare figures within it: on a shared machine they move between runs.", source)),
		run.machine(),
		Legend(run.clock()),
	}
	var topic *scenarios.Topic
	for _, f := range run.Findings {
		if f.Scenario.Topic != topic {
			topic = f.Scenario.Topic
			blocks = append(blocks, render.Heading{Level: 2, Text: topic.Title}, render.Paragraph("Advice: "+topic.Advice))
			if topic.Peers {
				blocks = append(blocks, render.Paragraph("Here the engines are compared: a speed-up is loop's over the row's engine, in the same style. Under 1×, loop loses."))
			}
		}
		blocks = append(blocks, f.blocks(3)...)
	}
	blocks = append(blocks, run.verdict(2)...)

	pictures = map[string]string{}
	for _, b := range blocks {
		if figure, ok := b.(render.Figure); ok {
			pictures[figure.Image] = figure.SVG
		}
	}
	var out strings.Builder
	err = render.Write(&out, render.Markdown, blocks...)
	return out.String(), pictures, err
}
