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

// isShown reports whether output is as the manual shows it, where a line "..."
// stands for any lines.
func isShown(output []byte, shown string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`+"\n", `(?:.*\n)*`)
	return regexp.MustCompile("^" + pattern + "$").Match(output)
}

// TestManual runs the commands of each console block, in a copy of docs/testdata.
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
					if !isShown(got, want) {
						t.Errorf("%s printed:\n%s\nThe manual shows:\n%s", line, got, want)
					}
				}
			}
		})
	}
}

func TestReadmeShowsTheFindings(t *testing.T) {
	_, shown, _ := strings.Cut(readFile(t, "../../README.md"), "```text\n")
	shown, _, _ = strings.Cut(shown, "```")
	cmd := exec.Command("report", "find", "./examples/page")
	cmd.Dir = "../.."
	got, err := cmd.Output()
	if !isShown(got, shown+"\n2 findings.\n") {
		t.Errorf("report find (%v) printed:\n%s\nThe README shows:\n%s", err, got, shown)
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
