// Package checkout sets a real checkout of an earlier commit beside a git
// working tree. It writes none of the user's files, index, refs or worktrees.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Checkout is the files of a [Base] in the surroundings of the working tree.
// Paths are absolute, and are those of the working tree unless said otherwise.
type Checkout struct {
	Root      string          // of the working tree
	Changed   map[string]bool // files that may have been edited, added or deleted since the base
	Untracked map[string]bool // those of them that git does not track
	Ignored   map[string]bool // files and directories that git ignores
	Hidden    map[string]bool // files that were deleted since the base, outside a sparse checkout
	// Missing holds the files and submodules that the base has to go without,
	// because they were never fetched, each with a message that says how to get it.
	Missing map[string]string

	mirror string          // stands for the root of the file system
	linked map[string]bool // the ignored paths that the base has only links to
	copied map[string]bool // the ignored files that it has copies of, by their paths there
}

// Checkout writes the files of the base, with those of its submodules, under
// the empty directory dir.
func (b *Base) Checkout(ctx context.Context, dir string) (*Checkout, error) {
	c := &Checkout{
		Root:      b.Root,
		Changed:   map[string]bool{},
		Untracked: map[string]bool{},
		Ignored:   map[string]bool{},
		Hidden:    map[string]bool{},
		Missing:   map[string]string{},
		mirror:    dir,
		linked:    map[string]bool{},
		copied:    map[string]bool{},
	}
	if err := c.linkNeighbours(); err != nil {
		return nil, err
	}
	return c, c.add(ctx, b.repo, b.Commit)
}

// add checks out a commit of the repository, or of one of its submodules.
func (c *Checkout) add(ctx context.Context, working repo, commit string) error {
	base, err := newWorktree(ctx, working.at(c.Path(working.dir)), commit)
	if err != nil {
		return err
	}
	// A submodule that was removed since has no working tree.
	hasFiles := exists(filepath.Join(working.dir, ".git")) || working.dir == c.Root
	if hasFiles {
		if err := c.addChanges(ctx, working, commit); err != nil {
			return err
		}
	}
	if err := c.fillLargeFiles(ctx, base, working.dir, commit); err != nil {
		return err
	}
	if err := c.finishEntries(ctx, base, working); err != nil {
		return err
	}
	if !hasFiles {
		return nil
	}
	return c.copyIgnored(ctx, working)
}

func (c *Checkout) addChanges(ctx context.Context, working repo, commit string) error {
	changed, untracked, err := working.changedSince(ctx, commit)
	if err != nil {
		return err
	}
	for _, name := range changed {
		c.Changed[filepath.Join(working.dir, name)] = true
	}
	for _, name := range untracked {
		c.Untracked[filepath.Join(working.dir, name)] = true
	}
	deleted, err := working.list(ctx, "diff-tree", "-r", "--name-only", "--diff-filter=D", commit, "HEAD")
	if err != nil {
		return err
	}
	for _, name := range deleted {
		file := filepath.Join(working.dir, name)
		c.Hidden[file] = !exists(c.Path(file))
	}
	return nil
}

// newWorktree checks out a commit in the working tree of from, which is an
// empty directory. The result is what git worktree add makes, as described in
// gitrepository-layout, except that the repository is not told of it.
func newWorktree(ctx context.Context, from repo, commit string) (repo, error) {
	gitDir := filepath.Join(from.dir, ".git")
	// A repository whose refs are in tables looks for those of HEAD here.
	if err := os.MkdirAll(filepath.Join(gitDir, "reftable"), 0o777); err != nil {
		return repo{}, err
	}
	common, err := from.commonDir(ctx)
	if err != nil {
		return repo{}, err
	}
	for name, text := range map[string]string{
		"commondir":       common + "\n",
		"HEAD":            "ref: refs/heads/unborn\n",
		"config.worktree": "[core]\n\tbare = false\n\tworktree = ..\n",
	} {
		if err := os.WriteFile(filepath.Join(gitDir, name), []byte(text), 0o666); err != nil {
			return repo{}, err
		}
	}
	// The user's own repository writes the files, so that its sparse patterns and
	// its filters apply. All but LFS's do, which would download.
	from.env = append(from.env, "GIT_INDEX_FILE="+filepath.Join(gitDir, "index"))
	_, err = from.git(ctx,
		"-c", "filter.lfs.process=", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.required=false",
		"read-tree", "-u", "--reset", "--no-recurse-submodules", commit)
	if err != nil {
		return repo{}, fmt.Errorf("checking out %s: %w", commit, err)
	}
	tree := repo{env: []string{"GIT_DIR=" + gitDir}}.at(from.dir)
	_, err = tree.git(ctx, "update-ref", "--no-deref", "HEAD", commit)
	return tree, err
}

// finishEntries sees to what git leaves undone: submodules, and files that name
// the working tree.
func (c *Checkout) finishEntries(ctx context.Context, base, working repo) error {
	entries, err := base.list(ctx, "ls-files", "--stage")
	if err != nil {
		return err
	}
	const submoduleMode, linkMode = "160000", "120000"
	for _, entry := range entries {
		info, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(info)
		mode, object := fields[0], fields[1]
		file := filepath.Join(base.dir, name)
		switch {
		case mode == submoduleMode:
			err = c.addSubmodule(ctx, base, working, name, object)
		case mode == linkMode:
			err = c.redirectLink(file)
		case filepath.Base(name) == "go.mod":
			err = c.redirectModule(file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addSubmodule checks out a submodule, if the user has fetched it.
func (c *Checkout) addSubmodule(ctx context.Context, base, working repo, path, commit string) error {
	dir := filepath.Join(working.dir, path)
	entries, err := os.ReadDir(dir)
	leftEmpty := err == nil && len(entries) == 0
	if leftEmpty || !exists(c.Path(dir)) {
		return nil // it is not initialized, or lies outside a sparse checkout
	}
	var sub repo
	if exists(filepath.Join(dir, ".git")) {
		sub, err = openRepo(ctx, dir)
	} else {
		sub, err = removedSubmodule(ctx, base, working.at(base.dir), path)
		sub = sub.at(dir)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return c.leaveOut(dir, "git submodule update --init, in a checkout of the base")
	}
	if err != nil {
		return err
	}
	if _, err := sub.at(c.Path(dir)).git(ctx, "cat-file", "-e", commit); err != nil {
		return c.leaveOut(dir, fmt.Sprintf("git -C %s fetch origin %s", dir, commit))
	}
	return c.add(ctx, sub, commit)
}

// removedSubmodule returns the repository that git keeps of a submodule that
// the working tree no longer has at path.
func removedSubmodule(ctx context.Context, base, parent repo, path string) (repo, error) {
	// An error means that there is no such setting.
	settings, _ := base.list(ctx, "config", "--blob", "HEAD:.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	for _, setting := range settings {
		key, ok := strings.CutSuffix(setting, ".path\n"+path)
		if !ok {
			continue
		}
		parentDir, err := parent.git(ctx, "rev-parse", "--absolute-git-dir")
		if err != nil {
			return repo{}, err
		}
		gitDir := filepath.Join(parentDir, "modules", strings.TrimPrefix(key, "submodule."))
		_, err = os.Stat(gitDir)
		return repo{env: []string{"GIT_DIR=" + gitDir}}, err
	}
	return repo{}, fs.ErrNotExist
}

// leaveOut deals with a file or a submodule whose old version is not on this machine.
// The base goes without it, and fails if it needs it. But a benchmark may take
// whatever fixtures it finds, so the lack of one is an error.
func (c *Checkout) leaveOut(path, fetch string) error {
	message := fmt.Sprintf("the base's version of %s has not been fetched; to get it, run: %s", c.Name(path), fetch)
	if c.IsFixture(path) && exists(path) {
		return errors.New(message)
	}
	c.Missing[path] = message
	return os.Remove(c.Path(path))
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
