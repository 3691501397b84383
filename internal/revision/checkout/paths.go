package checkout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Path returns what stands for an absolute path on the base's side: the base's
// own file if the path is in the working tree, and otherwise a way to the same file.
func (c *Checkout) Path(path string) string {
	volume := filepath.VolumeName(path)
	return filepath.Join(c.mirror, strings.TrimSuffix(volume, ":"), path[len(volume):])
}

// Name returns a path of the working tree as git spells it: from the root, with slashes.
func (c *Checkout) Name(path string) string {
	name, _ := filepath.Rel(c.Root, path) // both are absolute
	return filepath.ToSlash(name)
}

// IsFixture reports whether a path is in a testdata directory, or is one.
func (c *Checkout) IsFixture(path string) bool {
	return slices.Contains(strings.Split(c.Name(path), "/"), "testdata")
}

// Within reports whether path is dir, or lies under it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// linkNeighbours makes the directory of the checkout, and links to all that lies
// beside the working tree and beside its parents. So whatever leads out of the
// repository, such as "replace x => ../x", arrives where it does for the user.
func (c *Checkout) linkNeighbours() error {
	if err := os.MkdirAll(c.Path(c.Root), 0o777); err != nil {
		return err
	}
	for dir := c.Root; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		// Few repositories need these links, and not everyone may list a parent
		// or, on Windows, make a link. A base that misses one fails, and says so.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			neighbour := filepath.Join(dir, entry.Name())
			_ = os.Symlink(neighbour, c.Path(neighbour))
		}
	}
	return nil
}

// Redirect returns the base's counterpart of an absolute path that leads into the
// working tree, which the base must not be built from. It leaves any other as it is.
func (c *Checkout) Redirect(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path // the base may have what the working tree has lost
	}
	if !Within(c.Root, target) || Within(c.mirror, target) {
		return path
	}
	return c.Path(target)
}

// Absolute returns path, which if relative starts from dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// redirectLink keeps a symbolic link of the base out of the working tree.
func (c *Checkout) redirectLink(link string) error {
	target, err := os.Readlink(link)
	if err != nil || !filepath.IsAbs(target) || c.Redirect(target) == target {
		return nil // a relative link stays on its side
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.Symlink(c.Redirect(target), link)
}

// redirectModule keeps the replacements of a go.mod of the base out of the working tree.
func (c *Checkout) redirectModule(file string) error {
	dir := filepath.Dir(file)
	if exists(filepath.Join(dir, "vendor", "modules.txt")) {
		return nil // it is built from the copies, and must agree with their list
	}
	// The go command reports a file that it needs and cannot read.
	text, _ := os.ReadFile(file)
	mod, err := modfile.Parse(file, text, nil)
	if err != nil {
		return nil
	}
	edited := false
	for _, r := range slices.Clone(mod.Replace) {
		path := Absolute(dir, r.New.Path)
		target := c.Redirect(path)
		if target != path && r.New.Version == "" {
			edited = true
			if err := mod.AddReplace(r.Old.Path, r.Old.Version, target, ""); err != nil {
				return err
			}
		}
	}
	if !edited {
		return nil
	}
	return os.WriteFile(file, modfile.Format(mod.Syntax), 0o666)
}

// RewriteWorkspace returns a go.work like file, whose paths have gone through
// move, less the modules that are then missing. That is file itself, if it will do.
//
// A go.work that git does not track describes the working tree: it may name that
// by its full path, or use a module that the base does not have yet.
func (c *Checkout) RewriteWorkspace(file string, move func(string) string) (string, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	work, err := modfile.ParseWork(file, text, nil)
	if err != nil {
		return "", err
	}
	// Beside a go.work outside the repository lies the user's go.work.sum, which a
	// build may write. But only there does the go command find a vendor directory.
	dir := filepath.Dir(file)
	fits := Within(c.Root, file) || Within(c.Path(c.Root), file) || exists(filepath.Join(dir, "vendor"))
	var uses []*modfile.Use
	for _, use := range work.Use {
		path := Absolute(dir, use.Path)
		present := exists(filepath.Join(move(path), "go.mod"))
		if present {
			uses = append(uses, &modfile.Use{Path: move(path)})
		}
		fits = fits && present && move(path) == path
	}
	// Set in one step, a path that stays would be listed twice.
	work.SetUse(nil)
	work.Cleanup()
	work.SetUse(uses)
	for _, r := range slices.Clone(work.Replace) {
		if r.New.Version != "" {
			continue
		}
		path := Absolute(dir, r.New.Path)
		if err := work.AddReplace(r.Old.Path, r.Old.Version, move(path), ""); err != nil {
			return "", err
		}
		fits = fits && move(path) == path
	}
	if fits {
		return file, nil
	}
	work.Cleanup()
	own, err := os.MkdirTemp(c.mirror, "workspace")
	if err != nil {
		return "", err
	}
	own = filepath.Join(own, "go.work")
	if sums, err := os.ReadFile(file + ".sum"); err == nil {
		if err := os.WriteFile(own+".sum", sums, 0o666); err != nil {
			return "", err
		}
	}
	return own, os.WriteFile(own, modfile.Format(work.Syntax), 0o666)
}
