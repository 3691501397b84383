package revision

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/waitbench/waitbench/internal/revision/checkout"
	"github.com/waitbench/waitbench/internal/testbin"
)

// A tree is the source of one side.
type tree struct {
	*Comparison
	isBase   bool
	packages map[string]*pkg // by place

	moduleDirs []string // of [tree.modules], once they are known
}

// A pkg is a directory of one side.
type pkg struct {
	// place is the same on both sides: the directory in the working tree or, for
	// a package from outside the repository, its import path.
	place  string
	source source

	// These are set once the go command has listed it.
	listed     bool
	selected   bool // by the user's patterns
	importPath string
	builder    testbin.Builder

	binary    testbin.Binary // its Path is empty if there is nothing to build
	err       error          // of listing or building it
	unchanged bool           // nothing that it is built from differs between the sides
}

func (p *pkg) built() bool { return p != nil && p.binary.Path != "" && p.err == nil }

func (t *tree) name() string {
	if t.isBase {
		return "old"
	}
	return "new"
}

// path returns this side's counterpart of a path of the working tree.
func (t *tree) path(path string) string {
	if t.isBase {
		return t.checkout.Path(path)
	}
	return path
}

// at returns the package in a place. It has no source if this side has none there.
func (t *tree) at(place string) *pkg {
	p := t.packages[place]
	if p == nil {
		p = &pkg{place: place}
		if filepath.IsAbs(place) {
			p.source = scan(t.path(place))
		}
		t.packages[place] = p
	}
	return p
}

// list runs a query, and returns the packages that it matches.
func (t *tree) list(ctx context.Context, q query) ([]*pkg, error) {
	builder, err := t.builder(ctx, t.path(q.dir))
	if err != nil {
		return nil, err
	}
	listed, err := builder.List(ctx, q.patterns)
	if err != nil {
		return nil, err
	}
	var packages []*pkg
	for _, l := range listed {
		if l.Dir == "" {
			continue // there is no such package, which compiling reports
		}
		p := t.at(t.placeOf(l))
		if !filepath.IsAbs(p.place) {
			p.source = scan(l.Dir)
		}
		p.source.excluded = l.IgnoredGoFiles
		p.listed = true
		p.importPath = l.ImportPath
		p.builder = builder
		packages = append(packages, p)
	}
	return packages, nil
}

func (t *tree) placeOf(l testbin.Package) string {
	rel, err := filepath.Rel(t.path(t.checkout.Root), l.Dir)
	if err != nil || !filepath.IsLocal(rel) {
		return l.ImportPath
	}
	return filepath.Join(t.checkout.Root, rel)
}

// listAlone lists a package that no query has, such as where one was moved from.
func (t *tree) listAlone(ctx context.Context, p *pkg) {
	if p.listed || p.err != nil {
		return
	}
	_, p.err = t.list(ctx, query{dir: p.place, patterns: []string{"."}})
	if p.err == nil && !p.listed {
		p.err = errors.New("the go command finds no package in " + t.relative(p.place))
	}
}

// builder returns the way to run the go command in a directory of this side.
func (t *tree) builder(ctx context.Context, dir string) (testbin.Builder, error) {
	// What a killed process leaves behind is removed with the rest, and what one
	// side keeps for later is not found by the other.
	temp := filepath.Join(t.scratch, t.name())
	if err := os.MkdirAll(temp, 0o777); err != nil {
		return testbin.Builder{}, err
	}
	b := testbin.Builder{
		Dir: dir,
		// To stamp a program, the go command runs git status, which would write the index.
		Env:   []string{"TMPDIR=" + temp, "GOTMPDIR=" + temp, "TMP=" + temp, "GIT_OPTIONAL_LOCKS=0"},
		Unset: checkout.GitVariables,
	}
	if t.Tags != "" {
		b.Flags = []string{"-tags", t.Tags}
	}
	if t.workspace != "" {
		b.Env = append(b.Env, "GOWORK="+t.workspace)
	}
	if err := b.ReadSettings(ctx); err != nil {
		return b, err
	}
	workspace, err := t.workspaceSetting(b)
	b.Env = append(b.Env, workspace...)
	return b, err
}

// resolve returns a path free of symbolic links, if it exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
