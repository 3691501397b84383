package flow

import (
	"go/ast"
	"slices"
)

// A memoGuard is a test of lasting state that the function fills in if it is
// missing: a token, a lazy client or an entry of a cache.
type memoGuard struct {
	branch *Block
	place  Place
	// present reports that branch is the one that returns what is there.
	present bool
}

// memoGuards finds both "if missing { fill }" and "if present { return }; fill".
func (f *Func) memoGuards() []memoGuard {
	var guards []memoGuard
	for _, step := range f.Steps {
		for _, w := range step.Writes {
			if !w.Indirect || w.Mode != Replace {
				continue
			}
			for _, branch := range f.branchesBefore(step) {
				g := memoGuard{branch, w.Place, !branch.Contains(step.Block)}
				if g.skips(step) && f.looksAt(branch.Test, w.Place) && f.fetchesUnder(g, step) {
					guards = append(guards, g)
				}
			}
		}
	}
	return guards
}

// isCached reports whether the wait s is made only when a cache lacks the answer.
func (f *Func) isCached(s *Step) bool {
	for _, fill := range f.Steps[s.Index+1:] {
		for _, w := range fill.Writes {
			if !w.Indirect {
				continue
			}
			for _, branch := range f.branchesBefore(s) {
				if f.looksAt(branch.Test, w.collection()) {
					return true
				}
			}
		}
	}
	return false
}

// branchesBefore returns the if statements that s is in, and the earlier ones that return without an error.
func (f *Func) branchesBefore(s *Step) []*Block {
	var branches []*Block
	add := func(b *Block) {
		if _, ok := b.Stmt.(*ast.IfStmt); ok && !b.OnError && b.Region() == f.Body {
			branches = append(branches, b)
		}
	}
	for b := s.Block; b != f.Body; b = b.Parent {
		add(b)
	}
	for _, exit := range f.exits {
		if exit.Index < s.Index && !exit.Exit.Fails {
			add(exit.Block)
		}
	}
	return branches
}

// looksAt reports whether test reads place, itself or by way of a variable.
func (f *Func) looksAt(test *Step, place Place) bool {
	reads := func(s *Step) bool { return !s.Wait.Waits() && slices.ContainsFunc(s.Reads, place.covers) }
	return reads(test) || slices.ContainsFunc(f.sources(test), reads)
}

// fetchesUnder reports whether the value that fill stores is made afresh. One
// that is made from the old value is a cursor, which each call moves on.
func (f *Func) fetchesUnder(g memoGuard, fill *Step) bool {
	return !slices.ContainsFunc(f.Steps[g.branch.Test.Index+1:fill.Index+1], func(s *Step) bool {
		return g.skips(s) && slices.ContainsFunc(s.Reads, g.place.covers)
	})
}

// skips reports whether s runs only when the state is missing.
func (g memoGuard) skips(s *Step) bool {
	if g.present {
		return s.Index >= g.branch.end
	}
	return g.branch.Contains(s.Block)
}

// once reports whether s runs only in the first call. Where the state has a key, any call may find its own missing.
func (g memoGuard) once(s *Step) bool {
	return g.skips(s) && !slices.ContainsFunc(g.place.Path, isElement)
}

// Prepares reports whether s fills in something that later uses, and would not fill in for itself.
func (s *Step) Prepares(later *Step) bool {
	return slices.ContainsFunc(s.Writes, func(w Write) bool {
		return w.Mode == Memo && overlapsAny(w.Place, later.Reads) && !later.writes(w.Place)
	})
}

// IsFilled reports whether w only fills in what is missing, and a step that always comes before s has done so.
func (f *Func) IsFilled(w Write, s *Step) bool {
	if w.Mode != Memo || slices.ContainsFunc(w.Path, isElement) {
		return false
	}
	fills := func(other Write) bool { return other.Mode == Memo && other.covers(w.Place) }
	return slices.ContainsFunc(f.writers[w.Root], func(earlier *Step) bool {
		return earlier.Index < s.Index && earlier.Block.Contains(s.Block) && slices.ContainsFunc(earlier.Writes, fills)
	})
}
