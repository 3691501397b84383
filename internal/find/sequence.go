package find

import (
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
		for _, group := range groups(f, region) {
			finding := newFinding(Sequence, group[0].Node.Pos(), group)
			finding.Shared = sharedByCalls(f, group)
			inOtherBlock := func(s *flow.Step) bool { return s.Block != group[0].Block }
			finding.conditional = slices.ContainsFunc(group, inOtherBlock)
			finding.doubtful = doubtsSequence(f, region, group)
			found = append(found, finding)
		}
	}
	return found
}

// groups sorts the reads of a region into sets that could go together.
func groups(f *flow.Func, region *flow.Block) [][]*flow.Step {
	var (
		all      [][]*flow.Step
		barriers []*flow.Step
	)
	for _, s := range f.In(region) {
		if isRead(s, region) {
			if i := groupFor(s, all, f.Needs(s, region), barriers); i < 0 {
				all = append(all, []*flow.Step{s})
			} else {
				all[i] = append(all[i], s)
			}
		} else if isBarrier(s) {
			barriers = append(barriers, s)
		}
	}
	return slices.DeleteFunc(all, func(group []*flow.Step) bool { return len(group) < 2 })
}

// groupFor returns the index of the group that s should join, or -1. That is the
// earliest with a call as slow as s, which hides all its time, or else the earliest.
func groupFor(s *flow.Step, groups [][]*flow.Step, needs map[*flow.Step]bool, barriers []*flow.Step) int {
	isAsSlow := func(member *flow.Step) bool { return usualTime[member.Wait.Service] >= usualTime[s.Wait.Service] }
	earliest := -1
	for i, group := range groups {
		if !canJoin(group, s, needs, barriers) {
			continue
		}
		if slices.ContainsFunc(group, isAsSlow) {
			return i
		}
		if earliest < 0 {
			earliest = i
		}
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

func canJoin(group []*flow.Step, s *flow.Step, needs map[*flow.Step]bool, barriers []*flow.Step) bool {
	for _, member := range group {
		if needs[member] || member.Prepares(s) || !flow.Reaches(member, s) || isSameCall(member, s) {
			return false
		}
	}
	first := group[0]
	// A wait that s needs has to be over before the group starts, or nothing is gained.
	for need := range needs {
		if need != s && need.Wait.Waits() && need.Index > first.Index {
			return false
		}
	}
	return !slices.ContainsFunc(barriers, func(b *flow.Step) bool {
		return b.Index > first.Index && flow.Reaches(first, b) && flow.Reaches(b, s)
	})
}

// isSameCall reports a call that is made again, which is to see what has changed.
func isSameCall(a, b *flow.Step) bool {
	return types.ExprString(a.Node.(ast.Expr)) == types.ExprString(b.Node.(ast.Expr)) && !hasLiteral(a.Node)
}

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
