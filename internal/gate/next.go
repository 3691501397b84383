package gate

import (
	"fmt"
	"slices"

	"github.com/waitbench/waitbench/internal/render"
)

// A nextStep is what a failed report ends with. When very many benchmarks fail,
// its two lines cover the worst, and omit the others.
type nextStep struct {
	Command      string `json:"command,omitempty"`
	CommandOmits int    `json:"command_omits,omitempty"`
	Accept       string `json:"accept,omitempty"`
	AcceptOmits  int    `json:"accept_omits,omitempty"`
}

func (r *Report) nextStep() nextStep {
	var next nextStep
	if r.Rerun != "" {
		next.Command = r.Rerun
		next.CommandOmits = r.Failures().omitted
	}
	if worse := r.selection(r.worse()); len(worse.targets) > 0 {
		next.Accept = acceptKey + " " + worse.pattern()
		next.AcceptOmits = worse.omitted
	}
	return next
}

// An instruction is a line to paste, and the sentence that leads up to it.
type instruction struct{ sentence, line string }

func (n nextStep) instructions() []instruction {
	var list []instruction
	add := func(sentence, line string, omitted int) {
		if omitted > 0 {
			sentence += fmt.Sprintf(" (it covers the worst, and leaves out %d)", omitted)
		}
		if line != "" {
			list = append(list, instruction{sentence + ":", line})
		}
	}
	add("To measure again what failed", n.Command, n.CommandOmits)
	add("To accept it, put this line in a commit message or a -description, or its pattern in -accept",
		n.Accept, n.AcceptOmits)
	return list
}

func (n nextStep) blocks() []render.Block {
	var blocks []render.Block
	for _, in := range n.instructions() {
		blocks = append(blocks, render.Paragraph(in.sentence), render.Code{Text: in.line})
	}
	return blocks
}

func (n nextStep) lines() []string {
	var lines []string
	for _, in := range n.instructions() {
		lines = append(lines, in.sentence, in.line)
	}
	return lines
}

// worse returns the benchmarks that fail the gate and that -accept would let
// through, worst first. One comes as often as it has such units.
func (r *Report) worse() []ID {
	var ids []ID
	for _, row := range r.sorted() {
		looksWorse := row.Rule.exceeded(row.Change) || r.strict && row.Rule.Name != ""
		if row.Status == Regressed || row.brokenInBase || looksWorse && r.objection(row) != "" {
			ids = append(ids, row.ID)
		}
	}
	return ids
}

// A Regression is a benchmark that got worse.
type Regression struct {
	ID
	Units      []string // that regressed
	TimeChange float64  // of sec/op, if that is among them
}

// Worst returns up to n regressions, worst first.
func (r *Report) Worst(n int) []Regression {
	var worst []Regression
	for _, row := range r.sorted()[:r.count(Regressed)] {
		i := slices.IndexFunc(worst, func(w Regression) bool { return w.ID == row.ID })
		if i < 0 && len(worst) == n {
			continue
		}
		if i < 0 {
			i = len(worst)
			worst = append(worst, Regression{ID: row.ID})
		}
		worst[i].Units = append(worst[i].Units, row.Rule.Name)
		if row.Rule.Name == "sec/op" {
			worst[i].TimeChange = row.Change
		}
	}
	return worst
}

// Failures selects the benchmarks that got worse, or broke a budget.
func (r *Report) Failures() Selection {
	ids := r.worse()
	for _, s := range r.Budgets {
		if s.Status == OverBudget {
			ids = append(ids, s.ID)
		}
	}
	s := r.selection(ids)
	s.Memory = slices.ContainsFunc(r.Rows, func(row *Row) bool { return row.Rule.Name == "allocs/op" })
	s.Recorded = slices.ContainsFunc(r.Rows, func(row *Row) bool {
		return row.recorded && slices.Contains(ids, row.ID)
	})
	return s
}
