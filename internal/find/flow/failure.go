package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

var errorType = types.Universe.Lookup("error").Type()

func isError(t types.Type) bool {
	if types.Identical(t, errorType) {
		return true
	}
	_, name := wait.TypeName(t)
	return name != "" && types.Implements(t, errorType.Underlying().(*types.Interface))
}

// meansError reports whether cond having this outcome says that something failed.
func (b *builder) meansError(cond ast.Expr, outcome bool) bool {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT && b.meansError(e.X, !outcome)
	case *ast.CallExpr: // errors.Is(err, target), or IsNotFound(err)
		if calledName(e) == "yield" {
			return !outcome // the reader of an iterator has given up
		}
		return outcome && (calledName(e) == "HasError" || calledName(e) == "IsError" ||
			slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return isError(b.typeOf(arg)) }))
	case *ast.BinaryExpr:
		return b.comparesError(e, outcome)
	}
	return false
}

func (b *builder) comparesError(e *ast.BinaryExpr, outcome bool) bool {
	differs := (e.Op == token.NEQ) == outcome
	switch {
	case e.Op == token.LAND && outcome, e.Op == token.LOR && !outcome:
		return b.meansError(e.X, outcome) || b.meansError(e.Y, outcome)
	case e.Op == token.LAND, e.Op == token.LOR:
		return b.meansError(e.X, outcome) && b.meansError(e.Y, outcome)
	case isStatus(e.X):
		return meansBadStatus(e.Op, b.intValue(e.Y), outcome)
	case e.Op != token.EQL && e.Op != token.NEQ, !isError(b.typeOf(e.X)) && !isError(b.typeOf(e.Y)):
		return false
	case b.info.Types[e.X].IsNil() || b.info.Types[e.Y].IsNil():
		return differs
	}
	return !differs // it is one error in particular
}

func isStatus(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		e = call.Fun
	}
	name := lastName(e)
	return name != nil && name.Name == "StatusCode"
}

func testsStatus(cond ast.Expr) bool {
	for n := range ast.Preorder(cond) {
		if e, ok := n.(ast.Expr); ok && isStatus(e) {
			return true
		}
	}
	return false
}

// carriesOn reports whether branch makes a request of its own, or returns with no error.
func (b *builder) carriesOn(branch *Block) bool {
	return slices.ContainsFunc(b.fn.In(branch), func(s *Step) bool {
		exit, ok := s.Node.(*ast.ReturnStmt)
		if !ok || len(exit.Results) == 0 || b.fn.signature.Results().Len() == 0 {
			return s.Wait.Waits()
		}
		results := b.fn.signature.Results()
		return b.info.Types[exit.Results[len(exit.Results)-1]].IsNil() && isError(results.At(results.Len()-1).Type())
	})
}

// meansBadStatus reports whether a comparison of an HTTP status with code is the check for an error.
func meansBadStatus(op token.Token, code int, outcome bool) bool {
	const ok, redirect = 200, 300
	switch op {
	case token.EQL, token.NEQ:
		equal := (op == token.EQL) == outcome
		return code >= ok && equal == (code >= redirect)
	case token.GTR, token.GEQ:
		return outcome && code >= redirect-1
	case token.LSS:
		return outcome == (code == ok)
	}
	return false
}

// makesError reports whether e is an error that cannot be nil, such as errors.New("x") or ErrNotFound.
func (b *builder) makesError(e ast.Expr) bool {
	if !isError(b.typeOf(e)) {
		return false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.CallExpr:
		name := calledName(e)
		return name == "Errorf" || name == "Error" || wait.FirstWord(name) == "new" || wait.FirstWord(name) == "err"
	case *ast.UnaryExpr, *ast.CompositeLit:
		return true
	}
	v := b.variable(e)
	return v != nil && isGlobal(v)
}

// OnError reports whether the exit s is taken only because something failed in outer.
// An error that the program's own code makes of an answer is a condition on that answer, and no failure.
func (f *Func) OnError(s *Step, outer *Block) bool {
	for b := s.Block; b != outer; b = b.Parent {
		if b.OnError && !b.answers && (b.Test == nil || !f.isJudged(b.Test)) {
			return true
		}
	}
	return false
}

// isJudged reports whether test is of the result of a call such as validate(user).
func (f *Func) isJudged(test *Step) bool {
	for _, source := range f.sources(test) {
		if source.judges || !source.Wait.Waits() && slices.ContainsFunc(f.sources(source), func(s *Step) bool {
			return s.judges
		}) {
			return true
		}
	}
	return false
}
