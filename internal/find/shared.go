package find

import (
	"cmp"
	"go/ast"
	"slices"

	"github.com/waitbench/waitbench/internal/find/flow"
)

// sharedByCalls returns what one of the calls uses and another writes, in the call or on the way to it.
func sharedByCalls(f *flow.Func, region *flow.Block, calls []*flow.Step) []flow.Place {
	var shared []flow.Place
	for i, s := range calls {
		for _, w := range s.Writes {
			if w.Root != nil && w.Root.Name() == "" {
				continue // the call's own result
			}
			uses := func(other *flow.Step) bool {
				return other != s && (w.MayRace() && (other.Uses(w.Place) || other.AlsoKeeps(w)) || other.AlsoFills(w))
			}
			if !f.IsFilled(w, calls[0]) && slices.ContainsFunc(calls, uses) {
				shared = append(shared, w.Place)
			}
		}
		for _, step := range f.NeedsSince(s, region, calls[0]) {
			for _, w := range step.Writes {
				usedBefore := func(other *flow.Step) bool { return other.Index < step.Index && other.Uses(w.Place) }
				if w.MayRace() && w.Indirect && step != s && slices.ContainsFunc(calls[:i], usedBefore) {
					shared = append(shared, w.Place)
				}
			}
		}
	}
	return shared
}

// sharedByPasses returns what every pass of loop writes on the way to its waits, or in them.
// What the loop only gathers afterwards is plain to see, and the remedy deals with it.
func sharedByPasses(f *flow.Func, loop *flow.Block, waits []*flow.Step) []flow.Place {
	var shared []flow.Place
	for _, call := range waits {
		if !call.Wait.Service.IsQuery() { // a batch has no use for such a map
			shared = append(shared, f.Consulted(call, loop)...)
		}
		for _, s := range f.NeedsSince(call, loop, loop.Loop.Item) {
			for _, w := range s.Writes {
				isOwn := loop.Declares(w.Place) || w.IsSlot()
				isUsed := w.Indirect || call.Uses(w.Place)
				if w.MayRace() && !isOwn && isUsed && !f.IsFilled(w, waits[0]) {
					shared = append(shared, w.Place)
				}
			}
		}
	}
	return slices.Concat(shared, rewritten(f, loop), f.Scratch(loop))
}

// rewritten returns what a call in loop reads as an earlier pass left it, and writes again.
func rewritten(f *flow.Func, loop *flow.Block) []flow.Place {
	var places []flow.Place
	for _, s := range f.In(loop) {
		if _, isCall := s.Node.(*ast.CallExpr); !isCall || s.Wait.Waits() || flow.Leaves(s, loop) {
			continue
		}
		for _, w := range s.Writes {
			isRead := slices.ContainsFunc(s.Reads, w.Overlaps)
			if isRead && w.MayRace() && !loop.Declares(w.Place) && !w.IsSlot() {
				places = append(places, w.Place)
			}
		}
	}
	return places
}

// share names the places, each once and without those that are part of another.
// Calls that share more than a few are too entangled to vouch for.
func (f *Finding) share(places []flow.Place) {
	const most = 3
	slices.SortStableFunc(places, func(a, b flow.Place) int { return len(a.Path) - len(b.Path) })
	var kept []flow.Place
	for _, p := range places {
		if slices.ContainsFunc(kept, p.Overlaps) {
			continue
		}
		if len(kept) == most {
			if f.Advice() == Together {
				f.doubt = cmp.Or(f.doubt, entangled)
			}
			return
		}
		kept, f.Shared = append(kept, p), append(f.Shared, p.String())
	}
}
