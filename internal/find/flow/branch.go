package flow

import (
	"go/ast"
	"go/types"
	"slices"
)

func (b *builder) ifStmt(s *ast.IfStmt) {
	b.stmt(s.Init)
	test := b.add(&Step{Node: s.Cond, Reads: b.eval(s.Cond).reads})
	then := &Block{Stmt: s, Test: test, Cond: s.Cond, OnError: b.meansError(s.Cond, true)}
	then.onSuccess = b.meansError(s.Cond, false)
	then.matches, then.differs = b.meansMatch(s.Cond, true), b.meansMatch(s.Cond, false)
	b.inside(then, func() { b.stmts(s.Body.List) })
	then.answers = then.OnError && testsStatus(s.Cond) && b.carriesOn(then)
	if s.Else != nil {
		other := &Block{Stmt: s, Test: test, Cond: s.Cond, Negated: true, OnError: b.meansError(s.Cond, false)}
		other.onSuccess, other.matches = then.OnError, then.differs
		b.inside(other, func() { b.stmt(s.Else) })
		b.leaveWith(then, other)
	}
}

// cases adds the branches of a switch, with one test for them all.
func (b *builder) cases(s ast.Stmt, label string, tag value, body *ast.BlockStmt) {
	for _, clause := range body.List {
		for _, e := range clause.(*ast.CaseClause).List {
			tag.add(b.eval(e))
		}
	}
	test := b.add(&Step{Node: s, Reads: tag.reads})
	var (
		branches   []*Block
		hasDefault bool
	)
	for _, clause := range body.List {
		clause := clause.(*ast.CaseClause)
		branch := &Block{Stmt: s, Test: test, label: label, matches: b.caseMatches(s, clause)}
		branch.OnError = len(clause.List) == 1 && b.meansError(clause.List[0], true)
		b.inside(branch, func() {
			if v, ok := b.info.Implicits[clause].(*types.Var); ok {
				b.add(&Step{Node: clause, Reads: tag.reads, Writes: []Write{{Place: Place{Root: v}}}})
			}
			b.stmts(clause.Body)
		})
		branches = append(branches, branch)
		hasDefault = hasDefault || clause.List == nil
	}
	if hasDefault {
		b.leaveWith(branches...)
	}
}

func (b *builder) typeSwitch(s *ast.TypeSwitchStmt, label string) {
	b.stmt(s.Init)
	var subject ast.Expr
	switch guard := s.Assign.(type) {
	case *ast.AssignStmt:
		subject = guard.Rhs[0]
	case *ast.ExprStmt:
		subject = guard.X
	}
	b.cases(s, label, b.eval(subject), s.Body)
}

func (b *builder) selectStmt(s *ast.SelectStmt, label string) {
	// A select that has a default, or that offers a result, does not wait for its receives.
	blocks := !slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool {
		comm := clause.(*ast.CommClause).Comm
		_, sends := comm.(*ast.SendStmt)
		return comm == nil || sends
	})
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		branch := &Block{Stmt: s, label: label, OnError: isCancellation(clause.Comm)}
		b.inside(branch, func() {
			b.stmt(clause.Comm)
			for _, step := range b.fn.Steps[branch.first:] {
				if !blocks {
					step.Pause = NoPause
				}
			}
			b.stmts(clause.Body)
		})
	}
}

// isCancellation reports whether s is like <-ctx.Done().
func isCancellation(s ast.Stmt) bool {
	stmt, ok := s.(*ast.ExprStmt)
	if !ok {
		return false
	}
	receive, ok := ast.Unparen(stmt.X).(*ast.UnaryExpr)
	if !ok {
		return false
	}
	call, ok := ast.Unparen(receive.X).(*ast.CallExpr)
	return ok && calledName(call) == "Done"
}
