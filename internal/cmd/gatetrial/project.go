package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/waitbench/waitbench/internal/revision/checkout"
)

// A project is a clone of the repository under trial.
type project struct {
	name, commit string
	scratch      string // holds the clone and the test binaries
	root         string // of the clone
	dir          string // where commands run

	packages   []*pkg // those with a selected benchmark
	benchmarks []benchmark
}

// A pkg is what go list says of a package.
type pkg struct {
	ImportPath, Name, Dir     string
	TestGoFiles, XTestGoFiles []string

	base string // the test binary at HEAD
}

func cloneProject(ctx context.Context, repo, dir, scratch string) (*project, error) {
	repo, err := filepath.Abs(repo)
	if err != nil {
		return nil, err
	}
	root := filepath.Join(scratch, "clone")
	if _, err := run(ctx, scratch, "git", "clone", "-q", repo, root); err != nil {
		return nil, err
	}
	commit, err := run(ctx, root, "git", "rev-parse", "--short", "HEAD")
	if err != nil {
		return nil, err
	}
	return &project{
		name:    filepath.Base(repo),
		commit:  string(bytes.TrimSpace(commit)),
		scratch: scratch,
		root:    root,
		dir:     filepath.Join(root, dir),
	}, nil
}

// survey finds the selected benchmarks. That also puts HEAD in the build cache,
// so the first trial takes no longer than the others.
func (p *project) survey(ctx context.Context, pattern string, patterns []string) error {
	packages, err := p.list(ctx, patterns...)
	if err != nil {
		return err
	}
	for i, pkg := range packages {
		if len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) == 0 {
			continue
		}
		if !p.owns(pkg) {
			return fmt.Errorf("package %s is not the repository's own; leave it out", pkg.ImportPath)
		}
		pkg.base, err = p.build(ctx, pkg, fmt.Sprint("base", i))
		if err != nil {
			return err
		}
		found, err := findBenchmarks(ctx, pkg, pattern)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			p.packages = append(p.packages, pkg)
			p.benchmarks = append(p.benchmarks, found...)
		}
	}
	if len(p.benchmarks) == 0 {
		return fmt.Errorf("no benchmark in %s matches -bench %s", strings.Join(patterns, " "), pattern)
	}
	return nil
}

func (p *project) list(ctx context.Context, args ...string) ([]*pkg, error) {
	args = append([]string{"list", "-json=ImportPath,Name,Dir,TestGoFiles,XTestGoFiles"}, args...)
	out, err := run(ctx, p.dir, "go", args...)
	if err != nil {
		return nil, err
	}
	return decodeAll[*pkg](bytes.NewReader(out))
}

// decodeAll reads a stream of JSON values.
func decodeAll[T any](r io.Reader) ([]T, error) {
	var values []T
	for d := json.NewDecoder(r); d.More(); {
		var v T
		if err := d.Decode(&v); err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, nil
}

// owns reports whether pkg is the project's own code.
func (p *project) owns(pkg *pkg) bool {
	inClone := filepath.ToSlash(strings.TrimPrefix(pkg.Dir, p.root))
	return checkout.Within(p.root, pkg.Dir) && !strings.Contains(inClone, "/vendor/")
}

// build compiles the tests of pkg as they now are, and returns the binary's path.
func (p *project) build(ctx context.Context, pkg *pkg, name string, flags ...string) (string, error) {
	file := filepath.Join(p.scratch, name+".exe")
	args := append([]string{"test", "-c", "-vet=off", "-ldflags=-w", "-o", file}, flags...)
	_, err := run(ctx, p.dir, "go", append(args, pkg.ImportPath)...)
	return file, err
}

// write replaces a file of the clone. It follows no link that leads out of it.
func (p *project) write(file, text string) error {
	rel, err := filepath.Rel(p.root, file)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.WriteFile(rel, []byte(text), 0o666)
}

// reset undoes every edit.
func (p *project) reset(ctx context.Context) error {
	if _, err := run(ctx, p.root, "git", "reset", "-q", "--hard"); err != nil {
		return err
	}
	_, err := run(ctx, p.root, "git", "clean", "-qfdx")
	return err
}

// diff returns the edit as a patch, new files included.
func (p *project) diff(ctx context.Context) ([]byte, error) {
	if _, err := run(ctx, p.root, "git", "add", "--intent-to-add", "."); err != nil {
		return nil, err
	}
	return run(ctx, p.root, "git", "diff", "--no-color", "--no-ext-diff")
}
