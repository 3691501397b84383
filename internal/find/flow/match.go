package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// meansMatch reports whether cond having this outcome says that a value is the one that was sought.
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
			return varies(e.X) && varies(e.Y) || isKey(e.X) && !b.isEmpty(e.Y)
		}
	}
	return false
}

// caseMatches is meansMatch for a clause of the switch s.
func (b *builder) caseMatches(s ast.Stmt, clause *ast.CaseClause) bool {
	choice, ok := s.(*ast.SwitchStmt)
	if !ok || len(clause.List) != 1 {
		return false
	}
	if choice.Tag == nil {
		return b.meansMatch(clause.List[0], true)
	}
	return b.meansMatch(&ast.BinaryExpr{X: choice.Tag, Op: token.EQL, Y: clause.List[0]}, true)
}

// isKey reports whether the name of e says that no two items have the same.
func isKey(e ast.Expr) bool {
	name := lastName(e)
	if call, ok := e.(*ast.CallExpr); ok {
		name = lastName(call.Fun)
	}
	keys := []string{"k", "key", "name", "id", "i", "index"}
	return name != nil && slices.Contains(keys, strings.TrimPrefix(strings.ToLower(name.Name), "get"))
}

func (b *builder) isEmpty(e ast.Expr) bool {
	return b.info.Types[e].IsNil() || types.ExprString(e) == `""`
}

// IsPicked reports whether s runs only in a pass of loop that finds a match, of which there is often just one.
func (f *Func) IsPicked(s *Step, loop *Block) bool {
	for b := s.Block; b != loop; b = b.Parent {
		if b.matches {
			return true
		}
	}
	return slices.ContainsFunc(f.exits, func(exit *Step) bool {
		skips := exit.Index < s.Index && exit.Exit.From == loop && exit.Block.Parent == loop
		return skips && exit.Block.differs
	})
}
