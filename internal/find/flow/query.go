package flow

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// This file finds out what a query is made from. Queries fit in one batch only if they differ in their values alone.

// A Query has the places that a call's queries are made from.
type Query[T Place | Ref] struct {
	Values []T // which they look for, as opposed to the text of the statement
	Pools  []T // which they are sent to
	Texts  []T // which are written into the statement, or name the program of a subprocess
}

// queryOf returns what the queries of c are made from.
func (b *builder) queryOf(c *call) Query[Place] {
	var q Query[Place]
	if c.callee.Followed {
		q.Values, q.Pools = b.placesOf(c, c.callee.Query.Values), b.placesOf(c, c.callee.Query.Pools)
	}
	for _, o := range c.operands {
		switch {
		case o.function != nil && o.param != receiver:
			q.Values = append(q.Values, o.reads...)
		case c.callee.Followed, c.isStatement(o):
		case wait.IsPool(b.typeOf(o.expr)):
			q.Pools = append(q.Pools, o.reads...)
		default:
			q.Values = append(q.Values, o.reads...)
		}
	}
	return q
}

// textsOf returns what c, whose operands have the clues, writes into a statement.
func (b *builder) textsOf(c *call, clues wait.Clues) []Place {
	if c.pkg() == "os/exec" && strings.HasPrefix(c.name, "Command") {
		return b.placesOf(c, []Ref{{Param: c.signature.Params().Len() - 2}}) // which comes before the arguments
	}
	if c.name != "Sprintf" || !clues.HasSelect() {
		return b.placesOf(c, c.callee.Query.Texts)
	}
	var texts []Place
	for _, o := range c.operands {
		if t, ok := b.typeOf(o.expr).Underlying().(*types.Basic); !ok || t.Info()&types.IsNumeric == 0 {
			texts = append(texts, o.reads...)
		}
	}
	return texts
}

// noteText records that n writes the places into a statement.
func (b *builder) noteText(n ast.Node, places []Place) {
	if len(places) > 0 {
		b.add(&Step{Node: n, query: Query[Place]{Texts: places}})
	}
}

// isStatement reports whether o is the text in a call such as Query(text, values...).
func (c *call) isStatement(o operand) bool {
	params := c.signature.Params()
	return c.callee.Wait.Service == wait.Database && c.signature.Variadic() &&
		o.param >= 0 && o.param == params.Len()-2 && is[*types.Basic](params.At(o.param).Type())
}

// placesOf returns what the refs of a callee are to the caller.
func (b *builder) placesOf(c *call, refs []Ref) []Place {
	var places []Place
	for _, r := range refs {
		if r.Param == outside {
			places = append(places, r.place())
		}
		for _, o := range c.operands {
			if o.param != r.Param {
				continue
			}
			if place, _, ok := b.pointee(o.expr); ok && len(o.reads) > 0 {
				places = append(append(places, place.with(o.path...).with(r.Path...)), o.reads[1:]...)
			} else {
				places = append(places, o.reads...)
			}
		}
	}
	return places
}

// origins returns the places that the steps give to their queries, and all that their values are made from.
func (f *Func) origins(given func(*Step) []Place) []Place {
	var all []Place
	seen := make(map[*Step]bool)
	var follow func(*Step, []Place)
	follow = func(reader *Step, reads []Place) {
		reads = contents(reads)
		all = append(all, reads...)
		for _, writer := range f.writersOf(reader, reads) {
			if !seen[writer] {
				seen[writer] = true
				follow(writer, writer.Reads)
			}
		}
	}
	for _, s := range f.Steps {
		follow(s, given(s))
	}
	return all
}

// Varies reports whether the item of loop goes into the values of the queries of s, and whether it chooses their pool.
func (f *Func) Varies(s *Step, loop *Block) (values, pool bool) {
	return f.hasItem(s, s.query.Values, loop.Loop), f.hasItem(s, s.query.Pools, loop.Loop)
}

// VariesText reports whether the item of loop goes into the text of a statement.
func (f *Func) VariesText(loop *Block) bool {
	return slices.ContainsFunc(f.In(loop), func(s *Step) bool { return f.hasItem(s, s.query.Texts, loop.Loop) })
}

// contents leaves out the lengths, from which a statement gets only its placeholders.
func contents(places []Place) []Place {
	return slices.DeleteFunc(slices.Clone(places), func(p Place) bool { return slices.Contains(p.Path, length) })
}

// hasItem reports whether the item of loop goes into one of the places that reader reads.
func (f *Func) hasItem(reader *Step, reads []Place, loop *Loop) bool {
	reads = contents(reads)
	if slices.ContainsFunc(reads, func(p Place) bool { return overlapsAny(p, loop.from) }) {
		return true
	}
	return slices.ContainsFunc(f.writersOf(reader, reads), func(writer *Step) bool {
		has, known := loop.hasItem[writer]
		if !known {
			has = f.hasItem(writer, writer.Reads, loop)
			loop.hasItem[writer] = has
		}
		return has
	})
}
