package flow

import (
	"go/ast"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// many is where the count of a function's requests stops.
const many = 100

// wait merges the waits of a usual call of f.
func (f *Func) wait(guards []memoGuard) wait.Wait {
	var (
		all, passedOn, started wait.Wait
		steps                  []*Step
		joins, pages           bool
		more                   int
	)
	for _, step := range f.Steps {
		started = started.And(step.started)
		joins = joins || step.Pause == Joins
		if !step.Wait.Waits() || slices.ContainsFunc(guards, func(g memoGuard) bool { return g.once(step) }) {
			continue
		}
		// After an error, a write matters if it makes up for a request, as in get or else create.
		if step.Block.AfterError(f.Body) && (step.Wait.Access == wait.Read || !all.Waits()) {
			continue
		}
		requests := step.Wait.More
		if step.Block.Region() != f.Body {
			requests++ // a loop makes it twice at least
		}
		if len(steps) > 0 && Reaches(steps[len(steps)-1], step) {
			more += 1 + requests
		} else {
			more = max(more, requests)
		}
		pages = pages || f.Pages(step, f.Body)
		all, steps = all.And(step.Wait), append(steps, step)
		if step.Wait.Service == wait.HTTP && step.Wait.Access == wait.Unknown {
			passedOn = step.Wait
		}
	}
	if passedOn.Waits() {
		all = passedOn // the caller's request is what matters, and not the token that is fetched for it
	}
	steps = slices.DeleteFunc(steps, f.isCached)
	all.Seldom = all.Waits() && !slices.ContainsFunc(steps, func(s *Step) bool { return !s.Wait.Seldom })
	all.Sometimes = all.Waits() && !isUsual(steps)
	all.Unproven = slices.ContainsFunc(steps, func(s *Step) bool {
		return (s.locked || s.Wait.Unproven) && isUsual([]*Step{s})
	})
	if joins {
		all = all.And(started)
	}
	all.Pinned = all.Pinned && !f.begins
	all.More = min(max(all.More, more), many)
	all.Pages = pages
	return all
}

// Pages reports whether one pass of outer makes the wait s again and again, until an answer says that it is the last.
func (f *Func) Pages(s *Step, outer *Block) bool {
	for b := s.Block; b != outer; b = b.Parent {
		if b.Loop != nil && b.Loop.Over == Open && f.givesUp(b) {
			return true
		}
	}
	return s.Wait.Pages
}

// isUsual reports whether one of the waits is in no branch, or has another in the next branch.
func isUsual(waits []*Step) bool {
	waiting := make(map[ast.Node]*Block) // a branch of each statement that has a wait
	for _, s := range waits {
		if s.Wait.Sometimes {
			continue
		}
		branch := s.Block
		for branch.Loop != nil || branch.onSuccess {
			branch = branch.Parent
		}
		if other := waiting[branch.Stmt]; branch.Parent == nil || other != nil && other != branch {
			return true
		}
		waiting[branch.Stmt] = branch
	}
	return false
}

// pauseOutside returns how the pause of a step looks to a caller of f, which has the wait w.
func (f *Func) pauseOutside(s *Step, w wait.Wait) Pause {
	switch {
	case s.Pause == Asks:
		return Asks
	case s.Pause != Sleeps, s.Block.AfterError(f.Body):
		return NoPause
	case s.Block == f.Body, !w.Waits():
		return Sleeps
	case s.Block.Loop != nil && w.Access == wait.Read && f.givesUp(s.Block):
		return Sleeps // it polls
	}
	return NoPause // it sleeps between its tries, which sets no pace
}

// givesUp reports whether an error ends the loop, where a retry would go on.
func (f *Func) givesUp(loop *Block) bool {
	return slices.ContainsFunc(f.In(loop), func(s *Step) bool {
		return s.Exit != nil && s.Exit.Ends(loop) && s.Block.OnError && s.Block.Parent == loop
	})
}
