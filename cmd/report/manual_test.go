package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
	link         = regexp.MustCompile(`\]\(([^)#:]+)[#)]`)
)

func manualPages(t *testing.T) []string {
	pages, _ := filepath.Glob("../../docs/*.md")
	if len(pages) == 0 {
		t.Fatal("no manual")
	}
	return append(pages, "../../README.md", "../../BENCHMARKS.md")
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// TestManual runs the commands of each console block, in a copy of
// docs/testdata. In their output, a line "..." stands for any lines.
func TestManual(t *testing.T) {
	for _, page := range manualPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS("../../docs/testdata")); err != nil {
				t.Fatal(err)
			}
			for _, block := range consoleBlock.FindAllStringSubmatch(readFile(t, page), -1) {
				for _, example := range prompt.Split(block[1], -1)[1:] {
					line, want, _ := strings.Cut(example, "\n")
					args := strings.Fields(line)
					cmd := exec.Command(args[0], args[1:]...)
					cmd.Dir, cmd.Env = dir, append(os.Environ(), "GITHUB_STEP_SUMMARY=", "GORACE=atexit_sleep_ms=0")
					got, err := cmd.Output()
					if err != nil && cmd.ProcessState.ExitCode() != int(exitFailed) {
						t.Fatalf("%s: %v", line, err)
					}
					pattern := strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`+"\n", `(?:.*\n)*`)
					if !regexp.MustCompile("^" + pattern + "$").Match(got) {
						t.Errorf("%s printed:\n%s\nThe manual shows:\n%s", line, got, want)
					}
				}
			}
		})
	}
}

func TestManualLinks(t *testing.T) {
	code := regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	for _, page := range manualPages(t) {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(readFile(t, page), ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), m[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestHelpHasExamples(t *testing.T) {
	root := rootCommand()
	for _, c := range append(root.Commands, root) {
		if !strings.Contains(c.Description, "Examples:\n  ") {
			t.Errorf("the help of %s has no example", c.Name)
		}
	}
}
