package flow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// A value is what is known of the result of an expression.
type value struct {
	reads    []Place // what it is made from
	clues    wait.Clues
	function *Summary // if it is a known function
	promise  promise
	answerOf *Step // the wait whose very result it is
}

func (v *value) add(part value) {
	v.reads = append(slices.Clip(v.reads), part.reads...)
	v.clues |= part.clues
}

// markUnanswered notes that v is thrown away, or kept only as an error. It may have a result besides.
func (v value) markUnanswered(hasResult bool) {
	s := v.answerOf
	if s == nil {
		return
	}
	// A call can also answer by what it writes, besides the result that hold gave it.
	writes := s.Writes[:len(s.Writes)-1]
	writes = slices.DeleteFunc(slices.Clone(writes), Write.isAside)
	fills := slices.ContainsFunc(writes, func(w Write) bool { return w.Mode == Assumed })
	s.Unanswered = len(writes) == 0 || hasResult && !fills
}

// hold adds s, and returns its result as a value that later steps can read.
func (b *builder) hold(s *Step) value {
	result := Place{Root: types.NewVar(s.Node.Pos(), nil, "", nil)}
	s.Writes = append(s.Writes, Write{Place: result})
	b.add(s)
	return value{reads: []Place{result}}
}

func (b *builder) evalAll(list []ast.Expr) value {
	var v value
	for _, e := range list {
		part := b.eval(e)
		v.reads = append(v.reads, part.reads...)
		v.clues |= part.clues
	}
	return v
}

// eval adds the steps of the calls in e, which may be nil, and returns its value.
func (b *builder) eval(e ast.Expr) value {
	if e == nil {
		return value{}
	}
	if tv := b.info.Types[e]; tv.Value != nil || tv.IsType() {
		return value{clues: ConstantClues(tv.Value)}
	}
	if e, ok := e.(*ast.TypeAssertExpr); ok {
		return b.assertion(e)
	}
	if place, _, ok := b.placeOf(e); ok {
		return b.read(e, place)
	}
	switch e := e.(type) {
	case *ast.CallExpr:
		return b.call(e)
	case *ast.FuncLit:
		return b.closure(e, 0, false)
	case *ast.Ident:
		return value{function: b.namedFunc(e)}
	case *ast.SelectorExpr:
		v := b.eval(e.X)
		return value{reads: v.reads, clues: v.clues, function: b.namedFunc(e)}
	case *ast.ParenExpr:
		return b.eval(e.X)
	case *ast.StarExpr:
		return b.eval(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return b.receive(e)
		}
		return b.eval(e.X)
	case *ast.BinaryExpr:
		return b.binary(e)
	case *ast.IndexExpr:
		return b.evalAll([]ast.Expr{e.X, e.Index})
	case *ast.SliceExpr:
		return b.evalAll([]ast.Expr{e.X, e.Low, e.High})
	case *ast.CompositeLit:
		return b.evalAll(e.Elts)
	case *ast.KeyValueExpr:
		if name, ok := e.Key.(*ast.Ident); ok && isField(b.info.Uses[name]) {
			v := b.eval(e.Value)
			v.clues |= wait.InField(name.Name)
			return v
		}
		return b.evalAll([]ast.Expr{e.Key, e.Value})
	}
	return value{}
}

func (b *builder) assertion(e *ast.TypeAssertExpr) value {
	v := b.eval(e.X)
	if e.Type != nil {
		v.clues = v.clues.As(b.typeOf(e.Type))
	}
	return v
}

func (b *builder) binary(e *ast.BinaryExpr) value {
	left := b.eval(e.X)
	v := value{reads: left.reads, clues: left.clues}
	if e.Op == token.LAND || e.Op == token.LOR {
		test := b.add(&Step{Node: e.X, Reads: left.reads})
		right := &Block{Stmt: e, Test: test, Cond: e.X, Negated: e.Op == token.LOR}
		right.matches = b.meansMatch(e.X, e.Op == token.LAND)
		b.inside(right, func() { v.add(b.eval(e.Y)) })
	} else {
		v.add(b.eval(e.Y))
	}
	if e.Op != token.ADD {
		v.clues = 0 // to compare with "POST" is not to send it
	}
	if v.clues.HasSelect() {
		b.noteText(e, v.reads)
	}
	return v
}

// ConstantClues returns the clues in c, which may be nil.
func ConstantClues(c constant.Value) wait.Clues {
	if c == nil || c.Kind() != constant.String {
		return 0
	}
	return wait.InText(constant.StringVal(c))
}

// read returns the value of e, which names place.
func (b *builder) read(e ast.Expr, place Place) value {
	v := value{reads: []Place{place}, clues: b.clues[place.Root]}
	v.reads = append(v.reads, b.keys(e).reads...)
	variable := b.variable(e)
	if variable == nil {
		return v
	}
	v.clues |= wait.InVariable(variable)
	if isGlobal(variable) {
		v.clues |= b.program.Clues(variable)
	}
	if is[*types.Signature](variable.Type()) {
		v.function = b.storedFunc(variable)
	}
	if held, ok := b.promises[variable]; ok {
		v.promise = b.pending(held)
	}
	return v
}

// keys evaluates the indexes in an expression that names a place.
func (b *builder) keys(e ast.Expr) value {
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		v := b.keys(e.X)
		v.add(b.eval(e.Index))
		return v
	case *ast.SelectorExpr:
		return b.keys(e.X)
	case *ast.StarExpr:
		return b.keys(e.X)
	case *ast.TypeAssertExpr:
		return b.keys(e.X)
	}
	return value{}
}

// variable returns the variable or field that e names, or nil.
func (b *builder) variable(e ast.Expr) *types.Var {
	v, _ := b.info.Uses[lastName(e)].(*types.Var)
	return v
}

// lastName returns c of a.b.c. It returns nil if e has another form.
func lastName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	}
	return nil
}

func isField(obj types.Object) bool {
	v, ok := obj.(*types.Var)
	return ok && v.IsField()
}

func (b *builder) receive(e *ast.UnaryExpr) value {
	step := &Step{Node: e, Reads: b.eval(e.X).reads, Pause: Joins}
	if channel, ok := b.typeOf(e.X).Underlying().(*types.Chan); ok {
		if pkg, name := wait.TypeName(channel.Elem()); pkg == "time" && name == "Time" {
			step.Pause = Sleeps
		}
	}
	return b.hold(step)
}
