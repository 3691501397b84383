package flow

import (
	"go/ast"
	"go/types"
	"slices"
)

// This file follows pointers as they are copied, wrapped and returned, so that
// a write through any of them is seen as one to the memory that they share.

// A link says that a part of a value points to a place.
type link struct {
	part []string // a path in the value; empty for the value itself
	to   Place
}

// A Result is a link in what a function returns, as its caller can name it.
type Result struct {
	Part []string
	To   Ref
}

// maxLinks keeps a large literal from slowing down every write to it.
const maxLinks = 8

// linksOf returns what the value of e points to. It has to come after e is evaluated.
func (b *builder) linksOf(e ast.Expr) []link {
	t := b.typeOf(e)
	if results, ok := t.(*types.Tuple); ok && results.Len() > 0 {
		t = results.At(0).Type()
	}
	if !isReference(t) && !is[*types.Struct](t) {
		return nil
	}
	if x := addressed(e); x != nil {
		if place, _, ok := b.placeOf(x); ok {
			return b.linksTo(place)
		}
		return b.linksOf(x)
	}
	if place, _, ok := b.pointee(e); ok {
		links := b.linksTo(place)
		if !isReference(t) { // a copy shares only what its fields point to
			links = slices.DeleteFunc(links, func(l link) bool { return len(l.part) == 0 })
		}
		return links
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		return b.returned[e]
	case *ast.SelectorExpr:
		if sel := b.info.Selections[e]; sel != nil {
			return narrow(b.linksOf(e.X), fieldPath(sel.Recv(), sel.Index()))
		}
	case *ast.CompositeLit:
		return b.linksOfFields(e)
	}
	return nil
}

// linksTo returns the links of a pointer to place.
func (b *builder) linksTo(place Place) []link {
	return append(narrow(b.links[place.Root], place.Path), link{to: place})
}

func (b *builder) linksOfFields(lit *ast.CompositeLit) []link {
	if !is[*types.Struct](b.typeOf(lit)) {
		return nil
	}
	var links []link
	for i, e := range lit.Elts {
		field := fieldPath(b.typeOf(lit), []int{i})
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			field, e = []string{"." + types.ExprString(pair.Key)}, pair.Value
		}
		links = addLinks(links, field, b.linksOf(e))
	}
	return links
}

// addLinks adds to links those of a value that is put in part.
func addLinks(links []link, part []string, more []link) []link {
	for _, l := range more {
		if len(links) < maxLinks && len(part)+len(l.part) < maxDepth {
			links = append(links, link{slices.Concat(part, l.part), l.to})
		}
	}
	return links
}

// narrow returns the links of the part of a value that is at path.
func narrow(links []link, path []string) []link {
	var narrowed []link
	for _, l := range links {
		switch {
		case hasPrefix(path, l.part):
			narrowed = append(narrowed, link{to: l.to.with(path[len(l.part):]...)})
		case hasPrefix(l.part, path):
			narrowed = append(narrowed, link{l.part[len(path):], l.to})
		}
	}
	return narrowed
}

func hasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.Equal(prefix, path[:len(prefix)])
}

// relink notes that left now has the value of right, and reports whether that is the copy of a pointer.
func (b *builder) relink(left, right ast.Expr) bool {
	place, _, ok := b.placeOf(left)
	if !ok || place.Root == nil {
		return false
	}
	links := slices.DeleteFunc(slices.Clone(b.linksOf(right)), func(l link) bool { return l.to.Root == place.Root })
	kept := slices.Clone(b.links[place.Root])
	if !b.mayKeep(place.Root) {
		kept = slices.DeleteFunc(kept, func(l link) bool { return hasPrefix(l.part, place.Path) })
	}
	b.links[place.Root] = addLinks(kept, place.Path, links)
	_, _, copies := b.pointee(right)
	return copies && len(links) > 0
}

// throughLinks returns what else w changes.
func (b *builder) throughLinks(w Write) []Write {
	var writes []Write
	for _, l := range b.links[w.Root] {
		behind := len(w.Path) > len(l.part) // to set a pointer changes nothing behind it
		if len(l.part) == 0 {
			behind = w.Indirect
		}
		if behind && hasPrefix(w.Path, l.part) {
			other := w
			other.Place, other.Indirect = l.to.with(w.Path[len(l.part):]...), true
			writes = append(writes, other)
		}
	}
	return writes
}

// target returns the place that a callee changes through o. For one such as client() it makes up a variable.
func (b *builder) target(o operand) (place Place, indirect, ok bool) {
	if place, indirect, ok = b.pointee(o.expr); !ok {
		links := b.linksOf(o.expr)
		if len(links) == 0 {
			return Place{}, false, false
		}
		place, indirect = Place{Root: types.NewVar(o.expr.Pos(), nil, "", nil)}, isReference(b.typeOf(o.expr))
		b.links[place.Root] = links
	}
	return place.with(o.path...), indirect, true
}

// noteResults records what the result of c points to.
func (b *builder) noteResults(c *call) {
	var links []link
	for _, r := range c.callee.Results {
		if r.To.Param == outside {
			links = addLinks(links, r.Part, []link{{to: r.To.place()}})
		}
		for _, o := range c.operands {
			if o.param == r.To.Param {
				links = addLinks(links, r.Part, narrow(b.linksOfOperand(o), slices.Concat(o.path, r.To.Path)))
			}
		}
	}
	if links != nil {
		b.returned[c.CallExpr] = links
	}
}

// linksOfOperand allows for a method that takes the address of its receiver.
func (b *builder) linksOfOperand(o operand) []link {
	if place, _, ok := b.placeOf(o.expr); ok {
		return b.linksTo(place)
	}
	return b.linksOf(o.expr)
}

func addResult(results []Result, r Result) []Result {
	same := func(old Result) bool { return slices.Equal(old.Part, r.Part) && old.To.covers(r.To) }
	if len(results) == maxLinks || slices.ContainsFunc(results, same) {
		return results
	}
	return append(results, r)
}

// isCopy reports whether place, which is r to a caller, is the function's own copy of an argument.
func isCopy(place Place, r Ref) bool {
	if r.Param == outside || len(place.Path) > 0 {
		return false
	}
	_, isGeneric := place.Root.Type().(*types.TypeParam) // as in func ptr[T any](v T) *T
	return isGeneric || !isReference(place.Root.Type())
}
