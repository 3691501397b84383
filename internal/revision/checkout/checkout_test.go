package checkout

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A workTree is a repository of a test.
type workTree struct {
	*testing.T
	dir string
}

func newWorkTree(t *testing.T) workTree {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	parent, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := workTree{t, filepath.Join(parent, "repo")}
	w.write("README", "")
	w.git("init", "-q")
	return w
}

func (w workTree) git(args ...string) string {
	w.Helper()
	settings := []string{
		"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always",
	}
	out, err := repo{dir: w.dir}.git(w.Context(), append(settings, args...)...)
	if err != nil {
		w.Fatal(err)
	}
	return out
}

func (w workTree) write(name, text string) {
	w.Helper()
	file := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		w.Fatal(err)
	}
}

func (w workTree) commit() {
	w.git("add", "-A")
	w.git("commit", "-qm", "change")
}

// contents returns every file under the tree, those of .git too.
func (w workTree) contents() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(w.dir, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path) // a directory counts as empty
		files[path] = string(text)
		return nil
	})
	return files
}

// try checks out a revision, and sees that the repository stays as it was.
func (w workTree) try(ref string) (*Checkout, error) {
	w.Helper()
	before := w.contents()
	base, err := MergeBase(w.Context(), w.dir, ref)
	if err != nil {
		w.Fatal(err)
	}
	c, err := base.Checkout(w.Context(), w.TempDir())
	if diff := cmp.Diff(before, w.contents()); diff != "" {
		w.Errorf("the repository changed: %s", diff)
	}
	return c, err
}

// want checks out a revision, and checks some of its files. "-" is a missing one.
func (w workTree) want(ref string, files map[string]string) *Checkout {
	w.Helper()
	c, err := w.try(ref)
	if err != nil {
		w.Fatal(err)
	}
	for name, want := range files {
		text, err := os.ReadFile(filepath.Join(c.Path(w.dir), name))
		if err != nil {
			text = []byte("-")
		}
		if string(text) != want {
			w.Errorf("%s holds %q, want %q", name, text, want)
		}
	}
	return c
}

func TestCheckoutIsARepositoryAmongTheSameNeighbours(t *testing.T) {
	w := newWorkTree(t)
	w.write(".gitignore", "dist/\n*.gen\n")
	w.write("a", "old")
	w.commit()
	w.git("tag", "v1")
	w.write("a", "new")
	w.commit()
	w.write("untracked", "new")
	w.write("dist/page", "built")
	w.write("only/x.gen", "generated")
	w.write("../neighbour/file", "shared")

	c := w.want("HEAD~1", map[string]string{
		"a": "old", "untracked": "-", "dist/page": "built", "only/x.gen": "generated", "../neighbour/file": "shared",
	})
	want := map[string]bool{filepath.Join(w.dir, "a"): true, filepath.Join(w.dir, "untracked"): true}
	if diff := cmp.Diff(want, c.Changed); diff != "" {
		t.Error(diff)
	}
	base := workTree{t, c.Path(w.dir)}
	if got := base.git("describe", "--tags", "--dirty"); got != "v1" {
		t.Errorf("git describes the base as %q", got)
	}
	base.write("dist/page", "rebuilt")
	if got := w.contents()[filepath.Join(w.dir, "dist/page")]; got != "built" {
		t.Errorf("a write in the base left the user's file %q", got)
	}
}

func TestIgnoredVendorIsNotTheBases(t *testing.T) {
	w := newWorkTree(t)
	w.write(".gitignore", "**/vendor/*\n")
	w.commit()
	w.write("plain/vendor/modules.txt", "# dep v1.0.0\n")
	w.write("local/vendor/modules.txt", "# dep v1.0.0 => ./dep\n")
	w.write("local/vendor/dep/dep.go", "new")
	w.want("HEAD", map[string]string{"plain/vendor/modules.txt": "# dep v1.0.0\n", "local/vendor/dep/dep.go": "-"})
	w.write("go.work", "")
	w.want("HEAD", map[string]string{"plain/vendor/modules.txt": "-"})
}

func TestSparseCheckout(t *testing.T) {
	w := newWorkTree(t)
	w.write("in/a", "a")
	w.write("out/b", "b")
	w.commit()
	w.git("sparse-checkout", "set", "in")
	w.want("HEAD", map[string]string{"in/a": "a", "out/b": "-"})
}

func TestSubmodules(t *testing.T) {
	lib, w := newWorkTree(t), newWorkTree(t)
	lib.write("a", "old")
	lib.commit()
	for _, path := range []string{"bumped", "removed", "unused"} {
		w.git("submodule", "add", "-q", lib.dir, path)
	}
	w.commit()
	bumped := workTree{t, filepath.Join(w.dir, "bumped")}
	bumped.write("a", "new")
	bumped.commit()
	w.git("rm", "-q", "removed")
	w.git("submodule", "deinit", "-q", "unused")
	w.want("HEAD", map[string]string{"bumped/a": "old", "removed/a": "old", "unused/a": "-"})
}

func TestLargeFilesAreNeverFetched(t *testing.T) {
	id := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	pointer := func(text string) string {
		return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", id(text), len(text))
	}
	w := newWorkTree(t)
	w.write(".gitattributes", "*.bin filter=lfs\n")
	for _, name := range []string{"same", "testdata/edited", "logo", "unfetched"} {
		w.write(name+".bin", pointer(name))
	}
	w.commit()
	w.git("config", "filter.lfs.smudge", "false")
	w.git("config", "filter.lfs.clean", "cat")
	w.git("config", "filter.lfs.required", "true")
	w.write("same.bin", "same")
	w.write("testdata/edited.bin", "new")
	w.write("logo.bin", "new")

	if _, err := w.try("HEAD"); err == nil || !strings.Contains(err.Error(), "lfs fetch") {
		t.Errorf("got %v, want the command that fetches edited.bin", err)
	}
	stored := id("testdata/edited")
	w.write(filepath.Join(".git/lfs/objects", stored[:2], stored[2:4], stored), "testdata/edited")
	c := w.want("HEAD", map[string]string{
		"same.bin": "same", "testdata/edited.bin": "testdata/edited", "logo.bin": "-",
		"unfetched.bin": pointer("unfetched"),
	})
	if len(c.Missing) != 1 || !strings.Contains(c.Missing[filepath.Join(w.dir, "logo.bin")], "lfs fetch") {
		t.Errorf("%q are missing, want logo.bin", c.Missing)
	}
}

// A copy would stand for both sides, and hide a change to the file itself.
func TestTrackedWorkspaceIsNotCopied(t *testing.T) {
	w := newWorkTree(t)
	w.write("go.mod", "module m\n")
	w.write("go.work", "use .\n")
	w.commit()
	file := filepath.Join(w.dir, "go.work")
	got, err := w.want("HEAD", nil).RewriteWorkspace(file, filepath.Clean)
	if got != file || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, file)
	}
}

func TestFullPathsLeadToTheBase(t *testing.T) {
	w := newWorkTree(t)
	lib, outside := filepath.Join(w.dir, "lib"), filepath.Join(w.dir, "..", "outside")
	w.write("../outside/go.mod", "module outside\n")
	w.write(".gitignore", "go.work\n")
	w.write("go.mod", "module m\n\nreplace lib => "+lib+"\n")
	w.write("lib/go.mod", "module lib\n")
	w.commit()
	w.write("added/go.mod", "module added\n")
	w.write("go.work", "use (\n\t./added\n\t"+lib+"\n\t"+outside+"\n)\n")

	c := w.want("HEAD", nil)
	workspace, err := c.RewriteWorkspace(c.Path(filepath.Join(w.dir, "go.work")), c.Redirect)
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(workspace); strings.Count(string(text), outside) != 1 {
		t.Errorf("want %s once in:\n%s", outside, text)
	}
	for _, file := range []string{workspace, c.Path(filepath.Join(w.dir, "go.mod"))} {
		text, _ := os.ReadFile(file)
		if !strings.Contains(string(text), c.Path(lib)) || strings.Contains(string(text), "added") {
			t.Errorf("%s holds:\n%s", file, text)
		}
	}
}

func TestMessagesSince(t *testing.T) {
	w := newWorkTree(t)
	w.commit()
	w.git("commit", "--allow-empty", "-qm", "Subject", "-m", "Two words")
	want := []Message{{w.git("rev-parse", "--short", "HEAD"), "Subject\n\nTwo words\n"}}
	got, err := MessagesSince(t.Context(), w.dir, "HEAD~1")
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
