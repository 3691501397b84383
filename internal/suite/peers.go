package suite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// rivals returns the engines that a table holds loop against: those of
// JavaScript, or go if the run has neither.
func (f *Finding) rivals() []scenarios.Engine {
	rivals := slices.DeleteFunc(f.engines(), func(engine scenarios.Engine) bool { return !engine.JavaScript() })
	if len(rivals) == 0 {
		return []scenarios.Engine{scenarios.Go}
	}
	return rivals
}

// against holds a style on loop against the same on another engine.
func (f *Finding) against(engine scenarios.Engine, s *scenarios.Style, m *scenarios.Metric) (_ gain, ok bool) {
	if engine == scenarios.Loop {
		return gain{}, false
	}
	return f.at(s, scenarios.Loop).gainOver(f.at(s, engine), m)
}

// compared returns the styles on which the text compares engines: those of the
// largest size. It takes no mean of them: they are unlike, and a few would carry it.
func (f *Finding) compared() []*scenarios.Style {
	if !f.Scenario.Topic.Peers {
		return nil
	}
	largest := f.rows[len(f.rows)-1].Style.N
	return slices.DeleteFunc(f.styles(), func(s *scenarios.Style) bool { return s.N != largest })
}

// tallies says where loop wins and loses, if there are several styles.
func (f *Finding) tallies() []render.Block {
	var blocks []render.Block
	styles := f.compared()
	for _, engine := range f.rivals() {
		if tally := f.tally(engine, styles); tally != "" && len(styles) > 1 {
			blocks = append(blocks, render.Paragraph(tally))
		}
	}
	return blocks
}

// reasons says of each style why it costs what it does, and how loop compares.
func (f *Finding) reasons() []render.Block {
	var terms render.Terms
	for _, s := range f.compared() {
		text := sentences(s.Note, f.comparison(s, f.Scenario.About), f.wholeTime(s))
		for _, m := range f.Scenario.Also {
			text = sentences(text, f.comparison(s, m))
		}
		if text != "" {
			terms = append(terms, render.Term{Name: styleLabel(s), Text: text})
		}
	}
	if terms == nil {
		return nil
	}
	return []render.Block{terms}
}

// tally names the styles that loop wins and loses against an engine.
func (f *Finding) tally(engine scenarios.Engine, styles []*scenarios.Style) string {
	var wins, losses, neither []string
	for _, s := range styles {
		g, ok := f.against(engine, s, f.Scenario.About)
		switch {
		case !ok:
		case g.isWin():
			wins = append(wins, s.Name)
		case g.isLoss():
			losses = append(losses, s.Name)
		default:
			neither = append(neither, s.Name)
		}
	}
	var clauses []string
	if wins != nil {
		clauses = append(clauses, "loop wins "+enumerate(wins))
	}
	if losses != nil {
		clauses = append(clauses, "loop loses "+enumerate(losses))
	}
	if neither != nil {
		clauses = append(clauses, "neither is clearly ahead in "+enumerate(neither))
	}
	if clauses == nil {
		return ""
	}
	size := ""
	if n := styles[0].N; n != 0 {
		size = " at n=" + withCommas(n)
	}
	return fmt.Sprintf("Against %s%s, %s.", engine, size, strings.Join(clauses, "; "))
}

// comparison holds a style on loop against each other engine, in a sentence.
func (f *Finding) comparison(s *scenarios.Style, m *scenarios.Metric) string {
	var phrases []string
	for _, engine := range f.engines() {
		g, ok := f.against(engine, s, m)
		switch {
		case !ok:
		case g.isLevel():
			phrases = append(phrases, fmt.Sprintf("level with %s", engine))
		case g.sure:
			phrases = append(phrases, fmt.Sprintf("%s than %s", g, engine))
		default:
			phrases = append(phrases, fmt.Sprintf("%s than %s (perhaps by chance)", g, engine))
		}
	}
	switch {
	case phrases == nil:
		return ""
	case m == f.Scenario.About:
		return fmt.Sprintf("The loop is %s.", enumerate(phrases))
	}
	return fmt.Sprintf("In %s the loop is %s.", m.Noun, enumerate(phrases))
}

// wholeTime keeps a ratio of lateness from being taken for one of speed.
func (f *Finding) wholeTime(s *scenarios.Style) string {
	if f.Scenario.About != scenarios.Late || f.comparison(s, scenarios.Late) == "" {
		return ""
	}
	var phrases []string
	for _, engine := range f.engines() {
		if summary, ok := f.at(s, engine).summary(scenarios.Time); ok {
			whole := trimZeros(seconds(roundToDigits(summary.Center, 2)))
			phrases = append(phrases, fmt.Sprintf("%s on %s", whole, engine))
		}
	}
	return fmt.Sprintf("With the wait itself, the whole time is %s.", enumerate(phrases))
}

// enumerate writes "a, b and c".
func enumerate(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// sentences joins those that are not empty.
func sentences(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
