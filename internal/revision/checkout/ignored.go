package checkout

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// An ignored file or directory past either limit, such as node_modules, is
// linked to instead of copied.
const (
	maxCopiedFiles = 5000
	maxCopiedBytes = 128 << 20
)

// copyIgnored gives the base the files that git ignores. They belong to no
// commit, and a build may need them. They are copied because go:embed refuses a
// link, and because a benchmark may write to them.
func (c *Checkout) copyIgnored(ctx context.Context, working repo) error {
	names, err := working.list(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	// A Root keeps a link in the base from leading a write out of it.
	base, err := os.OpenRoot(c.Path(working.dir))
	if err != nil {
		return err
	}
	defer base.Close()
	for _, name := range names {
		name = filepath.Clean(name)
		file := filepath.Join(working.dir, name)
		c.Ignored[file] = true
		isVendor := c.isNewerVendor(file) || c.isNewerVendor(filepath.Dir(file))
		if isVendor || Within(file, c.mirror) {
			continue
		}
		if err := base.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			continue // the base has a file there
		}
		if isLarge(file) {
			// This fails if the base has files of its own there.
			if err := base.Symlink(file, name); err == nil {
				c.linked[file] = true
				continue
			}
		}
		if err := c.copyTree(ctx, base, working.dir, name); err != nil {
			return err
		}
	}
	return nil
}

// isNewerVendor reports whether a directory holds vendored modules that may not
// be the base's: if a requirement has changed, or one is a copy of local code.
// The base then builds from its own code and the module cache.
func (c *Checkout) isNewerVendor(dir string) bool {
	if filepath.Base(dir) != "vendor" {
		return false
	}
	list, err := os.ReadFile(filepath.Join(dir, "modules.txt"))
	if err != nil {
		return false
	}
	for file := range c.Changed {
		if name := filepath.Base(file); name == "go.mod" || name == "go.work" {
			return true
		}
	}
	return localReplacement.Match(list)
}

// localReplacement matches a line of modules.txt whose target has no version.
var localReplacement = regexp.MustCompile(`(?m)=> \S+\r?$`)

// IsIgnored reports whether git ignores a file.
func (c *Checkout) IsIgnored(file string) bool {
	for ; file != c.Root && Within(c.Root, file); file = filepath.Dir(file) {
		if c.Ignored[file] {
			return true
		}
	}
	return false
}

// CopyLinked gives the base a copy of the ignored file or directory that holds
// file, if it had only a link to it.
func (c *Checkout) CopyLinked(ctx context.Context, file string) error {
	for linked := range c.linked {
		if !Within(linked, file) {
			continue
		}
		delete(c.linked, linked)
		base, err := os.OpenRoot(c.Path(filepath.Dir(linked)))
		if err != nil {
			return err
		}
		defer base.Close()
		if err := base.Remove(filepath.Base(linked)); err != nil {
			return err
		}
		return c.copyTree(ctx, base, filepath.Dir(linked), filepath.Base(linked))
	}
	return nil
}

// Drop takes a file away from the base, given its path there, if it is the copy
// of an ignored one.
func (c *Checkout) Drop(file string) {
	if c.copied[file] {
		_ = os.Remove(file) // it may be gone already
	}
}

func isLarge(path string) bool {
	var files, size int64
	large := false
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			files++
			size += info.Size()
		}
		large = files > maxCopiedFiles || size > maxCopiedBytes
		if large {
			return fs.SkipAll
		}
		return nil
	})
	return large
}

// copyTree copies a file or a directory of the working tree at root, less the
// files that the base has versions of.
func (c *Checkout) copyTree(ctx context.Context, base *os.Root, root, name string) error {
	return filepath.Walk(filepath.Join(root, name), func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			return nil // what cannot be read is of no use to either side
		}
		name, err := filepath.Rel(root, file)
		if err != nil {
			return err
		}
		switch {
		case info.IsDir() && c.isNewerVendor(file):
			return fs.SkipDir
		case info.IsDir():
			if err := base.MkdirAll(name, 0o777); err != nil {
				return fs.SkipDir // the base has a file there
			}
		case exists(c.Path(file)): // the base has its own
		case info.Mode().IsRegular():
			err = copyFile(file, c.Path(file))
			c.copied[c.Path(file)] = true
		case info.Mode()&fs.ModeSymlink != 0:
			err = c.copyLink(file)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return errors.Join(err, ctx.Err())
	})
}

func (c *Checkout) copyLink(link string) error {
	target, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if err := os.Symlink(target, c.Path(link)); err != nil {
		return err
	}
	return c.redirectLink(c.Path(link))
}

// copyFile copies a file. One that exists keeps its own permissions.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
