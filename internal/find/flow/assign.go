package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

func (b *builder) declStmt(s *ast.DeclStmt) {
	for _, spec := range s.Decl.(*ast.GenDecl).Specs {
		if spec, ok := spec.(*ast.ValueSpec); ok {
			var names []ast.Expr
			for _, name := range spec.Names {
				names = append(names, name)
			}
			b.assignAll(spec, names, spec.Values)
		}
	}
}

func (b *builder) assignStmt(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		b.assign(s, s.Lhs[0], b.eval(s.Rhs[0]), Update)
		return
	}
	if added, ok := b.appended(s); ok {
		b.assign(s, s.Lhs[0], b.evalAll(added), Update)
		return
	}
	b.assignAll(s, s.Lhs, s.Rhs)
}

// appended returns the new elements, if s is x = append(x, ...). That adds to x, and has no use for what is in it.
func (b *builder) appended(s *ast.AssignStmt) ([]ast.Expr, bool) {
	call, ok := s.Rhs[0].(*ast.CallExpr)
	if !ok || len(s.Lhs) != 1 || b.builtin(call) != "append" || len(call.Args) == 0 {
		return nil, false
	}
	return call.Args[1:], s.Tok == token.ASSIGN && types.ExprString(call.Args[0]) == types.ExprString(s.Lhs[0])
}

func (b *builder) assignAll(n ast.Node, left, right []ast.Expr) {
	values := make([]value, len(left))
	for i := range left {
		switch {
		case len(right) == len(left):
			values[i] = b.eval(right[i])
		case len(right) == 1 && i == 0:
			values[i] = b.eval(right[0])
		case len(right) == 1:
			values[i] = values[0]
		}
	}
	if len(right) == 1 && !b.keepsAnswer(left) {
		values[0].markUnanswered(len(left) > 1)
	}
	for i, e := range left {
		b.assign(n, e, values[i], Replace)
		if i < len(right) {
			step := b.fn.Steps[len(b.fn.Steps)-1]
			step.aliases, step.length = b.relink(e, right[i]), b.literalLength(right[i])
			step.fails = b.makesError(right[i])
		}
	}
}

// keepsAnswer reports whether left has more of a call's results than how it went.
// An SDK returns the status in a Response, after the answer.
func (b *builder) keepsAnswer(left []ast.Expr) bool {
	for i, e := range left {
		name, _ := e.(*ast.Ident)
		_, typeName := wait.TypeName(b.typeOf(e))
		isBlank, isStatus := name != nil && name.Name == "_", i > 0 && typeName == "Response"
		if !isBlank && !isStatus && !isError(b.typeOf(e)) {
			return true
		}
	}
	return false
}

// assign adds the step that stores v in left.
func (b *builder) assign(n ast.Node, left ast.Expr, v value, mode Mode) {
	step := &Step{Node: n, Reads: slices.Concat(v.reads, b.keys(left).reads)}
	place, indirect, ok := b.placeOf(left)
	if !ok {
		b.add(step)
		return
	}
	step.Writes = []Write{{Place: place, Mode: mode, Indirect: indirect || mode == Kept}}
	b.add(step)

	root := place.Root
	if root == nil {
		return
	}
	if len(place.Path) > 0 || mode != Replace {
		b.clues[root] |= v.clues
		return
	}
	if b.mayKeep(root) {
		v.clues |= b.clues[root]
	}
	b.clues[root] = v.clues
	if v.function != nil {
		b.funcs[root] = v.function
	}
	if isPromise(root.Type()) {
		b.promises[root] = heldPromise{v.promise, b.promiseEvents, b.block.Region()}
	}
}

// mayKeep reports whether v is from outside the present branch, and so may keep its value past an assignment here.
func (b *builder) mayKeep(v *types.Var) bool {
	return b.block.Stmt != nil && v.Pos() < b.block.Stmt.Pos()
}
