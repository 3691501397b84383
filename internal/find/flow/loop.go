package flow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// A Loop says what a for statement goes through.
type Loop struct {
	Over Source
	// Count is the number of passes if that is a constant, and otherwise 0.
	Count int
	// Chunked reports that each pass has several items.
	Chunked bool
	// Statements reports that the items have SQL in them.
	Statements bool
	// Item is the step that gives a pass its item or number. It is nil if the loop is Open.
	Item *Step
}

// A Source is where the passes of a loop come from.
type Source uint8

// The sources.
const (
	Open    Source = iota // a channel, or a condition that may come true at any time
	Items                 // a slice, array, map or iterator
	Numbers               // a counter
	Rows                  // as in for rows.Next()
)

func (b *builder) addLoop(s ast.Stmt, label string, loop *Loop, fill func()) {
	block := &Block{Stmt: s, Loop: loop, label: label}
	b.fn.Loops = append(b.fn.Loops, block)
	b.inside(block, fill)
}

func (b *builder) rangeStmt(s *ast.RangeStmt, label string) {
	source := b.eval(s.X)
	all := b.hold(&Step{Node: s.X, Reads: source.reads})
	b.addLoop(s, label, b.rangeLoop(s), func() {
		b.block.Test = b.add(&Step{Node: s.X, Reads: all.reads})
		b.block.Loop.Statements = source.clues.HasSQL()
		item := &Step{Node: s, Reads: all.reads}
		for _, e := range []ast.Expr{s.Key, s.Value} {
			if place, _, ok := b.placeOf(e); ok {
				item.Writes = append(item.Writes, Write{Place: place})
				b.clues[place.Root] = source.clues
			}
		}
		if is[*types.Chan](b.typeOf(s.X)) {
			item.Pause = Joins
		}
		b.block.Loop.Item = b.add(item)
		if name, ok := s.Value.(*ast.Ident); ok {
			b.alias(name, &ast.IndexExpr{X: s.X, Index: name})
		}
		b.stmts(s.Body.List)
	})
}

func (b *builder) rangeLoop(s *ast.RangeStmt) *Loop {
	loop := &Loop{Over: Items}
	item := s.Value
	switch t := b.typeOf(s.X).Underlying().(type) {
	case *types.Chan:
		loop.Over = Open
	case *types.Basic:
		loop.Over, loop.Count = Numbers, b.intValue(s.X)
	case *types.Array:
		loop.Count = int(t.Len())
	case *types.Signature:
		item = s.Key
	}
	if literal, ok := ast.Unparen(s.X).(*ast.CompositeLit); ok {
		loop.Count = len(literal.Elts)
	}
	if item != nil && !is[*types.Map](b.typeOf(s.X)) {
		slice, ok := b.typeOf(item).Underlying().(*types.Slice)
		loop.Chunked = ok && !types.Identical(slice.Elem(), types.Typ[types.Byte])
	}
	return loop
}

func (b *builder) forStmt(s *ast.ForStmt, label string) {
	b.stmt(s.Init)
	loop := &Loop{}
	counter, counts := b.counter(s, loop)
	b.addLoop(s, label, loop, func() {
		if counts {
			// The counter's own step is no dependence, so each pass is given its number.
			// Any other change to the counter still reaches the next pass.
			loop.Item = b.add(&Step{Node: s, Reads: []Place{counter}, Writes: []Write{{Place: counter}}})
		}
		if s.Cond != nil {
			b.block.Test = b.add(&Step{Node: s.Cond, Reads: b.eval(s.Cond).reads})
		}
		cursor, advances := b.cursor(s)
		if advances {
			loop.Over, loop.Item = Rows, b.block.Test
		}
		b.stmts(s.Body.List)
		if !counts {
			b.stmt(s.Post)
		}
		if advances && b.pages(cursor) {
			loop.Over = Open
		}
	})
}

// counter recognises a loop that counts up or down to a bound, and describes it in loop.
func (b *builder) counter(s *ast.ForStmt, loop *Loop) (Place, bool) {
	var name, stride ast.Expr
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		name = post.X
	case *ast.AssignStmt:
		if post.Tok == token.ADD_ASSIGN || post.Tok == token.SUB_ASSIGN {
			name, stride = post.Lhs[0], post.Rhs[0]
		}
	}
	place, _, ok := b.placeOf(name)
	bound, compares := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if !ok || !compares || bound.Op == token.LOR || stride != nil && b.isSetIn(stride, s.Body) {
		return Place{}, false
	}
	loop.Over, loop.Chunked = Numbers, stride != nil && b.intValue(stride) != 1
	init, ok := s.Init.(*ast.AssignStmt)
	if ok && stride == nil && b.info.Types[init.Rhs[0]].Value != nil && b.info.Types[bound.Y].Value != nil {
		switch span := b.intValue(bound.Y) - b.intValue(init.Rhs[0]); bound.Op {
		case token.LSS:
			loop.Count = max(span, 0)
		case token.LEQ:
			loop.Count = max(span+1, 0)
		}
	}
	return place, true
}

// isSetIn reports whether body assigns to a variable that e uses.
func (b *builder) isSetIn(e ast.Expr, body *ast.BlockStmt) bool {
	reads := b.eval(e).reads
	for n := range ast.Preorder(body) {
		assign, ok := n.(*ast.AssignStmt)
		if !ok {
			continue
		}
		for _, left := range assign.Lhs {
			if place, _, ok := b.placeOf(left); ok && overlapsAny(place, reads) {
				return true
			}
		}
	}
	return false
}

// cursor recognises for rows.Next() and for lines.Scan(), and returns their receiver.
func (b *builder) cursor(s *ast.ForStmt) (ast.Expr, bool) {
	cursor := receiverOf(s.Cond)
	if cursor == nil {
		return nil, false
	}
	name := calledName(ast.Unparen(s.Cond).(*ast.CallExpr))
	pkg, _ := wait.TypeName(b.typeOf(cursor))
	return cursor, name == "Next" || name == "Scan" && pkg == "bufio"
}

// pages reports whether the present loop waits for its own cursor.
func (b *builder) pages(cursor ast.Expr) bool {
	return slices.ContainsFunc(b.fn.Steps[b.block.first:], func(s *Step) bool {
		e, _ := s.Node.(ast.Expr)
		return s.Wait.Waits() && receiverOf(e) != nil && types.ExprString(receiverOf(e)) == types.ExprString(cursor)
	})
}

// receiverOf returns x if e is x.f(...), and otherwise nil.
func receiverOf(e ast.Expr) ast.Expr {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if method, ok := call.Fun.(*ast.SelectorExpr); ok {
			return method.X
		}
	}
	return nil
}

// intValue returns the value of a constant, and otherwise 0.
func (b *builder) intValue(e ast.Expr) int {
	v := b.info.Types[e].Value
	if v == nil || v.Kind() != constant.Int {
		return 0
	}
	n, _ := constant.Int64Val(v)
	return int(n)
}
