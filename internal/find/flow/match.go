package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// meansMatch reports whether cond having this outcome says that one value matches another, and neither is a constant.
func (b *builder) meansMatch(cond ast.Expr, outcome bool) bool {
	varies := func(e ast.Expr) bool { return b.info.Types[e].Value == nil && !b.info.Types[e].IsNil() }
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT && b.meansMatch(e.X, !outcome)
	case *ast.CallExpr:
		compares := slices.Contains([]string{"Contains", "EqualFold", "HasSuffix"}, calledName(e)) && len(e.Args) == 2
		return outcome && compares && is[*types.Basic](b.typeOf(e.Args[0])) && varies(e.Args[0]) && varies(e.Args[1])
	case *ast.BinaryExpr:
		switch {
		case e.Op == token.LAND && outcome, e.Op == token.LOR && !outcome:
			return b.meansMatch(e.X, outcome) || b.meansMatch(e.Y, outcome)
		case e.Op == token.EQL && outcome, e.Op == token.NEQ && !outcome:
			return varies(e.X) && varies(e.Y)
		}
	}
	return false
}

// IsPicked reports whether s runs only in a pass of loop that finds a match, of which there is often just one.
func (f *Func) IsPicked(s *Step, loop *Block) bool {
	for b := s.Block; b != loop; b = b.Parent {
		if b.Test != nil && (b.Test.matches && !b.Negated || b.Test.differs && b.Negated) {
			return true
		}
	}
	return slices.ContainsFunc(f.exits, func(exit *Step) bool {
		skips := exit.Index < s.Index && exit.Exit.From == loop && exit.Block.Parent == loop
		return skips && exit.Block.Test != nil && exit.Block.Test.differs && !exit.Block.Negated
	})
}
