package revision

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/revision/checkout"
	"github.com/waitbench/waitbench/internal/testbin"
)

// A snapshot says when Go files were last written.
type snapshot map[string]time.Time

// edited returns a file that has been written or removed since, or "".
func (s snapshot) edited() string {
	for file, written := range s {
		if info, err := os.Stat(file); err != nil || !info.ModTime().Equal(written) {
			return file
		}
	}
	return ""
}

func (s snapshot) add(dir string) {
	for _, name := range goFiles(dir) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			s[filepath.Join(dir, name)] = info.ModTime()
		}
	}
}

// readInputs marks the packages of the working tree that the change does not
// seem to reach, and returns a snapshot of the repository's files that all are built from.
//
// The mark only shortens the first look at a benchmark, which can read any file.
func (c *Comparison) readInputs(ctx context.Context, packages []*pkg) snapshot {
	changedDirs, reachesAll := c.changedDirs()
	isChanged := func(p testbin.Package) bool {
		embedded := func(name string) bool { return c.checkout.Changed[filepath.Join(p.Dir, name)] }
		// C can include a file from anywhere.
		return len(p.CgoFiles) > 0 || changedDirs[p.Dir] || slices.ContainsFunc(p.EmbedFiles, embedded)
	}

	byModule := map[string][]*pkg{}
	for _, p := range packages {
		byModule[p.builder.Dir] = append(byModule[p.builder.Dir], p)
	}
	sources := snapshot{}
	for _, group := range byModule {
		var importPaths []string
		for _, p := range group {
			importPaths = append(importPaths, p.importPath)
		}
		inputs, _ := group[0].builder.Inputs(ctx, importPaths) // the build meets the same error
		changed := map[string]bool{}                           // by import path
		deps := map[string][]string{}                          // likewise
		seen := map[string]bool{}                              // by directory
		for _, input := range inputs {
			deps[input.ImportPath] = input.Deps
			if !checkout.Within(c.checkout.Root, input.Dir) {
				continue
			}
			changed[input.ImportPath] = isChanged(input)
			for _, name := range input.EmbedFiles {
				// go:embed refuses a link.
				if err := c.checkout.CopyLinked(ctx, filepath.Join(input.Dir, name)); err != nil {
					c.trouble(failure("copying ignored files to the base", err))
				}
			}
			if !seen[input.Dir] {
				seen[input.Dir] = true
				sources.add(input.Dir)
			}
		}
		for _, p := range group {
			all := deps[p.importPath+".test"]
			reached := slices.ContainsFunc(all, func(importPath string) bool { return changed[importPath] })
			p.unchanged = len(all) > 0 && !reached && !reachesAll
		}
	}
	c.noteIgnored(sources)
	return sources
}

// noteIgnored says which Go files belong to neither revision.
func (c *Comparison) noteIgnored(sources snapshot) {
	var names []string
	for file := range sources {
		if c.checkout.IsIgnored(file) && !strings.Contains(filepath.ToSlash(file), "/vendor/") {
			names = append(names, c.relative(file))
		}
	}
	if len(names) > 0 {
		c.note("git ignores %d of the Go files, such as %s, so the base is built with the working tree's; "+
			"a change in what generates them is not seen unless you commit them", len(names), slices.Min(names))
	}
}

// changedDirs returns the directories in which something other than prose has
// changed, and whether a file has that any package may depend on.
func (c *Comparison) changedDirs() (dirs map[string]bool, reachesAll bool) {
	dirs = map[string]bool{}
	for file := range c.checkout.Changed {
		if filepath.Ext(file) != ".md" {
			dirs[filepath.Dir(file)] = true
		}
		isManifest := slices.Contains([]string{"go.mod", "go.work", "modules.txt"}, filepath.Base(file))
		reachesAll = reachesAll || c.checkout.IsFixture(filepath.Dir(file)) || isManifest
	}
	return dirs, reachesAll
}
