package find

import (
	"regexp"
	"slices"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// loops returns the loops of f whose passes wait, and need nothing of each other.
func loops(f *flow.Func) []Finding {
	if f.Worker {
		return nil
	}
	var found []Finding
	reported := make(map[*flow.Step]bool)
	for _, loop := range slices.Backward(f.Loops) { // inner loops first
		waits := waitsOf(f, loop)
		own := slices.DeleteFunc(slices.Clone(waits), func(s *flow.Step) bool { return reported[s] })
		if len(own) == 0 || !isIndependent(f, loop, waits) {
			continue
		}
		finding := loopFinding(f, loop, waits)
		if finding.Advice() == Batch && !canBatch(loop, waits) {
			continue
		}
		for _, s := range waits {
			reported[s] = true
		}
		found = append(found, finding)
	}
	return found
}

// canBatch is false for a loop that is in batches already, and for one that only calls whole procedures that write.
func canBatch(loop *flow.Block, waits []*flow.Step) bool {
	return !loop.Loop.Chunked && slices.ContainsFunc(waits, func(s *flow.Step) bool {
		return s.Wait.More == 0 || s.Wait.Access == wait.Read || !s.Wait.Pinned
	})
}

// waitsOf returns the waits that pass after pass of loop may make, when all goes well.
func waitsOf(f *flow.Func, loop *flow.Block) []*flow.Step {
	var waits []*flow.Step
	for _, s := range f.In(loop) {
		if s.Wait.Waits() && !s.Block.AfterError(loop) && !flow.Leaves(s, loop) {
			waits = append(waits, s)
		}
	}
	return waits
}

func isIndependent(f *flow.Func, loop *flow.Block, waits []*flow.Step) bool {
	if loop.Loop.Over == flow.Open || loop.Loop.Count == 1 {
		return false
	}
	needed := slices.Clone(waits)
	for _, s := range f.In(loop) {
		if s.Pause != flow.NoPause {
			return false
		}
		if s.Exit != nil && s.Exit.Ends(loop) && !s.Exit.Fails && !s.Block.AfterError(loop) {
			// What ends the loop decides whether the next pass is made: a search, a retry or a poll.
			if s.Block == loop || needsAny(f, s, loop, waits) {
				return false
			}
			needed = append(needed, s)
		}
	}
	for _, s := range needed {
		for step := range f.Needs(s, loop) {
			if step.Exit == nil && len(f.Carried(step, loop)) > 0 {
				return false
			}
		}
	}
	return true
}

// needsAny reports whether the decision to take an exit needs one of the waits.
func needsAny(f *flow.Func, exit *flow.Step, loop *flow.Block, waits []*flow.Step) bool {
	needs := f.Needs(exit, loop)
	return slices.ContainsFunc(waits, func(s *flow.Step) bool { return needs[s] }) || followsFailure(f, exit, loop)
}

// followsFailure reports whether exit is reached only by a pass that did not fail and go on to the next.
func followsFailure(f *flow.Func, exit *flow.Step, loop *flow.Block) bool {
	return slices.ContainsFunc(f.In(loop), func(s *flow.Step) bool {
		continues := s.Exit != nil && s.Exit.From == loop && s.Exit.Continues
		return continues && s.Index < exit.Index && s.Block.AfterError(loop)
	})
}

func loopFinding(f *flow.Func, loop *flow.Block, waits []*flow.Step) Finding {
	finding := newFinding(Loop, loop.Stmt.Pos(), waits)
	finding.end = loop.Stmt.End()
	finding.Passes = loop.Loop.Count
	finding.conditional = !slices.ContainsFunc(waits, func(s *flow.Step) bool { return s.Block == loop })
	finding.apart = slices.ContainsFunc(waits, func(s *flow.Step) bool {
		_, pool := f.Varies(s, loop)
		return pool
	})
	finding.doubt = doubtOfLoop(f, loop, waits, finding.Advice())
	finding.share(sharedByPasses(f, loop, waits))
	changes := slices.ContainsFunc(f.In(loop), func(s *flow.Step) bool { return s.Opaque || makesUp(s, loop) })
	givesUp := slices.ContainsFunc(f.In(loop), func(s *flow.Step) bool { return s.Exit != nil && s.Exit.Ends(loop) })
	for i, s := range waits {
		if changes || s.Awaits && s.Unanswered && givesUp {
			call := &finding.Calls[i]
			call.Wait.Access = max(call.Wait.Access, wait.Unknown) // the pass is made for its effect
		}
	}
	return finding
}

var removal = regexp.MustCompile(`(\b(delete|remove)|Del|Delete|Rem|Remove)([A-Z]\w*)?$`)

// makesUp reports a write after an error, as in get or else create, that a later pass may read.
// To remove what was not found changes nothing for the others.
func makesUp(s *flow.Step, loop *flow.Block) bool {
	return s.Wait.Access > wait.Read && s.Block.AfterError(loop) && !flow.Leaves(s, loop) &&
		!removal.MatchString(callAt(s.Node, s.Wait).Name)
}
