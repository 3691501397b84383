// Package revision checks out, builds and samples two revisions: a git working
// tree, and the commit that it set out from. It judges nothing. It hands package
// gate the samples and what it found, and asks it which benchmarks need more.
package revision

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/revision/checkout"
)

// Options say what to measure, starting from the current directory.
type Options struct {
	Ref      string
	Packages []string // patterns, as for go test; ./... reaches into other modules
	Module   string   // the directory of the one module that ./... is to cover; empty for all
	Bench    string   // as for go test
	Skip     string   // as for go test
	Tags     string
	CPUs     []string // values of GOMAXPROCS; none for the default
	TestArgs []string // flags for the test binaries
	Operands []string // for the test binaries, after all flags

	SampleTime time.Duration // the least length of a sample
	Iterations int           // of every sample; 0 to go by time
	Budget     time.Duration // for sampling; 0 to go by the size of the suite
	Timeout    time.Duration // after which a benchmark has hung

	Shard, Shards int // this job's share of the benchmarks, from 1 of 1

	Progress func(done, total int, doing string)
}

// Narrowed reports whether the options leave out part of the suite.
func (o Options) Narrowed() bool {
	return !slices.Contains(o.Packages, everything) || o.Module != "" || o.Bench != "." || o.Skip != "" || o.Shards > 1
}

// A Comparison holds the two revisions while they are measured.
type Comparison struct {
	Options
	dir       string // the current directory, free of symbolic links
	scratch   string
	checkout  *checkout.Checkout
	isHead    bool   // the base is HEAD itself
	workspace string // the go.work for both sides, if the go command would not find it
	old, new  *tree

	benchmarks []*benchmark
	found      gate.Measurement
	newUnits   benchfmt.UnitMetadataMap // those of found that the working tree declares
}

// Open checks out the base. The caller must close the Comparison.
func Open(ctx context.Context, opts Options) (*Comparison, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	c := &Comparison{Options: opts, newUnits: benchfmt.UnitMetadataMap{}}
	if c.dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	base, err := checkout.MergeBase(ctx, c.dir, opts.Ref)
	if err != nil {
		return nil, err
	}
	if opts.Module != "" {
		c.Module = resolve(checkout.Absolute(c.dir, opts.Module))
		if moduleOf(c.Module) != c.Module || !checkout.Within(base.Root, c.Module) {
			return nil, fmt.Errorf("-module %s: want a folder of this repository that holds a go.mod", opts.Module)
		}
	}
	if c.scratch, err = makeScratch(base.Root); err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a directory that can be written", err)
	}
	c.Progress(0, 1, "checking out the base")
	c.checkout, err = base.Checkout(ctx, filepath.Join(c.scratch, "base"))
	if err == nil && dir != c.dir {
		c.workspace, err = c.resolvedWorkspace(ctx, dir)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.isHead = base.IsHead
	c.old = &tree{Comparison: c, isBase: true, packages: map[string]*pkg{}}
	c.new = &tree{Comparison: c, packages: map[string]*pkg{}}
	c.found = gate.Measurement{
		Old:        fmt.Sprintf("%.12s, the merge base with %s", base.Commit, opts.Ref),
		New:        "the working tree",
		Units:      benchfmt.UnitMetadataMap{},
		SampleTime: opts.SampleTime,
		Notes:      slices.Sorted(maps.Values(c.checkout.Missing)),
	}
	return c, nil
}

// makeScratch makes a private directory. Its name is the same from run to run
// where it can be, because the build cache knows a package by its path.
func makeScratch(root string) (string, error) {
	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	if temp, err = filepath.EvalSymlinks(temp); err != nil {
		return "", err
	}
	for try := 0; ; try++ {
		sum := sha256.Sum256(fmt.Append(nil, root, try))
		dir := filepath.Join(temp, fmt.Sprintf("gate%x", sum[:3]))
		if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// Close removes the checkout and the binaries.
func (c *Comparison) Close() {
	if os.RemoveAll(c.scratch) == nil {
		return
	}
	// A benchmark may leave directories that cannot be written, as a module cache has.
	_ = filepath.WalkDir(c.scratch, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(c.scratch)
}

// Measure builds both sides, and samples them for as long as g has a use for it.
func (c *Comparison) Measure(ctx context.Context, g *gate.Gate) (*gate.Measurement, error) {
	functions := c.findFunctions(ctx)
	if err := c.checkDiffers(functions); err != nil {
		return nil, err
	}
	sources := c.build(ctx, functions)
	c.plan(ctx, functions)
	c.sample(ctx, g)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx) // any finding may be its effect
	}
	if file := sources.edited(); file != "" {
		const message = " was edited during the run, so the samples may be of mixed code; run again"
		c.trouble(gate.Trouble{Message: c.relative(file) + message})
	}
	return c.measurement(), nil
}

// checkDiffers refuses to compare a revision with itself.
func (c *Comparison) checkDiffers(functions []function) error {
	if !c.isHead || len(functions) == 0 {
		return nil
	}
	for file := range c.checkout.Changed {
		// A stray file, such as the log of this very run, is no change.
		isSource := slices.Contains([]string{".go", ".s", ".c", ".h", ".mod", ".work"}, filepath.Ext(file))
		if !c.checkout.Untracked[file] || isSource || c.checkout.IsFixture(filepath.Dir(file)) {
			return nil
		}
	}
	return fmt.Errorf("the tree is clean and its base with %s is HEAD itself, so anything would pass; "+
		"to judge the last commit, use -base HEAD~1", c.Ref)
}

// measurement returns what is known so far.
func (c *Comparison) measurement() *gate.Measurement {
	m := c.found
	for _, b := range c.benchmarks {
		if len(b.Long) > 0 {
			m.Benchmarks = append(m.Benchmarks, &b.Benchmark)
		}
	}
	return &m
}

func (c *Comparison) note(format string, args ...any) {
	c.found.Notes = append(c.found.Notes, fmt.Sprintf(format, args...))
}

func (c *Comparison) trouble(t gate.Trouble) { c.found.Troubles = append(c.found.Troubles, t) }

// relative returns a path of the working tree as the user would type it.
func (c *Comparison) relative(path string) string {
	if rel, err := filepath.Rel(c.dir, path); err == nil {
		return filepath.ToSlash(rel)
	}
	return path
}
