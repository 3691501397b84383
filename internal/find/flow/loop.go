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
	// Item is the step that gives a pass its item or number. It is nil if the loop is Open.
	Item *Step

	from    []Place        // what the items or numbers are taken from
	hasItem map[*Step]bool // kept by Func.hasItem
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
	loop.hasItem = make(map[*Step]bool)
	block := &Block{Stmt: s, Loop: loop, label: label}
	b.fn.Loops = append(b.fn.Loops, block)
	b.inside(block, fill)
}

func (b *builder) rangeStmt(s *ast.RangeStmt, label string) {
	source := b.eval(s.X)
	all := b.hold(&Step{Node: s.X, Reads: source.reads})
	b.addLoop(s, label, b.rangeLoop(s), func() {
		b.block.Test = b.add(&Step{Node: s.X, Reads: all.reads})
		b.block.Loop.from = all.reads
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
		list, _, isPlace := b.pointee(s.X)
		if v, _, ok := b.placeOf(s.Value); ok && isPlace && v.Root != nil && isReference(v.Root.Type()) {
			b.links[v.Root] = narrow(b.linksTo(list), []string{"[" + v.Root.Name() + "]"})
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
	loop.Count = max(loop.Count, b.literalLength(s.X))
	if item != nil && !is[*types.Map](b.typeOf(s.X)) {
		slice, ok := b.typeOf(item).Underlying().(*types.Slice)
		loop.Chunked = ok && !types.Identical(slice.Elem(), types.Typ[types.Byte]) && !b.isRecord(item, s.Body)
	}
	return loop
}

// literalLength returns the length of a literal, or of a variable that has only been given literals of one length.
// Of anything else it returns 0.
func (b *builder) literalLength(e ast.Expr) int {
	if literal, ok := ast.Unparen(e).(*ast.CompositeLit); ok {
		return len(literal.Elts)
	}
	place, _, ok := b.placeOf(e)
	writers := b.fn.writers[place.Root]
	if !ok || place.Root == nil || len(place.Path) > 0 || len(writers) == 0 || writers[0].Node.Pos() > place.Root.Pos() {
		return 0
	}
	if spec, ok := writers[0].Node.(*ast.ValueSpec); ok && spec.Values == nil {
		writers = writers[1:]
	}
	differs := func(s *Step) bool { return s.length != writers[0].length || len(s.Writes[0].Path) > 0 }
	if len(writers) == 0 || slices.ContainsFunc(writers, differs) {
		return 0
	}
	return writers[0].length
}

// isRecord reports whether body uses the slice item as one thing with fields, as in row[1].
func (b *builder) isRecord(item ast.Expr, body *ast.BlockStmt) bool {
	for n := range ast.Preorder(body) {
		e, ok := n.(*ast.IndexExpr)
		if ok && b.intValue(e.Index) > 0 && types.ExprString(e.X) == types.ExprString(item) {
			return true
		}
	}
	return false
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
			loop.from = loop.Item.Reads
		}
		if s.Cond != nil {
			b.block.Test = b.add(&Step{Node: s.Cond, Reads: b.eval(s.Cond).reads})
		}
		cursor, advances := b.cursor(s)
		if advances {
			loop.Over, loop.Item = Rows, b.block.Test
			if place, _, ok := b.placeOf(cursor); ok {
				loop.from = []Place{place}
			}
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
