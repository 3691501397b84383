//go:build slow

package main

import (
	"os"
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

	// "recipe FILE TEXT" writes to step.sh the first shell after TEXT in docs/FILE,
	// and fills in the recipe's values.
	recipe := func(ts *testscript.TestScript, _ bool, args []string) {
		_, rest, _ := strings.Cut(ts.ReadFile(filepath.Join(root, "docs", args[0])), args[1])
		shell := firstShell(rest)
		if shell == "" {
			ts.Fatalf("no shell after %q in %s", args[1], args[0])
		}
		ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), "step.sh"), []byte(shell), 0o666))
		ts.Setenv("WAITBENCH_URL", root)
		ts.Setenv("WAITBENCH_COMMIT", commit)
		ts.Setenv("GOMODCACHE", modules)
		ts.Setenv("TMPDIR", ts.Getenv("RUNNER_TEMP"))
	}
	// "waittest" lets the module in the current directory import that package.
	waittest := func(ts *testscript.TestScript, _ bool, _ []string) {
		const module = "github.com/waitbench/waitbench"
		ts.Setenv("GOMODCACHE", modules)
		ts.Check(ts.Exec("go", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+root))
		ts.Check(os.WriteFile(ts.MkAbs("go.sum"), []byte(ts.ReadFile(filepath.Join(root, "go.sum"))), 0o666))
		ts.Check(ts.Exec("go", "list", "-mod=mod", "-test", ".")) // adds what the tests need to go.mod
	}
	commands := map[string]func(*testscript.TestScript, bool, []string){"recipe": recipe, "waittest": waittest}
	runBaseScripts(t, "testdata/base-slow", commands)
}

// shellStart finds the start of a YAML literal or of a block in Markdown, and the indent of its first line.
var shellStart = regexp.MustCompile("(?: \\||```sh)\n( *)")

func firstShell(text string) string {
	m := shellStart.FindStringSubmatchIndex(text)
	if m == nil {
		return ""
	}
	indent := text[m[2]:m[3]]
	var shell strings.Builder
	for line := range strings.Lines(text[m[2]:]) {
		line, indented := strings.CutPrefix(line, indent)
		if !indented || line == "```\n" {
			break
		}
		shell.WriteString(line)
	}
	return shell.String()
}
