// Package checkout sets a copy of an earlier commit beside a git working tree.
// It only reads the repository: no file, index, ref or worktree is written.
package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Base is the commit from which a working tree set out.
type Base struct {
	Root   string // of the working tree, with symbolic links resolved
	Commit string
	IsHead bool
}

// MergeBase returns the merge base of ref and HEAD in the repository around dir.
func MergeBase(ctx context.Context, dir, ref string) (*Base, error) {
	r := repo{dir: dir}
	root, err := r.git(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("-base needs git, and a repository to run in: %w", err)
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	head, err := r.git(ctx, "rev-parse", "--verify", "HEAD")
	if err != nil {
		return nil, errors.New("the repository has no commit to compare with; run: git commit")
	}
	shallow, _ := r.git(ctx, "rev-parse", "--is-shallow-repository")
	other, err := r.git(ctx, "rev-parse", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return nil, r.unknown(ctx, ref, shallow == "true")
	}
	commit, err := r.git(ctx, "merge-base", head, other)
	switch {
	case err != nil && shallow == "true":
		return nil, fmt.Errorf("this shallow clone lacks the commit where HEAD left %s; run: git fetch --unshallow", ref)
	case err != nil:
		return nil, fmt.Errorf("HEAD and %s share no history; choose another -base from: git log --oneline", ref)
	}
	return &Base{Root: root, Commit: commit, IsHead: commit == head}, nil
}

// unknown explains a revision that git cannot find.
func (r repo) unknown(ctx context.Context, ref string, shallow bool) error {
	problem, fetch := fmt.Sprintf("unknown revision %q", ref), "git fetch"
	if shallow {
		problem, fetch = problem+" in this shallow clone", "git fetch --unshallow"
	}
	if _, err := r.git(ctx, "rev-parse", "--verify", "refs/remotes/origin/"+ref); err == nil {
		return fmt.Errorf("%s; use -base origin/%s, or run: git branch %[2]s origin/%[2]s", problem, ref)
	}
	branch, remote := strings.CutPrefix(ref, "origin/")
	switch relative := strings.ContainsAny(ref, "~^"); {
	case relative && shallow:
		return fmt.Errorf("%s; run: %s", problem, fetch)
	case relative:
		return fmt.Errorf("%s; see what there is with: git log --oneline", problem)
	case remote:
		return fmt.Errorf("%s; run: %s origin %s:refs/remotes/%s", problem, fetch, branch, ref)
	case len(ref) >= 40 && strings.Trim(ref, "0123456789abcdef") == "":
		return fmt.Errorf("%s; run: %s origin %s", problem, fetch, ref)
	}
	return fmt.Errorf("%s; check its spelling, or run: %s origin %s:%[3]s", problem, fetch, ref)
}

// A repo is a place to run git in.
type repo struct {
	dir   string
	index string // a private index file, if not empty
}

func (r repo) git(ctx context.Context, args ...string) (string, error) {
	// Each of these settings could make git write to the repository.
	readOnly := []string{"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(readOnly, args...)...)
	cmd.Dir = r.dir
	if r.index != "" {
		cmd.Env = append(cmd.Environ(), "GIT_INDEX_FILE="+r.index)
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// files returns the entries that git ls-files lists.
func (r repo) files(ctx context.Context, flags ...string) ([]string, error) {
	out, err := r.git(ctx, append([]string{"ls-files", "-z"}, flags...)...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}
