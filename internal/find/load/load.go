// Package load reads a program's source and runs the analysis on it, without compiling anything.
//
// It is quick because it checks little: of the standard library only the
// declarations, and of other modules only the functions that may be called.
// The syntax of a library is dropped as soon as its functions are summed up.
package load

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/waitbench/waitbench/internal/find"
	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/unit"
)

// A program is the packages that were asked for, and all that they import.
type program struct {
	fset      *token.FileSet
	nodes     []*node // each after those that it imports
	summaries sync.Map
}

// A node is a package on its way through the analysis.
type node struct {
	*packages.Package
	origin  origin
	wanted  bool // a pattern names it
	imports map[string]*node
	depth   int // the longest chain of imports that leads to it

	files   []*ast.File
	checked *unit.Package
	errors  []error
	done    chan struct{} // closed when it is checked and, if it is a library, summed up
}

// An origin says whose code a package is.
type origin int

const (
	standard origin = iota
	library
	user
)

// Findings analyses the packages that the patterns match in dir. The best findings come first.
func Findings(ctx context.Context, dir string, patterns ...string) ([]find.Finding, error) {
	p, err := list(ctx, dir, patterns)
	if err != nil {
		return nil, err
	}
	p.parse(ctx)
	p.check(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var (
		own      []*unit.Package
		problems []error
	)
	for _, n := range p.nodes {
		if n.origin == user {
			own, problems = append(own, n.checked), append(problems, n.errors...)
		}
	}
	if len(problems) > 0 {
		return nil, loadError(problems)
	}

	u := unit.New(own, p.summary)
	var findings []find.Finding
	for _, n := range p.nodes {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if n.wanted {
			if n.Module != nil {
				n.checked.Module = n.Module.Path
			}
			for _, f := range find.Check(p.fset, u, n.checked) {
				f.InModule = n.inModule(f.Position.Filename)
				findings = append(findings, f)
			}
		}
	}
	find.Sort(findings)
	return findings, nil
}

func (n *node) inModule(file string) string {
	if n.Module != nil {
		if rel, err := filepath.Rel(n.Module.Dir, file); err == nil {
			return filepath.ToSlash(rel)
		}
	}
	return filepath.Base(file)
}

func (p *program) summary(fn *types.Func) *flow.Summary {
	stored, _ := p.summaries.Load(fn)
	s, _ := stored.(*flow.Summary)
	return s
}

// list asks the go command for the files and imports of the packages.
func list(ctx context.Context, dir string, patterns []string) (*program, error) {
	mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	roots, err := packages.Load(&packages.Config{Context: ctx, Dir: dir, Mode: mode}, patterns...)
	if err != nil {
		return nil, loadError([]error{err})
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("no packages match %s; run report find in a Go module", strings.Join(patterns, " "))
	}

	p := &program{fset: token.NewFileSet()}
	nodes := make(map[*packages.Package]*node)
	var problems []error
	for pkg := range packages.Postorder(roots) {
		n := &node{Package: pkg, origin: originOf(pkg), imports: make(map[string]*node), done: make(chan struct{})}
		for path, imported := range pkg.Imports {
			n.imports[path] = nodes[imported]
		}
		for _, e := range pkg.Errors {
			problems = append(problems, e)
		}
		nodes[pkg], p.nodes = n, append(p.nodes, n)
	}
	if len(problems) > 0 {
		return nil, loadError(problems)
	}
	for _, root := range roots {
		nodes[root].wanted, nodes[root].origin = true, user
	}
	return p, nil
}

func originOf(pkg *packages.Package) origin {
	switch {
	case pkg.Module == nil:
		return standard
	case pkg.Module.Main:
		return user
	}
	return library
}

func loadError(problems []error) error {
	const most = 10
	var text strings.Builder
	for _, e := range problems[:min(len(problems), most)] {
		text.WriteString("\n  " + strings.TrimPrefix(strings.TrimSpace(e.Error()), "-: "))
	}
	if len(problems) > most {
		fmt.Fprintf(&text, "\n  and %d more", len(problems)-most)
	}
	return fmt.Errorf("the packages do not load; make go build accept them first:%s", text.String())
}
