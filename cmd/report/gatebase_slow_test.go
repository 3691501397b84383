//go:build slow

package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestGateBaseEndToEnd(t *testing.T) {
	output := func(args ...string) string {
		out, err := exec.Command(args[0], args[1:]...).Output()
		if err != nil {
			t.Skipf("needs git, and a clone of this project: %v", err)
		}
		return strings.TrimSpace(string(out))
	}
	root, commit := output("git", "rev-parse", "--show-toplevel"), output("git", "rev-parse", "HEAD")
	modules := output("go", "env", "GOMODCACHE")

	// extract writes the first block of shell after a line of a recipe to step.sh.
	extract := func(ts *testscript.TestScript, recipe, after string) {
		block := regexp.MustCompile(regexp.QuoteMeta(after) + `(?s:.*?)\|\n((?:      .*\n)+?)(?: *- name|\n|\z)`)
		m := block.FindStringSubmatch(ts.ReadFile(filepath.Join(root, "docs", "ci", recipe)))
		if m == nil {
			ts.Fatalf("no shell after %q in %s", after, recipe)
		}
		ts.Check(ts.Exec("sh", "-c", `printf %s "$1" >"$WORK/step.sh"`, "sh", m[1]))
		ts.Setenv("WAITBENCH_URL", root)
		ts.Setenv("WAITBENCH_COMMIT", commit)
		ts.Setenv("GOMODCACHE", modules)
		ts.Setenv("TMPDIR", ts.Getenv("RUNNER_TEMP"))
	}
	runBaseScripts(t, "testdata/base-slow", map[string]func(*testscript.TestScript, bool, []string){
		"github-step":   func(ts *testscript.TestScript, _ bool, args []string) { extract(ts, "github.yml", "name: "+args[0]) },
		"gitlab-script": func(ts *testscript.TestScript, _ bool, _ []string) { extract(ts, "gitlab.yml", "script:") },
	})
}
