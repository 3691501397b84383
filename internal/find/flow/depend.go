package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

func overlapsAny(p Place, places []Place) bool { return slices.ContainsFunc(places, p.Overlaps) }

// Reaches reports whether a, which comes first, can be followed by b in one pass of the loops around both.
func Reaches(a, b *Step) bool {
	for block := a.Block; !block.Contains(b.Block); block = block.Parent {
		if block.Exit != nil && block.Exit.From.Contains(b.Block) {
			return false
		}
		for other := b.Block; !other.Contains(a.Block); other = other.Parent {
			if other.Stmt == block.Stmt || contradicts(block, other) {
				return false
			}
		}
	}
	return true
}

// contradicts reports whether two blocks have conditions such as x and !x, or x == A and x == B.
func contradicts(a, b *Block) bool {
	if a.Cond == nil || b.Cond == nil || a.OnError || b.OnError {
		return false
	}
	x, y := a.says(), b.says()
	if x.subject != y.subject || x.subject == "err" || x.subject == "ok" { // those are set again and again
		return false
	}
	if x.value == y.value {
		return x.equal != y.equal
	}
	return x.equal && y.equal
}

// A comparison is a condition written as subject == value, or != if equal is false.
type comparison struct {
	subject, value string
	equal          bool
}

func (b *Block) says() *comparison {
	if b.comparison == nil {
		c := comparisonOf(b)
		b.comparison = &c
	}
	return b.comparison
}

func comparisonOf(b *Block) comparison {
	switch e := ast.Unparen(b.Cond).(type) {
	case *ast.UnaryExpr:
		return comparison{types.ExprString(e.X), "true", b.Negated}
	case *ast.BinaryExpr:
		if e.Op == token.EQL || e.Op == token.NEQ {
			return comparison{types.ExprString(e.X), types.ExprString(e.Y), (e.Op == token.EQL) != b.Negated}
		}
	}
	return comparison{types.ExprString(b.Cond), "true", !b.Negated}
}

// A search goes back from a step for the writes that one of its reads may see.
type search struct {
	reader   *Step
	read     Place
	replaced []Place // by steps that the search has passed, so that no earlier write there is seen
}

func newSearch(reader *Step, read Place) *search {
	s := &search{reader: reader, read: read}
	for _, w := range reader.Writes {
		if w.Mode == Reset {
			s.replaced = append(s.replaced, w.Place)
		}
	}
	return s
}

func (s *search) done() bool { return s.hides(s.read) }

func (s *search) hides(p Place) bool {
	return slices.ContainsFunc(s.replaced, func(r Place) bool { return r.covers(p) })
}

func (s *search) sees(w Write) bool {
	if w.isAside() || !w.Overlaps(s.read) || s.hides(w.Place) {
		return false
	}
	// What both steps add to is bookkeeping, which either may do first.
	return w.Mode != Kept || !s.reader.writes(w.Place)
}

// back returns the writers that are seen, from the reader back to the step with the index first.
func (s *search) back(writers []*Step, first int) []*Step {
	var seen []*Step
	before, _ := slices.BinarySearchFunc(writers, s.reader.Index, func(w *Step, i int) int { return w.Index - i })
	for _, writer := range slices.Backward(writers[:before]) {
		if writer.Index < first || s.done() {
			break
		}
		if !slices.ContainsFunc(writer.Writes, s.sees) || !Reaches(writer, s.reader) {
			continue
		}
		seen = append(seen, writer)
		for _, w := range writer.Writes {
			if (w.Mode == Replace || w.Mode == Reset) && writer.Block.Contains(s.reader.Block) {
				s.replaced = append(s.replaced, w.Place)
			}
		}
	}
	return seen
}

// sources returns the earlier steps whose writes s may read.
func (f *Func) sources(s *Step) []*Step { return f.writersOf(s, s.Reads) }

// writersOf returns the earlier steps whose writes reader may see in the places.
func (f *Func) writersOf(reader *Step, places []Place) []*Step {
	var writers []*Step
	for _, read := range places {
		writers = append(writers, newSearch(reader, read).back(f.writers[read.Root], 0)...)
	}
	return writers
}

// Carried returns the steps of an earlier pass of loop whose writes s may read.
func (f *Func) Carried(s *Step, loop *Block) []*Step {
	var carried []*Step
	for _, read := range s.Reads {
		if loop.Declares(read) {
			continue
		}
		search := newSearch(s, read)
		search.back(f.writers[read.Root], loop.first)
		if search.done() {
			continue
		}
		// A pass that looks up its own key, to skip it or fill it in, needs nothing of the others.
		sees := func(w Write) bool { return search.sees(w) && !w.sameElement(read) }
		for _, writer := range f.writers[read.Root] {
			inLoop := loop.Contains(writer.Block) && writer != loop.Loop.Item
			if inLoop && !Leaves(writer, loop) && slices.ContainsFunc(writer.Writes, sees) {
				carried = append(carried, writer)
			}
		}
	}
	return carried
}

// Declares reports whether each pass of the loop b has a p of its own.
func (b *Block) Declares(p Place) bool {
	if p.Root == nil {
		return false
	}
	start := b.Stmt.Pos()
	if s, ok := b.Stmt.(*ast.ForStmt); ok && s.Init != nil {
		start = s.Init.End()
	}
	return start <= p.Root.Pos() && p.Root.Pos() < b.Stmt.End()
}

// Leaves reports whether a pass of loop that gets to s is the last.
func Leaves(s *Step, loop *Block) bool {
	for b := s.Block; b != loop.Parent; b = b.Parent {
		if b.Exit != nil && b.Exit.From.Contains(loop) {
			return b.Exit.Ends(loop)
		}
	}
	return false
}

// Ends reports whether e leaves loop for good.
func (e *Exit) Ends(loop *Block) bool {
	return e.From.Contains(loop) && (e.From != loop || !e.Continues)
}

// tests returns the steps in region that decide whether s runs. To leave on an error decides nothing.
func (f *Func) tests(s *Step, region *Block) []*Step {
	var tests []*Step
	around := func(inner *Block) {
		for b := inner; b != region.Parent; b = b.Parent {
			if b.Test != nil && b.Test != s {
				tests = append(tests, b.Test)
			}
		}
	}
	around(s.Block)
	if !s.Wait.Waits() && s.Exit == nil {
		return tests // an exit that skips s also skips whatever needs it
	}
	for _, exit := range f.decisions(region) {
		if exit.Index < s.Index && exit.Exit.From.Contains(s.Block) {
			around(exit.Block)
		}
	}
	return tests
}

// decisions returns the exits in region that are not for an error.
func (f *Func) decisions(region *Block) []*Step {
	if region.decisions == nil {
		region.decisions = slices.DeleteFunc(append([]*Step{}, f.In(region)...), func(s *Step) bool {
			return s.Exit == nil || f.OnError(s, region)
		})
	}
	return region.decisions
}

// Needs returns s and all the steps that it needs in one pass of region, for their values or their decisions.
func (f *Func) Needs(s *Step, region *Block) map[*Step]bool {
	needs := map[*Step]bool{s: true}
	for todo := []*Step{s}; len(todo) > 0; todo = todo[1:] {
		for _, input := range f.inputs(todo[0], region) {
			if !needs[input] && region.Contains(input.Block) {
				needs[input] = true
				todo = append(todo, input)
			}
		}
	}
	return needs
}

// NeedsSince returns, in order, those of [Func.Needs] that come after first.
func (f *Func) NeedsSince(s *Step, region *Block, first *Step) []*Step {
	var steps []*Step
	for step := range f.Needs(s, region) {
		if step.Index > first.Index {
			steps = append(steps, step)
		}
	}
	slices.SortFunc(steps, func(a, b *Step) int { return a.Index - b.Index })
	return steps
}

func (f *Func) inputs(s *Step, region *Block) []*Step {
	key := inputsKey{s, region}
	inputs, ok := f.knownInputs[key]
	if ok {
		return inputs
	}
	inputs = slices.Concat(f.sources(s), f.tests(s, region))
	for loop := s.Block.Region(); loop != region; loop = loop.Parent.Region() {
		inputs = append(inputs, f.Carried(s, loop)...)
	}
	if f.knownInputs == nil {
		f.knownInputs = make(map[inputsKey][]*Step)
	}
	f.knownInputs[key] = inputs
	return inputs
}

type inputsKey struct {
	step   *Step
	region *Block
}

// Uses reports whether s reads or writes any part of place.
func (s *Step) Uses(place Place) bool { return overlapsAny(place, s.Reads) || s.writes(place) }

// Scratch returns the variables from outside loop that a pass sets, and then reads. Errors are left out.
func (f *Func) Scratch(loop *Block) []Place {
	var places []Place
	for _, reader := range f.In(loop) {
		for _, read := range reader.Reads {
			if loop.Declares(read) || read.Root != nil && isError(read.Root.Type()) {
				continue
			}
			for _, writer := range newSearch(reader, read).back(f.writers[read.Root], loop.first) {
				for _, w := range writer.Writes {
					isWhole := len(w.Path) == 0 || w.Root == nil && len(w.Path) == 1
					sets := (w.Mode == Replace || w.Mode == Assumed) && !overlapsAny(w.Place, writer.Reads)
					if isWhole && sets && w.Overlaps(read) {
						places = append(places, w.Place)
					}
				}
			}
		}
	}
	return places
}

// Consulted returns the maps that the passes of loop fill, and look in to decide whether to make the call.
func (f *Func) Consulted(call *Step, loop *Block) []Place {
	ranges, ok := loop.Stmt.(*ast.RangeStmt)
	if !ok || ranges.Key == nil {
		return nil
	}
	ownSlot := "[" + types.ExprString(ranges.Key) + "]" // no two passes have the same
	var maps []Place
	for _, test := range f.tests(call, loop) {
		for _, s := range append(f.sources(test), test) {
			for _, read := range s.Reads {
				fills := func(writer *Step) bool {
					same := func(w Write) bool { return w.sameElement(read) }
					return loop.Contains(writer.Block) && slices.ContainsFunc(writer.Writes, same)
				}
				isOwn := loop.Declares(read) || slices.Contains(read.Path, ownSlot)
				if !isOwn && !s.locked && slices.ContainsFunc(f.writers[read.Root], fills) {
					maps = append(maps, read.collection())
				}
			}
		}
	}
	return maps
}

// AlsoKeeps reports whether s writes the same field of a client as w, by any way from the same variable.
// The services of an SDK, as in c.Users and c.Teams, each point back to the one client.
func (s *Step) AlsoKeeps(w Write) bool {
	return w.isAside() && len(w.Path) > 2 && slices.ContainsFunc(s.Writes, func(other Write) bool {
		sameWay := len(other.Path) == len(w.Path) && slices.Equal(other.Path[len(w.Path)-2:], w.Path[len(w.Path)-2:])
		return other.isAside() && other.Root == w.Root && sameWay
	})
}

// AlsoFills reports whether s and the call that makes w both hand a library the one place to fill in.
func (s *Step) AlsoFills(w Write) bool {
	return w.Mode == Assumed && slices.ContainsFunc(s.Writes, func(other Write) bool {
		return other.Mode == Assumed && other.Overlaps(w.Place)
	})
}

func (s *Step) writes(place Place) bool {
	return slices.ContainsFunc(s.Writes, func(w Write) bool { return w.Overlaps(place) })
}
