package load

import (
	"context"
	"go/ast"
	"go/parser"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// parse reads the user's packages and the libraries, each after all that import
// it. What those mention is all that can be called, so other bodies are dropped.
func (p *program) parse(ctx context.Context) {
	mentioned := make(names)
	for _, level := range p.levels() {
		found := make([]names, len(level))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, n := range level {
			group.Go(func() error {
				if ctx.Err() == nil {
					p.parseFiles(n)
					found[i] = n.prune(mentioned)
				}
				return nil
			})
		}
		_ = group.Wait() // errors stay with their packages
		for _, more := range found {
			maps.Copy(mentioned, more)
		}
	}
}

// levels returns the user's packages, and then the libraries by their depth.
func (p *program) levels() [][]*node {
	var levels [][]*node
	for _, n := range slices.Backward(p.nodes) {
		if n.origin == standard {
			continue
		}
		if n.origin == user {
			n.depth = 0
		}
		for _, imported := range n.imports {
			imported.depth = max(imported.depth, n.depth+1)
		}
		for len(levels) <= n.depth {
			levels = append(levels, nil)
		}
		levels[n.depth] = append(levels[n.depth], n)
	}
	return levels
}

func (p *program) parseFiles(n *node) {
	mode := parser.SkipObjectResolution
	if n.wanted {
		mode |= parser.ParseComments
	}
	for _, name := range n.GoFiles {
		file, err := parser.ParseFile(p.fset, name, nil, mode)
		if err != nil {
			n.errors = append(n.errors, err)
			continue
		}
		n.files = append(n.files, file)
	}
}

// names is a set of identifiers.
type names map[string]bool

// prune drops the bodies of a library that no name in outside leads to. It
// returns the names that the rest select, from packages or from values.
func (n *node) prune(outside names) names {
	unreached := make(map[string][]*ast.FuncDecl)
	var todo []ast.Node
	for _, file := range n.files {
		for _, decl := range file.Decls {
			fn, ok := decl.(*ast.FuncDecl)
			switch {
			case n.origin == user:
				todo = append(todo, decl)
			case !ok:
				emptyTables(decl)
				todo = append(todo, decl)
			case fn.Recv != nil && isCoding(fn.Name.Name):
				fn.Body = nil
			case fn.Name.IsExported() && outside[fn.Name.Name]:
				todo = append(todo, decl)
			default:
				unreached[fn.Name.Name] = append(unreached[fn.Name.Name], fn)
			}
		}
	}

	selected := make(names)
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			selected[node.Sel.Name] = true
		case *ast.Ident:
			for _, fn := range unreached[node.Name] {
				todo = append(todo, fn)
			}
			delete(unreached, node.Name)
		case *ast.FieldList:
			return false // it calls nothing, and an interface names every method
		}
		return true
	}
	for i := 0; i < len(todo); i++ {
		ast.Inspect(todo[i], visit)
	}
	for _, fns := range unreached {
		for _, fn := range fns {
			fn.Body = nil
		}
	}
	return selected
}

// isCoding reports the name of a method that only encodes or copies its receiver.
// Generated, these are most of the code of a large API.
func isCoding(name string) bool {
	return slices.ContainsFunc([]string{"Marshal", "Unmarshal", "DeepCopy", "XXX_"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// emptyTables drops the elements of the maps and slices that a library's variables start with.
func emptyTables(decl ast.Decl) {
	ast.Inspect(decl, func(node ast.Node) bool {
		if literal, ok := node.(*ast.CompositeLit); ok && isTable(literal.Type) {
			literal.Elts = nil
		}
		_, isBody := node.(*ast.BlockStmt)
		return !isBody
	})
}

func isTable(t ast.Expr) bool {
	array, isArray := t.(*ast.ArrayType)
	_, isMap := t.(*ast.MapType)
	return isMap || isArray && array.Len == nil
}
