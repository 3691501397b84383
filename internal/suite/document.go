package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// Blocks returns the whole run as a document. HTML is a page, with the verdict
// first. Elsewhere tables are printed as they are measured, and the verdict ends them.
func (run *Run) Blocks(format render.Format) []render.Block {
	if format == render.HTML {
		title := run.verdict()
		title.Level, title.Text = 1, "Benchmarks. "+title.Text
		return run.page(title, "")
	}
	blocks := []render.Block{Legend(run.clock())}
	for _, f := range run.Findings {
		blocks = append(blocks, f.Blocks(format)...)
	}
	return append(blocks, run.Ending(format)...)
}

// Blocks returns the finding as text, or as Markdown that has no files beside it.
func (f *Finding) Blocks(format render.Format) []render.Block {
	var blocks []render.Block
	for _, block := range slices.Concat(f.heading(2), f.tables(), f.timeline(), f.explanation()) {
		// A figure has its form in text, or is dropped.
		if figure, ok := block.(render.Figure); !ok {
			blocks = append(blocks, block)
		} else if figure.Lines != nil {
			blocks = append(blocks, render.Figure{Lines: figure.Lines})
		}
	}
	blocks = append(blocks, f.claims())
	if format == render.Text { // in a terminal, code would bury the figures
		return blocks
	}
	return append(blocks, f.foldedCode()...)
}

// Ending returns what follows the last table of a run.
func (run *Run) Ending(format render.Format) []render.Block {
	var blocks []render.Block
	if notice := run.CodeNotice(); notice != "" && format != render.Text {
		blocks = append(blocks, render.Paragraph(notice))
	}
	goals, _ := run.goals()
	return slices.Concat(blocks, goals, []render.Block{run.verdict()}, run.problems(), []render.Block{run.machine()})
}

// List returns a line on each scenario that has one of the cases.
func List(cases []scenarios.Case) render.Table {
	table := render.Table{Columns: []render.Column{{Title: "suite"}, {Title: "scenario"}, {Title: "question"}}}
	for _, s := range scenariosOf(cases) {
		table.Rows = append(table.Rows, []render.Cell{{Text: s.Topic.Suite}, {Text: s.Name}, {Text: s.Question}})
	}
	return table
}

// name tells a finding from the run's others.
func (f *Finding) name() string {
	if slices.ContainsFunc(f.run.Findings, func(g *Finding) bool { return g != f && g.Scenario == f.Scenario }) {
		return fmt.Sprintf("%s (%s clock, -cpu %d)", f.Scenario.Name, f.clock, f.procs)
	}
	return f.Scenario.Name
}

func (f *Finding) title() string { return f.name() + ": " + f.Scenario.Question }

func (f *Finding) heading(level int) []render.Block {
	return []render.Block{render.Heading{Level: level, Text: f.title(), Linked: true}}
}

// claims lists the finding's claims, each with its verdict.
func (f *Finding) claims() render.List {
	var list render.List
	for _, v := range f.judge() {
		if v.failures == nil {
			list = append(list, "held: "+v.String())
		} else {
			list = append(list, "FAILED: "+v.String())
		}
	}
	return list
}

// verdict returns the heading that sums the run up.
func (run *Run) verdict() render.Heading {
	held, failed := run.Claims()
	text := fmt.Sprintf("Claims: %d held, %d failed", held, len(failed))
	switch {
	case run.Trouble != nil:
		return render.Heading{Level: 2, Text: text + "; the run is not whole", Tone: render.Bad}
	case failed != nil:
		return render.Heading{Level: 2, Text: text, Tone: render.Bad}
	}
	return render.Heading{Level: 2, Text: text, Tone: render.Good}
}

// problems returns a list of what went wrong, if anything did.
func (run *Run) problems() []render.Block {
	_, failed := run.Claims()
	return unlessEmpty(slices.Concat(failed, run.Trouble))
}

func unlessEmpty(list render.List) []render.Block {
	if len(list) == 0 {
		return nil
	}
	return []render.Block{list}
}

// machine returns the machine, the versions and the command, as far as the run
// gives them.
func (run *Run) machine() render.Facts {
	keys := []string{
		"cpu", bench.NoteCores, "goos", "goarch",
		bench.NoteGo, "node", "bun",
		"clock", bench.NoteDate, bench.NoteCommand,
	}
	var facts render.Facts
	for _, key := range keys {
		if value := strings.TrimSpace(run.facts[key]); value != "" {
			facts = append(facts, key+": "+value)
		}
	}
	return facts
}

// clock returns the clock of the run's first finding.
func (run *Run) clock() scenarios.Clock {
	if len(run.Findings) == 0 {
		return scenarios.Real
	}
	return run.Findings[0].clock
}
