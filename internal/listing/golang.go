package listing

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/waitbench/waitbench/scenarios"
)

// cutGo returns the functions of the cases, and their helpers.
func cutGo(cases []scenarios.Case) ([]string, error) {
	declarations, err := goDeclarations()
	if err != nil {
		return nil, err
	}
	var styles []*declaration
	for _, c := range cases {
		d := named(declarations, functionName(c))
		if d == nil {
			return nil, fmt.Errorf("the code of %s cannot be shown; write it as a top-level function", c.Name())
		}
		styles = append(styles, d)
	}
	return withHelpers(styles), nil
}

// functionName asks the runtime for the name of the function that a case runs,
// so that a listing cannot show another.
func functionName(c scenarios.Case) string {
	function := reflect.ValueOf(c.Style.Loop)
	if c.Engine == scenarios.Go {
		function = reflect.ValueOf(c.Style.Go)
	}
	_, name, _ := strings.Cut(path.Base(runtime.FuncForPC(function.Pointer()).Name()), ".")
	return name
}

var goDeclarations = sync.OnceValues(func() ([]*declaration, error) { return parseGo(scenarios.Source) })

// parseGo returns the declarations of a package's topic files.
func parseGo(sources fs.FS) ([]*declaration, error) {
	names, err := fs.Glob(sources, "*.go")
	if err != nil {
		return nil, err
	}
	var (
		fset         = token.NewFileSet()
		files        []*ast.File
		nodes        []ast.Decl // of each declaration
		declarations []*declaration
	)
	for _, name := range names {
		text, err := readSource(sources, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(fset, name, text, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		if !isTopic(file) {
			continue
		}
		for _, node := range file.Decls {
			nodes = append(nodes, node)
			declarations = append(declarations, goDeclaration(node, fset, text))
		}
	}

	definitions := resolve(fset, files)
	// declaring returns the declaration of what a node names, if a topic has it.
	declaring := func(name ast.Node) *declaration {
		pos, ok := definitions[name]
		if !ok {
			return nil
		}
		for i, node := range nodes {
			if node.Pos() <= pos && pos < node.End() {
				return declarations[i]
			}
		}
		return nil
	}
	for i, d := range declarations {
		for node := range ast.Preorder(nodes[i]) {
			if used := declaring(node); used != nil {
				d.uses = append(d.uses, used)
			}
		}
		// A method may be called through an interface, so its type brings it along.
		if owner := declaring(receiverOf(nodes[i])); owner != nil {
			owner.uses = append(owner.uses, d)
		}
	}
	return declarations, nil
}

// receiverOf returns the name of a method's type, or nil for any other declaration.
func receiverOf(node ast.Decl) ast.Node {
	function, ok := node.(*ast.FuncDecl)
	if !ok || function.Recv == nil {
		return nil
	}
	for node := range ast.Preorder(function.Recv.List[0].Type) {
		if name, ok := node.(*ast.Ident); ok {
			return name
		}
	}
	return nil
}

// isTopic reports whether a file has scenarios, which it registers in its init.
func isTopic(file *ast.File) bool {
	return slices.ContainsFunc(file.Decls, func(node ast.Decl) bool {
		function, ok := node.(*ast.FuncDecl)
		return ok && function.Name.Name == "init"
	})
}

// goDeclaration cuts a declaration's lines out of the text of its file.
func goDeclaration(node ast.Decl, fset *token.FileSet, text string) *declaration {
	d := &declaration{}
	var doc *ast.CommentGroup
	switch node := node.(type) {
	case *ast.FuncDecl:
		doc = node.Doc
		if node.Recv == nil {
			d.name = node.Name.Name
		}
	case *ast.GenDecl:
		doc = node.Doc
	}
	start := node.Pos()
	if doc != nil {
		start = doc.Pos()
	}
	from, to := fset.Position(start).Offset, fset.Position(node.End()).Offset
	restOfLine, _, _ := strings.Cut(text[to:], "\n")
	d.text = text[from:to] + restOfLine
	return d
}

// resolve returns where the thing that each identifier names is defined.
func resolve(fset *token.FileSet, files []*ast.File) map[ast.Node]token.Pos {
	// Imports cannot be read without a toolchain. The checker goes on past those
	// errors, and still resolves the package's own names.
	config := types.Config{Error: func(error) {}}
	info := types.Info{Uses: map[*ast.Ident]types.Object{}}
	_, _ = config.Check("scenarios", fset, files, &info)

	definitions := map[ast.Node]token.Pos{}
	for ident, object := range info.Uses {
		if _, imported := object.(*types.PkgName); !imported {
			definitions[ident] = object.Pos()
		}
	}
	return definitions
}
