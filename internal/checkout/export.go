package checkout

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Copy is the files of a Base, and how the working tree differs from them.
type Copy struct {
	Root    string   // of the working tree
	Dir     string   // of the copy
	Changed []string // files edited or deleted since, relative to either
	Added   []string // files that only the working tree has, and git does not ignore

	sources map[string]time.Time // when each Go file of the working tree was written
}

// Export writes the files of the base, with those of its submodules, under the
// directory scratch. Files that git ignores belong to no commit, and code may
// need them, so the copy gets links to them.
func (b *Base) Export(ctx context.Context, scratch string) (*Copy, error) {
	c := &Copy{Root: b.Root, Dir: filepath.Join(scratch, "base"), sources: map[string]time.Time{}}
	return c, c.export(ctx, ".", b.Commit, filepath.Join(scratch, "index"))
}

// export adds the repository in the directory sub. It goes by way of an index
// because git archive would leave out files marked export-ignore.
func (c *Copy) export(ctx context.Context, sub, commit, index string) error {
	working := repo{dir: filepath.Join(c.Root, sub)}
	private := repo{dir: working.dir, index: index}
	if _, err := private.git(ctx, "read-tree", "--no-sparse-checkout", "--no-recurse-submodules", commit); err != nil {
		return fmt.Errorf("%w; run: git -C %s fetch origin %s", err, working.dir, commit)
	}
	if _, err := private.git(ctx, "checkout-index", "--all", "--prefix="+filepath.ToSlash(filepath.Join(c.Dir, sub))+"/"); err != nil {
		return err
	}
	entries, err := private.files(ctx, "--stage")
	if err != nil {
		return err
	}
	if err := os.Remove(index); err != nil {
		return err
	}
	inBase := map[string]bool{}
	for _, entry := range entries {
		info, name, _ := strings.Cut(entry, "\t")
		inBase[name] = true
		file := filepath.Join(sub, name)
		if object, isSubmodule := strings.CutPrefix(info, "160000 "); !isSubmodule {
			c.compare(file)
		} else if _, err := os.Stat(filepath.Join(c.Root, file, ".git")); err == nil {
			if err := c.export(ctx, file, strings.Fields(object)[0], index); err != nil {
				return err
			}
		}
	}

	present, err := working.files(ctx, "--cached", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	for _, name := range present {
		file := filepath.Join(sub, name)
		info, err := os.Stat(filepath.Join(c.Root, file))
		if err != nil || info.IsDir() {
			continue
		}
		if !inBase[name] {
			c.Added = append(c.Added, file)
		}
		if filepath.Ext(file) == ".go" {
			c.sources[file] = info.ModTime()
		}
	}
	ignored, err := working.files(ctx, "--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range ignored {
		// This fails where the base has such a file, or lacks its directory.
		_ = os.Symlink(filepath.Join(c.Root, sub, name), filepath.Join(c.Dir, sub, name))
	}
	return err
}

func (c *Copy) compare(file string) {
	was, err := os.ReadFile(filepath.Join(c.Dir, file))
	if err != nil {
		return // a link to a directory, or to nothing
	}
	if is, err := os.ReadFile(filepath.Join(c.Root, file)); err != nil || !bytes.Equal(was, is) {
		c.Changed = append(c.Changed, file)
	}
}

// Edited returns a Go file of the working tree that has been written or removed
// since the export, or "". Such a change reaches the overlaid base too.
func (c *Copy) Edited() string {
	for file, written := range c.sources {
		if info, err := os.Stat(filepath.Join(c.Root, file)); err != nil || !info.ModTime().Equal(written) {
			return file
		}
	}
	return ""
}

// Overlay returns the replacements with which the go command sees the base in
// place of the working tree. Built so, the base shares the build cache, and
// finds whatever lies outside git: a go.work, a replaced module, generated code.
func (c *Copy) Overlay() map[string]string {
	replace := map[string]string{}
	for _, file := range c.Changed {
		replace[filepath.Join(c.Root, file)] = filepath.Join(c.Dir, file)
	}
	for _, file := range c.Added {
		replace[filepath.Join(c.Root, file)] = ""
	}
	return replace
}

// Path returns the place in the copy of a path in the working tree.
// A path outside the working tree is returned as it is.
func (c *Copy) Path(path string) string {
	if rel, err := filepath.Rel(c.Root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.Join(c.Dir, rel)
	}
	return path
}
