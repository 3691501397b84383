package suite

import (
	"slices"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/internal/listing"
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// CodeNotes returns the notes that tie a run of the cases to the code in this
// program. A page shows a scenario's code only for a run that has its digest.
func CodeNotes(cases []scenarios.Case) []bench.Note {
	var notes []bench.Note
	for _, s := range scenariosOf(cases) {
		// Code that cannot be cut out can still be measured.
		if digest, err := listing.Digest(s); err == nil {
			notes = append(notes, bench.Note{Kind: bench.NoteCode, Text: s.Name + " " + digest})
		}
	}
	return notes
}

// hasCode reports whether every result was made by the code in this program.
func (f *Finding) hasCode() bool {
	digest, err := listing.Digest(f.Scenario)
	other := f.find(func(r *row) bool { return !slices.Equal(r.digests, []string{digest}) })
	return err == nil && other == nil
}

// CodeNotice says whose code a page of the run leaves out, and why. It is empty if none.
func (run *Run) CodeNotice() string {
	var names []string
	for _, f := range run.Findings {
		if !f.hasCode() {
			names = append(names, f.name())
		}
	}
	if names == nil {
		return ""
	}
	whose := enumerate(names)
	if len(names) == len(run.Findings) {
		whose = "the styles"
	}
	return "The code of " + whose + " is left out: the run does not show that it came from today's code. " +
		"To see the code, measure again with report run."
}

// A language is the code that some engines share.
type language struct {
	title   string
	name    string // for a highlighter
	engines []scenarios.Engine
}

var (
	javaScript = language{"JavaScript", "js", []scenarios.Engine{scenarios.Node, scenarios.Bun}}
	loopGo     = language{"Go, on the event loop", "go", []scenarios.Engine{scenarios.Loop}}
	plainGo    = language{"Plain Go, with goroutines", "go", []scenarios.Engine{scenarios.Go}}
)

// code returns the code of the cases that ran. It is empty if other code may have run.
func (f *Finding) code(languages ...language) []render.Block {
	if !f.hasCode() {
		return nil
	}
	var listings []render.Block
	for _, language := range languages {
		var cases []scenarios.Case
		for _, r := range f.rows {
			if slices.Contains(language.engines, r.Engine) {
				cases = append(cases, r.Case)
			}
		}
		text, _ := listing.Of(cases) // hasCode has cut out all of them
		if text != "" {
			listings = append(listings, render.Code{Title: language.title, Language: language.name, Text: text})
		}
	}
	return listings
}

// foldedCode returns all of the code, folded away.
func (f *Finding) foldedCode() []render.Block {
	code := f.code(javaScript, loopGo, plainGo)
	if code == nil {
		return nil
	}
	return []render.Block{render.Details{Summary: "The code of " + f.Scenario.Name, Blocks: code, Closed: true}}
}
