package find

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// This file has the reasons not to vouch for a finding, which then is minor.

// A doubt is such a reason, in words for the user.
type doubt string

const (
	noDoubt       doubt = ""
	notAllMade    doubt = "the calls may not all be made"
	fewWait       doubt = "few passes may wait"
	cannotOverlap doubt = "the calls may be unable to overlap"
	entangled     doubt = "the calls share much state"
	repeated      doubt = "the calls may be repeated on purpose"
	localOrder    doubt = "their order may matter on this machine"
	admitted      doubt = "one call may admit the rest"
	overlapped    doubt = "other goroutines wait beside these calls already"
	differ        doubt = "the queries differ in more than their values"
	notLookUp     doubt = "a pass is more than a look-up"
	intricate     doubt = "a pass is long, and has its own ways to end early"
	oneConnection doubt = "the queries may share one connection"
)

// doubtOfLoop returns why the advice may not fit the loop.
func doubtOfLoop(f *flow.Func, loop *flow.Block, waits []*flow.Step, advice Advice) doubt {
	usesItem := func(s *flow.Step) bool { return f.Needs(s, loop)[loop.Loop.Item] }
	usual := slices.DeleteFunc(slices.Clone(waits), func(s *flow.Step) bool {
		return s.Wait.Sometimes || s.Wait.Seldom || f.IsPicked(s, loop)
	})
	isAmbiguous := func(s *flow.Step) bool { // the item may only carry the pool that all of them share
		values, pool := f.Varies(s, loop)
		return values && pool
	}
	switch {
	case len(usual) == 0:
		return fewWait
	case isIntricate(f, loop):
		return intricate
	case advice == Batch:
		return doubtOfBatch(f, loop, waits)
	case loop.Loop.Over == flow.Items && !slices.ContainsFunc(usual, usesItem):
		return repeated
	case f.Task:
		return overlapped
	case hasEffect(f.In(loop), waits):
		return localOrder
	case slices.ContainsFunc(waits, isUnproven):
		return cannotOverlap
	case slices.ContainsFunc(waits, isAmbiguous):
		return differ
	}
	return noDoubt
}

// isIntricate reports a loop with so much else to decide that the analysis is apt to miss what ties its passes.
func isIntricate(f *flow.Func, loop *flow.Block) bool {
	const long = 30 // steps, which come to about twenty statements
	decides := func(s *flow.Step) bool { return s.Exit != nil && !s.Block.AfterError(loop) }
	return len(f.In(loop)) > long && slices.ContainsFunc(f.In(loop), decides)
}

func isUnproven(s *flow.Step) bool { return s.Wait.Unproven }

// procedure is how many queries make a pass more than a look-up.
const procedure = 7

// doubtOfBatch has none if the passes are shown to ask one database the same questions, about their own values.
func doubtOfBatch(f *flow.Func, loop *flow.Block, waits []*flow.Step) doubt {
	queries := 0
	for _, s := range waits {
		queries += 1 + s.Wait.More
		values, pool := f.Varies(s, loop)
		switch {
		case !s.Wait.Service.IsQuery(), s.Effect >= flow.OnFiles:
			return notLookUp
		case pool, !values && !s.Wait.Sometimes:
			return differ // the item chooses the database, or goes into no value
		case s.Unanswered && s.Wait.Pinned && len(waits) > 1:
			return notLookUp // it is made for its effect, as to choose a database for the others
		case f.Pages(s, loop):
			return notLookUp // no batch can hold the requests for pages
		}
	}
	// Code that the caller hands in may write what a later pass reads.
	callsBack := func(s *flow.Step) bool { return s.CallsBack(loop) }
	switch {
	case queries >= procedure, slices.ContainsFunc(f.In(loop), callsBack):
		return notLookUp
	case f.VariesText(loop):
		return differ
	}
	return noDoubt
}

// doubtOfSequence returns why the calls of group, in region, may be better left as they are.
func doubtOfSequence(f *flow.Func, region *flow.Block, group []*flow.Step) doubt {
	between := f.Steps[group[0].Index : group[len(group)-1].Index+1]
	leavesTraces := func(s *flow.Step) bool { return s.Effect != flow.NoEffect }
	usual := slices.DeleteFunc(slices.Clone(group), func(s *flow.Step) bool { return s.Wait.Seldom })
	switch {
	case f.Task, region.Receives():
		return overlapped // by as many as someone chose
	case hasEffect(between, group), slices.ContainsFunc(group, leavesTraces):
		return localOrder
	case slices.ContainsFunc(group, isUnproven):
		return cannotOverlap
	case slices.ContainsFunc(group[:len(group)-1], admits), looksUp(group[0]) && !looksUp(group[len(group)-1]):
		return admitted
	case !goTogether(usual):
		return notAllMade
	}
	return noDoubt
}

// looksUp reports a question to DNS, which a monitor asks before it tries the host.
func looksUp(s *flow.Step) bool {
	return s.Wait.Service == wait.Socket && strings.Contains(s.Wait.Path[len(s.Wait.Path)-1], ".Lookup")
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
