package cause

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// dropUntimed removes from p, a profile of t's code, the samples of work that
// the benchmark's result does not count.
func (t *tree) dropUntimed(p *profile.Profile) {
	// A benchmark that loops to b.N is tried once under run1, and measured under
	// launch. One that calls b.Loop does all its work under run1.
	launched := slices.ContainsFunc(p.Sample, func(s *profile.Sample) bool {
		return under(s, "testing.(*B).launch") && under(s, "testing.(*B).runN")
	})
	p.Sample = slices.DeleteFunc(p.Sample, func(s *profile.Sample) bool {
		trial := launched && under(s, "testing.(*B).run1")
		if trial || under(s, "runtime.main") || under(s, "runtime/pprof.") {
			return true
		}
		return slices.ContainsFunc(linesOf(s), func(l profile.Line) bool {
			d := t.declAt(l.Function.Filename, int(l.Line))
			return d != nil && d.untimed[int(l.Line)]
		})
	})
}

// under reports whether the stack of s has a function that starts with prefix.
func under(s *profile.Sample, prefix string) bool {
	return slices.ContainsFunc(linesOf(s), func(l profile.Line) bool {
		return strings.HasPrefix(l.Function.Name, prefix)
	})
}

// linesOf returns the stack of s, innermost first, with the calls that were inlined.
func linesOf(s *profile.Sample) []profile.Line {
	var lines []profile.Line
	for _, location := range s.Location {
		lines = append(lines, location.Line...)
	}
	return lines
}

// untimedLines returns the lines of a declaration that run with the timer off.
// A profile does not record the timer, so this goes by how each function that
// takes a *testing.B calls it.
func untimedLines(root ast.Node, lineOf func(token.Pos) int) map[int]bool {
	untimed := map[int]bool{}
	ast.Inspect(root, func(n ast.Node) bool {
		var statements []ast.Stmt
		switch f := n.(type) {
		case *ast.FuncDecl:
			statements = untimedStatements(f.Type, f.Body)
		case *ast.FuncLit:
			// Where it is written says nothing of when it is called.
			for line := lineOf(f.Pos()); line <= lineOf(f.End()); line++ {
				delete(untimed, line)
			}
			statements = untimedStatements(f.Type, f.Body)
		}
		for _, s := range statements {
			if lineOf(s.Pos()) == lineOf(n.Pos()) {
				continue // a function of one line has its timed part there too
			}
			for line := lineOf(s.Pos()); line <= lineOf(s.End()); line++ {
				untimed[line] = true
			}
		}
		return true
	})
	return untimed
}

// untimedStatements returns the statements of one function that are not timed.
func untimedStatements(signature *ast.FuncType, body *ast.BlockStmt) []ast.Stmt {
	b := benchmarkParam(signature)
	if b == "" || body == nil {
		return nil
	}
	if contains(body, b+".Run") {
		return body.List
	}
	var untimed []ast.Stmt
	for i, s := range body.List {
		if isCall(s, b+".ResetTimer") {
			untimed = append(untimed, body.List[:i]...)
		}
		if loop, ok := s.(*ast.ForStmt); ok && isCall(loop.Cond, b+".Loop") {
			untimed = slices.Concat(untimed, body.List[:i], body.List[i+1:])
		}
	}
	for n := range ast.Preorder(body) {
		if block, ok := n.(*ast.BlockStmt); ok {
			untimed = append(untimed, whileStopped(block.List, b)...)
		}
	}
	return untimed
}

// whileStopped returns the statements from each b.StopTimer to the next
// b.StartTimer. Without one in sight, a helper may start the timer.
func whileStopped(statements []ast.Stmt, b string) []ast.Stmt {
	var stopped []ast.Stmt
	stop := -1
	for i, s := range statements {
		switch {
		case isCall(s, b+".StopTimer"):
			stop = i
		case stop < 0: // the timer runs
		case isCall(s, b+".StartTimer"):
			stopped = append(stopped, statements[stop:i+1]...)
			stop = -1
		case contains(s, b+".StartTimer"):
			stopped = append(stopped, statements[stop:i]...)
			stop = -1
		}
	}
	return stopped
}

// benchmarkParam returns the name of a function's *testing.B, or "".
func benchmarkParam(signature *ast.FuncType) string {
	for _, param := range signature.Params.List {
		if len(param.Names) > 0 && types.ExprString(param.Type) == "*testing.B" {
			return param.Names[0].Name
		}
	}
	return ""
}

// isCall reports whether n is a call of function, such as "b.Loop".
func isCall(n ast.Node, function string) bool {
	if statement, ok := n.(*ast.ExprStmt); ok {
		n = statement.X
	}
	call, ok := n.(*ast.CallExpr)
	return ok && types.ExprString(call.Fun) == function
}

// contains reports whether function is called anywhere in root.
func contains(root ast.Node, function string) bool {
	for n := range ast.Preorder(root) {
		if isCall(n, function) {
			return true
		}
	}
	return false
}
