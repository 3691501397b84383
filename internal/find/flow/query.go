package flow

import (
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// This file finds out what a query is made from. Queries fit in one batch only if they differ in their values alone.

// A Query has the places that a call's queries are made from.
type Query[T Place | Ref] struct {
	Values []T // which they look for, as opposed to the text of the statement
	Pools  []T // which they are sent to
}

// queryOf returns what the queries of c are made from.
func (b *builder) queryOf(c *call) Query[Place] {
	var q Query[Place]
	if c.callee.Followed {
		q = Query[Place]{b.placesOf(c, c.callee.Query.Values), b.placesOf(c, c.callee.Query.Pools)}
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

// hasItem reports whether the item of loop goes into one of the places that reader reads.
func (f *Func) hasItem(reader *Step, reads []Place, loop *Loop) bool {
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
