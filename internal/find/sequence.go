package find

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// sequences returns the reads in a row in f that need nothing of each other.
func sequences(f *flow.Func) []Finding {
	var found []Finding
	for _, region := range slices.Concat([]*flow.Block{f.Body}, f.Loops) {
		for _, calls := range groups(f, region) {
			finding := newFinding(Sequence, calls[0].Node.Pos(), calls)
			inOtherBlock := func(s *flow.Step) bool { return s.Block != calls[0].Block }
			finding.conditional = slices.ContainsFunc(calls, inOtherBlock)
			finding.doubt = doubtOfSequence(f, region, calls)
			finding.share(sharedByCalls(f, region, calls))
			found = append(found, finding)
		}
	}
	return found
}

// A group is reads that could go together. It keeps what a newcomer is checked against, to be quick when long.
type group struct {
	calls     []*flow.Step
	texts     map[string]bool
	inBlocks  []*flow.Step // one of the calls from each block in turn
	preparers []*flow.Step // those that write more than their answer
	slowest   float64
}

func (g *group) add(s *flow.Step) {
	if len(g.calls) == 0 || g.calls[len(g.calls)-1].Block != s.Block {
		g.inBlocks = append(g.inBlocks, s)
	}
	if len(s.Writes) > 1 {
		g.preparers = append(g.preparers, s)
	}
	if !hasLiteral(s.Node) {
		g.texts[textOf(s)] = true
	}
	g.calls, g.slowest = append(g.calls, s), max(g.slowest, usualTime[s.Wait.Service])
}

// groups sorts the reads of a region into sets that could go together.
func groups(f *flow.Func, region *flow.Block) [][]*flow.Step {
	var (
		all      []*group
		barriers []*flow.Step
	)
	for _, s := range f.In(region) {
		if isRead(s, region) {
			g := groupFor(s, all, f.Needs(s, region), barriers)
			if g == nil {
				g = &group{texts: make(map[string]bool)}
				all = append(all, g)
			}
			g.add(s)
		} else if isBarrier(s) {
			barriers = append(barriers, s)
		}
	}
	var sets [][]*flow.Step
	for _, g := range all {
		if len(g.calls) > 1 {
			sets = append(sets, g.calls)
		}
	}
	return sets
}

// groupFor returns the group that s should join, or nil. That is the earliest
// with a call as slow as s, which hides all its time, or else the earliest.
func groupFor(s *flow.Step, groups []*group, needs map[*flow.Step]bool, barriers []*flow.Step) *group {
	// A wait that s needs has to be over before the group starts, or nothing is gained.
	lastNeeded := -1
	for need := range needs {
		if need != s && need.Wait.Waits() {
			lastNeeded = max(lastNeeded, need.Index)
		}
	}
	var earliest *group
	for _, g := range groups {
		if g.calls[0].Index <= lastNeeded || !g.takes(s, barriers) {
			continue
		}
		if g.slowest >= usualTime[s.Wait.Service] {
			return g
		}
		earliest = cmp.Or(earliest, g)
	}
	return earliest
}

// isRead reports whether s is a request for an answer, which could be made at another time.
func isRead(s *flow.Step, region *flow.Block) bool {
	return s.Wait.Access == wait.Read && !s.Wait.Pinned && s.Pause == flow.NoPause && !s.Unanswered &&
		!s.Wait.Sometimes && !s.Block.Fails(region) &&
		s.Block.Region() == region && !s.Block.AfterError(region)
}

// isBarrier reports whether a read after s has to stay after it.
func isBarrier(s *flow.Step) bool {
	switch {
	case s.Pause != flow.NoPause, s.Opaque:
		return true
	case s.Wait.Waits():
		// A read whose only result is an error is a check, such as of a permission.
		return s.Wait.Access != wait.Read || s.Unanswered
	}
	return false
}

// takes reports whether s, which needs no answer of g, can join it.
func (g *group) takes(s *flow.Step, barriers []*flow.Step) bool {
	first := g.calls[0]
	prepares := func(member *flow.Step) bool { return member.Prepares(s) }
	excludes := func(member *flow.Step) bool { return !flow.Reaches(member, s) }
	separates := func(b *flow.Step) bool { return b.Index > first.Index && flow.Reaches(first, b) && flow.Reaches(b, s) }
	isRepeated := g.texts[textOf(s)] // which is to see what has changed
	return !isRepeated && !slices.ContainsFunc(g.preparers, prepares) &&
		!slices.ContainsFunc(g.inBlocks, excludes) && !slices.ContainsFunc(barriers, separates)
}

func textOf(call *flow.Step) string { return types.ExprString(call.Node.(ast.Expr)) }

// hasLiteral reports whether n has a part that ExprString leaves out.
func hasLiteral(n ast.Node) bool {
	for n := range ast.Preorder(n) {
		switch n.(type) {
		case *ast.CompositeLit, *ast.FuncLit:
			return true
		}
	}
	return false
}
