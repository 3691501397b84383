package find

import (
	"go/ast"
	"slices"

	"github.com/waitbench/waitbench/internal/find/flow"
)

// sharedByCalls names what one of the calls writes and another uses.
func sharedByCalls(f *flow.Func, calls []*flow.Step) []string {
	var shared []flow.Place
	for _, s := range calls {
		for _, w := range s.Writes {
			uses := func(other *flow.Step) bool { return other != s && (other.Uses(w.Place) || other.AlsoKeeps(w)) }
			if w.MayRace() && !f.IsFilled(w, calls[0]) && slices.ContainsFunc(calls, uses) {
				shared = append(shared, w.Place)
			}
		}
	}
	return names(shared)
}

// sharedByPasses names what every pass of loop writes on the way to its waits, or in them.
// What the loop only gathers afterwards is plain to see, and the remedy deals with it.
func sharedByPasses(f *flow.Func, loop *flow.Block, waits []*flow.Step) []string {
	var shared []flow.Place
	for _, call := range waits {
		needs := f.Needs(call, loop)
		for _, s := range f.In(loop) {
			if !needs[s] || s == loop.Loop.Item {
				continue
			}
			for _, w := range s.Writes {
				isOwn := loop.Declares(w.Place) || w.IsSlot() && (s != call || !w.IsEntry())
				if w.MayRace() && !isOwn && call.Uses(w.Place) && !f.IsFilled(w, waits[0]) {
					shared = append(shared, w.Place)
				}
			}
		}
	}
	return names(append(shared, rewritten(f, loop)...))
}

// rewritten returns what a call in loop reads as an earlier pass left it, and writes again.
func rewritten(f *flow.Func, loop *flow.Block) []flow.Place {
	var places []flow.Place
	for _, s := range f.In(loop) {
		if _, isCall := s.Node.(*ast.CallExpr); !isCall || s.Wait.Waits() {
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

// names returns the first few places, each once and without those that are part of another.
func names(places []flow.Place) []string {
	const most = 3
	slices.SortStableFunc(places, func(a, b flow.Place) int { return len(a.Path) - len(b.Path) })
	var kept []flow.Place
	var names []string
	for _, p := range places {
		if len(kept) < most && !slices.ContainsFunc(kept, p.Overlaps) {
			kept, names = append(kept, p), append(names, p.String())
		}
	}
	return names
}
