package checkout

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// A Base is the commit from which a working tree set out.
type Base struct {
	Root   string // of the working tree, with symbolic links resolved
	Commit string
	IsHead bool

	repo repo
}

// MergeBase returns the merge base of ref and HEAD in the repository around dir.
func MergeBase(ctx context.Context, dir, ref string) (*Base, error) {
	r, err := findRepo(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("-base needs git, and a repository to run in: %w", err)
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
		return nil, fmt.Errorf("this shallow clone lacks the commit where HEAD left %s; "+
			"run: git fetch --unshallow", ref)
	case err != nil:
		return nil, fmt.Errorf("HEAD and %s share no history; choose another -base from: git log --oneline", ref)
	}
	return &Base{Root: r.dir, Commit: commit, IsHead: commit == head, repo: r}, nil
}

// A Message is what the author of a commit wrote.
type Message struct{ ShortHash, Text string }

// MessagesSince returns those of the commits that HEAD has and ref lacks, in the
// repository around dir.
func MessagesSince(ctx context.Context, dir, ref string) ([]Message, error) {
	r, err := findRepo(ctx, dir)
	if err != nil {
		return nil, err
	}
	commits, err := r.list(ctx, "log", "--no-show-signature", "--encoding=UTF-8", "--format=%h %B",
		"HEAD", "^"+ref, "--")
	var messages []Message
	for _, commit := range commits {
		hash, text, _ := strings.Cut(commit, " ")
		messages = append(messages, Message{hash, text})
	}
	return messages, err
}

// unknown explains a revision that git cannot find.
func (r repo) unknown(ctx context.Context, ref string, shallow bool) error {
	problem, fetch := fmt.Sprintf("unknown revision %q", ref), "git fetch"
	if shallow {
		problem += " in this shallow clone"
		fetch += " --unshallow"
	}
	if _, err := r.git(ctx, "rev-parse", "--verify", "refs/remotes/origin/"+ref); err == nil {
		return fmt.Errorf("%s; use -base origin/%s, or run: git branch %[2]s origin/%[2]s", problem, ref)
	}
	branch, remote := strings.CutPrefix(ref, "origin/")
	relative := strings.ContainsAny(ref, "~^")
	switch {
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
