package find

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// This file has the reasons not to vouch for a finding, which then is minor.

// doubtsLoop reports whether the advice may not fit the loop.
func doubtsLoop(f *flow.Func, loop *flow.Block, waits []*flow.Step, advice Advice) bool {
	usesItem := func(s *flow.Step) bool { return f.Needs(s, loop)[loop.Loop.Item] }
	usual := slices.DeleteFunc(slices.Clone(waits), func(s *flow.Step) bool {
		return s.Wait.Sometimes || f.IsPicked(s, loop)
	})
	switch {
	case len(usual) == 0:
		return true
	case advice == Batch:
		return !fitsBatch(f, loop, waits)
	case loop.Loop.Over == flow.Items && !slices.ContainsFunc(usual, usesItem):
		return true // it repeats its calls on purpose
	}
	isAmbiguous := func(s *flow.Step) bool { // the item may only carry the pool that all of them share
		values, pool := f.Varies(s, loop)
		return values && pool
	}
	return f.Task || hasEffect(f.In(loop), waits) || slices.ContainsFunc(waits, isUnproven) ||
		slices.ContainsFunc(waits, isAmbiguous)
}

func isUnproven(s *flow.Step) bool { return s.Wait.Unproven }

// procedure is how many queries make a pass more than a look-up.
const procedure = 10

// fitsBatch reports whether the passes are shown to ask one database the same questions, about their own values.
func fitsBatch(f *flow.Func, loop *flow.Block, waits []*flow.Step) bool {
	queries := 0
	for _, s := range waits {
		queries += 1 + s.Wait.More
		values, pool := f.Varies(s, loop)
		switch {
		case !s.Wait.Service.IsQuery(), s.Effect >= flow.OnFiles:
			return false // it is more than a look-up
		case pool, !values && !s.Wait.Sometimes:
			return false // the item chooses the database, or goes into the text or nowhere
		case s.Unanswered && s.Wait.Pinned && len(waits) > 1:
			return false // it is made for its effect, as to choose a database for the others
		case f.Pages(s, loop):
			return false // no batch can hold the requests for pages that are not yet known
		}
	}
	// Code that the caller hands in may write what a later pass reads.
	callsBack := func(s *flow.Step) bool { return s.CallsBack(loop) }
	return queries < procedure && !slices.ContainsFunc(f.In(loop), callsBack)
}

// doubtsSequence reports whether the calls of group, in region, may be better left as they are.
func doubtsSequence(f *flow.Func, region *flow.Block, group []*flow.Step) bool {
	between := f.Steps[group[0].Index : group[len(group)-1].Index+1]
	prints := func(s *flow.Step) bool { return s.Effect == flow.OnOutput }
	switch {
	case f.Task, region.Receives():
		return true // other goroutines wait beside it, as many as someone chose
	case hasEffect(between, group), slices.ContainsFunc(group, prints), slices.ContainsFunc(group, isUnproven):
		return true
	}
	return slices.ContainsFunc(group[:len(group)-1], admits) || !goTogether(group)
}

// admits reports a call whose name says that it decides whether the caller may go on.
func admits(s *flow.Step) bool {
	name := callAt(s.Node, s.Wait).Name
	switch wait.FirstWord(name[strings.LastIndexByte(name, '.')+1:]) {
	case "auth", "authenticate", "authorize", "verify", "validate", "require", "ensure":
		return true
	}
	return false
}

// hasEffect reports whether one of the steps changes something on this machine that may matter to the waits.
func hasEffect(steps, waits []*flow.Step) bool {
	least := flow.OnProcess
	if slices.ContainsFunc(waits, func(s *flow.Step) bool { return s.Wait.Service == wait.Subprocess }) {
		least = flow.OnFiles
	}
	return slices.ContainsFunc(steps, func(s *flow.Step) bool { return s.Effect >= least })
}

// needsConnections reports a finding whose queries would overlap, each on a connection of its own.
func (f *Finding) needsConnections() bool {
	queries := slices.DeleteFunc(slices.Clone(f.Calls), func(c Call) bool { return c.Wait.Service != wait.Database })
	return f.Kind == Sequence && len(queries) > 1
}

// goTogether reports whether one run is likely to make two of the calls. Branches
// that each test a value, as in if id != "" and if name != "", often exclude each other.
func goTogether(group []*flow.Step) bool {
	for i, a := range group {
		for _, b := range group[i+1:] {
			nested := a.Block.Contains(b.Block) || b.Block.Contains(a.Block)
			if nested || onlyOptions(a.Block, b.Block) && onlyOptions(b.Block, a.Block) {
				return true
			}
		}
	}
	return false
}

// onlyOptions reports whether all that block needs beyond other is that some options are on.
func onlyOptions(block, other *flow.Block) bool {
	for ; !block.Contains(other); block = block.Parent {
		switch ast.Unparen(block.Cond).(type) {
		case *ast.Ident, *ast.SelectorExpr, *ast.CallExpr, *ast.IndexExpr, *ast.StarExpr:
			if block.Negated {
				return false
			}
		default:
			return false
		}
	}
	return true
}
