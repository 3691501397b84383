// Package find reports the places where requests wait for each other without need.
//
// Package wait knows what waits, flow turns a function into steps that need one
// another, and unit follows calls. This package has the rules for a finding.
package find

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/unit"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// Check returns the findings in pkg, which is of u. It leaves out tests, generated files and what a comment silences.
func Check(fset *token.FileSet, u *unit.Unit, pkg *unit.Package) []Finding {
	if testFolder.MatchString(strings.TrimPrefix(pkg.Types.Path(), pkg.Module)) {
		return nil
	}
	var all []Finding
	for _, file := range pkg.Files {
		if isGenerated(file) || isForTests(file) {
			continue
		}
		silent := silencedLines(fset, file)
		for name, f := range functions(u, pkg.Info, file) {
			for _, finding := range inFunc(f) {
				finding.Function = name
				if u.HasOneConnection() && finding.needsConnections() {
					finding.doubt = oneConnection
				}
				if w := finding.wait(); w.Service == wait.HTTP && !w.Direct {
					finding.Shared = append(finding.Shared, u.TransportState()...)
				}
				finding.locate(fset)
				if !finding.isOn(silent) {
					all = append(all, finding)
				}
			}
		}
	}
	return all
}

// isGenerated makes an exception of cgo, which hands go vet its own copy of the user's file.
func isGenerated(file *ast.File) bool {
	return ast.IsGenerated(file) && !strings.Contains(file.Comments[0].Text(), "by cmd/cgo")
}

var (
	testFolder    = regexp.MustCompile(`/(tests?|testing|test_?(utils?|helpers?|support)|e2e)(/|$)`)
	testFramework = regexp.MustCompile(`^"testing"$|/(testify|ginkgo|gomega|godog)[/"]|^"gotest\.tools/`)
)

// isForTests reports a file of helpers for tests. The tests themselves are in no unit.
func isForTests(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		return testFramework.MatchString(spec.Path.Value)
	})
}

// functions yields the functions of a file, and the literals in its variables under the name of the variable.
func functions(u *unit.Unit, info *types.Info, file *ast.File) iter.Seq2[string, *flow.Func] {
	return func(yield func(string, *flow.Func) bool) {
		name, more := "", true
		visit := func(t types.Type, body *ast.BlockStmt) {
			if signature, ok := t.(*types.Signature); ok && body != nil && more {
				more = yield(name, flow.Build(u, info, signature, body))
			}
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if fn, ok := info.Defs[n.Name].(*types.Func); ok {
					name = strings.TrimPrefix(wait.Name(fn), file.Name.Name+".")
					visit(fn.Signature(), n.Body)
				}
				return false
			case *ast.FuncLit:
				visit(info.TypeOf(n), n.Body)
				return false
			case *ast.ValueSpec:
				name = n.Names[0].Name
			}
			return true
		})
	}
}

// inFunc returns the findings in f and its closures.
func inFunc(f *flow.Func) []Finding {
	var found []Finding
	for _, call := range f.Dropped {
		found = append(found, Finding{Pos: call.Pos(), Kind: Dropped, Calls: []Call{callAt(call, wait.Wait{})}})
	}
	if !f.Jumps {
		found = slices.Concat(found, loops(f), sequences(f))
	}
	for _, closure := range f.Closures {
		found = append(found, inFunc(closure)...)
	}
	return found
}

// silencedLines returns the lines that have //waitcheck:ok on them, or in the comment above them.
func silencedLines(fset *token.FileSet, file *ast.File) map[int]bool {
	lines := make(map[int]bool)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if words := strings.Fields(comment.Text); words[0] == "//waitcheck:ok" {
				lines[fset.Position(comment.Pos()).Line] = true
				lines[fset.Position(group.End()).Line+1] = true
			}
		}
	}
	return lines
}

// Sort puts the findings that promise most first.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(b.worth(), a.worth()),
			cmp.Compare(a.Position.Filename, b.Position.Filename),
			cmp.Compare(a.Position.Offset, b.Position.Offset),
		)
	})
}
