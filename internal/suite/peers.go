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
	largest := slices.MaxFunc(f.rows, func(a, b *row) int { return a.Style.N - b.Style.N }).Style.N
	return slices.DeleteFunc(f.styles(), func(s *scenarios.Style) bool { return s.N != largest })
}

// tallies says where loop wins and loses in a metric, with a line for each other engine.
func (f *Finding) tallies(m *scenarios.Metric) []render.Block {
	var list render.List
	for _, engine := range f.engines() {
		if tally := f.tally(engine, m); tally != "" {
			list = append(list, tally)
		}
	}
	return unlessEmpty(list)
}

func (f *Finding) tally(engine scenarios.Engine, m *scenarios.Metric) string {
	var wins, losses, ties, doubts []string
	styles := f.compared()
	for _, s := range styles {
		g, ok := f.against(engine, s, m)
		if !ok {
			continue
		}
		switch entry := fmt.Sprintf("%s (%s)", s.Name, g); {
		case g.isWin():
			wins = append(wins, entry)
		case g.isLoss():
			losses = append(losses, entry)
		case g.isLevel():
			ties = append(ties, s.Name)
		default:
			doubts = append(doubts, entry)
		}
	}
	var clauses []string
	if wins != nil {
		clauses = append(clauses, "loop wins "+enumerate(wins))
	}
	if losses != nil {
		clauses = append(clauses, "loop loses "+enumerate(losses))
	}
	if ties != nil {
		clauses = append(clauses, "loop is level in "+enumerate(ties))
	}
	if doubts != nil {
		clauses = append(clauses, "loop's result may be chance in "+enumerate(doubts))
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

// explanation says what the figures mean, and why each compared style costs what it does.
func (f *Finding) explanation() []render.Block {
	var reasons render.List
	for _, s := range f.compared() {
		if s.Note != "" {
			reasons = append(reasons, s.Name+": "+s.Note)
		}
	}
	return append([]render.Block{render.Paragraph(f.Scenario.Meaning)}, unlessEmpty(reasons)...)
}

// enumerate writes "a, b and c".
func enumerate(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
