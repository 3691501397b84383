package load

import (
	"context"
	"fmt"
	"go/ast"
	"go/build"
	"go/types"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/waitbench/waitbench/internal/find/unit"
)

// check checks the types of every package after those that it imports, and sums up the libraries.
func (p *program) check(ctx context.Context) {
	var all sync.WaitGroup
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, n := range p.nodes {
		all.Go(func() {
			defer close(n.done)
			for _, imported := range n.imports {
				<-imported.done
			}
			turns <- struct{}{}
			defer func() { <-turns }()
			if ctx.Err() == nil {
				p.checkPackage(n)
			}
		})
	}
	all.Wait()
}

func (p *program) checkPackage(n *node) {
	if n.PkgPath == "unsafe" {
		n.checked = &unit.Package{Types: types.Unsafe}
		return
	}
	var info *types.Info
	if n.origin == standard {
		p.parseFiles(n)
		for _, file := range n.files {
			for _, decl := range file.Decls {
				emptyTables(decl)
			}
		}
	} else {
		info = &types.Info{
			Types:      make(map[ast.Expr]types.TypeAndValue),
			Defs:       make(map[*ast.Ident]types.Object),
			Uses:       make(map[*ast.Ident]types.Object),
			Implicits:  make(map[ast.Node]types.Object),
			Selections: make(map[*ast.SelectorExpr]*types.Selection),
		}
	}
	// To run cgo would mean compiling C. Without it, what uses C has no type, and errors say nothing.
	trustErrors := n.origin == user && !slices.ContainsFunc(n.files, importsC)
	config := types.Config{
		Importer:         n,
		IgnoreFuncBodies: n.origin == standard,
		FakeImportC:      true,
		Sizes:            types.SizesFor("gc", build.Default.GOARCH),
		Error: func(err error) {
			if trustErrors && !strings.Contains(err.Error(), "invalid type") {
				n.errors = append(n.errors, err)
			}
		},
	}
	pkg, _ := config.Check(n.PkgPath, p.fset, n.files, info) // config.Error has every error
	n.checked = &unit.Package{Types: pkg, Info: info, Files: n.files, Library: n.origin != user}
	if n.origin == library {
		for fn, summary := range unit.New([]*unit.Package{n.checked}, p.summary).Summaries() {
			p.summaries.Store(fn, summary)
		}
	}
	if n.origin != user {
		n.files, n.checked = nil, &unit.Package{Types: pkg}
	}
}

// Import implements [types.Importer].
func (n *node) Import(path string) (*types.Package, error) {
	imported, ok := n.imports[path]
	if !ok {
		return nil, fmt.Errorf("the go command did not list %s", path)
	}
	return imported.checked.Types, nil
}

func importsC(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}
