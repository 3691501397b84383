package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/internal/render"
)

const (
	question   = "What does it cost to wait for things one after another instead of together?"
	aboutTitle = "About this run"
)

// Publish returns the Markdown of BENCHMARKS.md for a run that is kept in the
// file source, and the SVG of each picture in it, by path.
func Publish(run *Run, source string) (markdown string, pictures map[string]string, err error) {
	blocks := run.page(render.Heading{Level: 1, Text: "Benchmarks"}, source)
	blocks = append(blocks, run.verdict())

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

// page returns the run as a page to read from the top: the headline results,
// the contents, each topic, and how it was all measured. The source may be empty.
func (run *Run) page(title render.Heading, source string) []render.Block {
	goals, goalsSummary := run.goals()
	blocks := append([]render.Block{title}, run.problems()...)
	blocks = append(blocks, question+" "+layoutLegend[run.clock()])
	if table := run.headlines(); table.Rows != nil {
		blocks = append(blocks, table)
	}
	if notices := strings.TrimSpace(goalsSummary + " " + run.CodeNotice()); notices != "" {
		blocks = append(blocks, render.Paragraph(notices))
	}

	contents, topics := run.topics()
	if goals != nil {
		contents = append(contents, render.Section{Heading: goalsTitle})
	}
	contents = append(contents, render.Section{Heading: aboutTitle})
	blocks = append(blocks, contents)

	return slices.Concat(blocks, topics, goals, run.about(source))
}

// headlines has a row for each headline scenario, with its baseline and its best style.
func (run *Run) headlines() render.Table {
	table := render.Table{Columns: []render.Column{
		{Title: "question"}, {Title: "the slow way"}, {Title: "the fast way"}, {Title: "gain"},
	}}
	for _, f := range run.Findings {
		best, g := f.best()
		if !f.isHeadline() || best == nil {
			continue
		}
		m := f.Scenario.About
		figure := func(r *row) render.Cell {
			return render.Cell{Text: fmt.Sprintf("%s (%s)", r.figure(m).Text, r.label())}
		}
		table.Rows = append(table.Rows, []render.Cell{
			{Text: f.Scenario.Question},
			figure(f.baseline(best)),
			figure(best),
			g.cell(fmt.Sprintf("%s on %s", g, best.Engine)),
		})
	}
	return table
}

// best returns the first of the rows that gain most on the first engine, or nil if none gains.
func (f *Finding) best() (*row, gain) {
	var best *row
	most := gain{ratio: 1}
	for _, r := range f.rows {
		g, ok := f.gain(r, f.Scenario.About)
		if ok && r.Engine == f.engines()[0] && g.ratio > level*most.ratio {
			best, most = r, g
		}
	}
	return best, most
}

// topics returns each topic's advice and findings, and a line of the contents for it.
func (run *Run) topics() (contents render.Contents, blocks []render.Block) {
	for i, f := range run.Findings {
		if topic := f.Scenario.Topic; i == 0 || topic != run.Findings[i-1].Scenario.Topic {
			contents = append(contents, render.Section{Heading: topic.Title})
			blocks = append(blocks, render.Heading{Level: 2, Text: topic.Title, Linked: true})
			blocks = append(blocks, render.Paragraph(topic.Advice))
			if f.isHeadline() && slices.ContainsFunc(run.Findings, (*Finding).hasCode) {
				blocks = append(blocks, render.Paragraph(worldLegend))
			}
		}
		entry := &contents[len(contents)-1]
		entry.Parts = append(entry.Parts, render.Link{Text: f.name(), Heading: f.title()})
		blocks = append(blocks, f.section()...)
		blocks = append(blocks, f.foldedClaims())
	}
	return contents, blocks
}

func (f *Finding) isHeadline() bool { return f.Scenario.Topic.Suite == bench.Headline }

// section returns a finding's part of the page. A headline leads from its code
// to its waits and its figures; any other has the figures first.
func (f *Finding) section() []render.Block {
	if f.isHeadline() {
		return slices.Concat(f.heading(3), f.code(javaScript, loopGo), f.timeline(), f.tables(),
			f.explanation(), f.code(plainGo))
	}
	return slices.Concat(f.heading(3), f.tables(), f.explanation(), f.foldedCode())
}

// foldedClaims returns the claims, folded away unless one failed.
func (f *Finding) foldedClaims() render.Block {
	if slices.ContainsFunc(f.judge(), func(v verdict) bool { return v.failures != nil }) {
		return f.claims()
	}
	summary := fmt.Sprintf("Claims: %d held", len(f.claims()))
	return render.Details{Summary: summary, Blocks: []render.Block{f.claims()}, Closed: true}
}

// about says how to read the figures, and where they come from.
func (run *Run) about(source string) []render.Block {
	advice := "Compare figures within one run: on a shared machine they move between runs."
	if source != "" {
		advice = "The samples are kept in " + source + ". " + advice
	}
	return []render.Block{
		render.Heading{Level: 2, Text: aboutTitle, Linked: true},
		figureLegend[run.clock()],
		render.Paragraph(claimLegend),
		render.Paragraph(advice),
		run.machine(),
	}
}
