package cause

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A tree is the source of one side. Its files go by their paths from the root,
// with slashes, and are parsed when they are first needed.
type tree struct {
	root     string
	prefixes []string // the ways in which a profile may spell the root
	files    map[string][]*decl

	// The benchmark's package here and on the other side, which differ if it moved.
	dir, otherDir string
}

// A decl is a top-level declaration. It stands for the function literals in it
// too, whose symbols are numbered and so differ between the sides.
type decl struct {
	name    string
	file    string
	first   int          // the number of its first line
	lines   []string     // without comments, and with spaces made uniform
	untimed map[int]bool // the lines that run with a benchmark's timer off
}

// newTree returns the source of s. Under -trimpath, its files go by module.
func newTree(s, other Side, module string) *tree {
	t := &tree{root: s.Root, files: map[string][]*decl{}, dir: s.dir(), otherDir: other.dir()}
	t.prefixes = []string{filepath.ToSlash(s.Root) + "/"}
	if resolved, err := filepath.EvalSymlinks(s.Root); err == nil {
		t.prefixes = append(t.prefixes, filepath.ToSlash(resolved)+"/")
	}
	t.prefixes = append(t.prefixes, module+"/")
	return t
}

// dir returns the path in the tree of the benchmark's package, or "" if it has none.
func (s Side) dir() string {
	dir, _ := filepath.Rel(s.Root, s.Binary.Dir)
	return filepath.ToSlash(dir)
}

// relative returns the path in the tree of a file that a profile names.
func (t *tree) relative(name string) (file string, ok bool) {
	for _, prefix := range t.prefixes {
		// CI often keeps the module cache inside the checkout.
		if file, ok := strings.CutPrefix(name, prefix); ok && !strings.Contains(file, "@v") {
			return file, true
		}
	}
	return "", false
}

// declAt returns the declaration around a line of a profile, or nil.
func (t *tree) declAt(name string, line int) *decl {
	file, ok := t.relative(name)
	if !ok {
		return nil
	}
	for _, d := range t.decls(file) {
		if d.first <= line && line < d.first+len(d.lines) {
			return d
		}
	}
	return nil
}

// counterpart returns t's version of a declaration of the other tree, or nil.
// It may be in another file of the package, or have moved with the benchmark.
func (t *tree) counterpart(other *decl) *decl {
	dir := path.Dir(other.file)
	d := t.counterpartIn(dir, other)
	if d == nil && dir == t.otherDir && dir != t.dir {
		return t.counterpartIn(t.dir, other)
	}
	return d
}

func (t *tree) counterpartIn(dir string, other *decl) *decl {
	in := func(file string) *decl {
		var found *decl
		for _, d := range t.decls(file) {
			// Some names, such as init, can be declared twice.
			if d.name == other.name && (found == nil || d.sameCode(other)) {
				found = d
			}
		}
		return found
	}
	if d := in(path.Join(dir, path.Base(other.file))); d != nil {
		return d
	}
	entries, _ := os.ReadDir(filepath.Join(t.root, dir)) // a new package has none
	for _, entry := range entries {
		if d := in(path.Join(dir, entry.Name())); d != nil {
			return d
		}
	}
	return nil
}

func (t *tree) decls(file string) []*decl {
	decls, ok := t.files[file]
	if !ok && path.Ext(file) == ".go" {
		src, _ := os.ReadFile(filepath.Join(t.root, file)) // one side may lack it
		decls = parseDecls(file, src)
		t.files[file] = decls
	}
	return decls
}

// parseDecls returns the functions and variables of a file, or nil if it is not Go.
func parseDecls(file string, src []byte) []*decl {
	fset := token.NewFileSet()
	f, err := parser.ParseFile(fset, file, src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	positions := fset.File(f.Pos())
	lineOf := func(p token.Pos) int { return positions.PositionFor(p, false).Line }
	// Comments become blanks, so that every line keeps its number.
	for _, c := range f.Comments {
		for i := positions.Offset(c.Pos()); i < positions.Offset(c.End()); i++ {
			if src[i] != '\n' {
				src[i] = ' '
			}
		}
	}
	var lines []string
	for line := range strings.Lines(string(src)) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}

	// The package may be renamed, but its external tests are another package.
	prefix := ""
	if strings.HasSuffix(f.Name.Name, "_test") {
		prefix = "_test."
	}
	var decls []*decl
	add := func(name string, n ast.Node) {
		first, last := lineOf(n.Pos()), lineOf(n.End())
		decls = append(decls, &decl{
			name:    prefix + name,
			file:    file,
			first:   first,
			lines:   lines[first-1 : last],
			untimed: untimedLines(n, lineOf),
		})
	}
	ast.Inspect(f, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			add(funcName(n), n)
			return false
		case *ast.ValueSpec:
			add(n.Names[0].Name, n)
			return false
		}
		return true
	})
	return decls
}

// funcName returns "F" or "T.F", even if the receiver is a pointer.
func funcName(f *ast.FuncDecl) string {
	if f.Recv.NumFields() == 0 {
		return f.Name.Name
	}
	return strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + f.Name.Name
}

// sameCode reports whether two declarations differ only in comments and spacing.
func (d *decl) sameCode(other *decl) bool {
	code := func(d *decl) []string {
		return slices.DeleteFunc(slices.Clone(d.lines), func(line string) bool { return line == "" })
	}
	return slices.Equal(code(d), code(other))
}
