package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/testbin"
)

// GitVariables are the environment variables that tie git to one repository.
// Git hands them to its hooks, where they would lead a command that runs in the
// checkout back to the working tree.
var GitVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
}

// readOnly turns off the settings with which git would write to the repository
// or run the user's programs.
var readOnly = []string{
	"--no-optional-locks",
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.splitIndex=false",
	"-c", "core.fsmonitor=false",
	"-c", "maintenance.auto=false",
}

// noPrompts keeps git and ssh from asking for a password on the terminal, as they
// might to fetch what a partial clone lacks. A [testbin.Child] would hang there.
var noPrompts = []string{"GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=force"}

// A repo is a place to run git in.
type repo struct {
	dir string
	env []string // KEY=value, in place of the inherited GitVariables
}

// findRepo returns the user's repository, which is around dir.
func findRepo(ctx context.Context, dir string) (repo, error) {
	if r, err := openRepo(ctx, dir); err == nil {
		return r, nil
	}
	// A repository that lies apart from its files is known only to the environment.
	var inherited []string
	for _, key := range GitVariables {
		if value, ok := os.LookupEnv(key); ok {
			inherited = append(inherited, key+"="+value)
		}
	}
	return openRepo(ctx, dir, inherited...)
}

// openRepo returns the repository around dir, with env for its GitVariables.
// The result's dir is the root of the working tree, free of symbolic links.
func openRepo(ctx context.Context, dir string, env ...string) (repo, error) {
	out, err := repo{dir, env}.git(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir")
	if err != nil {
		return repo{}, err
	}
	root, gitDir, _ := strings.Cut(out, "\n")
	root, err = filepath.EvalSymlinks(root)
	return repo{env: []string{"GIT_DIR=" + gitDir}}.at(root), err
}

// at returns the same repository with dir for its working tree.
func (r repo) at(dir string) repo {
	return repo{dir, append(slices.Clone(r.env), "GIT_WORK_TREE="+dir)}
}

func (r repo) git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(readOnly, args)...)
	cmd.Dir = r.dir
	cmd.Env = testbin.Environ(cmd, GitVariables, slices.Concat(noPrompts, r.env))
	out, err := testbin.Output(cmd)
	if failed, ok := errors.AsType[*testbin.RunError](err); ok {
		err = fmt.Errorf("git: %w: %s", failed.Err, bytes.TrimSpace(failed.Output))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// list returns the entries that a git command prints under -z.
func (r repo) list(ctx context.Context, command string, args ...string) ([]string, error) {
	out, err := r.git(ctx, append([]string{command, "-z"}, args...)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// commonDir returns the directory that holds the objects and the refs.
func (r repo) commonDir(ctx context.Context) (string, error) {
	dir, err := r.git(ctx, "rev-parse", "--git-common-dir")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.dir, dir)
	}
	return dir, err
}

// changedSince returns the files of the working tree that may differ from
// commit, relative to its root, and which of them git does not track.
// It is not git diff, which writes to the index.
func (r repo) changedSince(ctx context.Context, commit string) (files, untracked []string, err error) {
	files, err = r.list(ctx, "diff-tree", "-r", "--name-only", commit, "HEAD")
	if err != nil {
		return nil, nil, err
	}
	edits, err := r.list(ctx, "status",
		"--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")
	for _, edit := range edits {
		files = append(files, edit[len("XY "):])
		if name, ok := strings.CutPrefix(edit, "?? "); ok {
			untracked = append(untracked, name)
		}
	}
	return files, untracked, err
}
