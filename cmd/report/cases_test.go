package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// sharedCases returns a folder of public test files and the rows of its CASES.tsv.
func sharedCases(t *testing.T, name string) (dir string, cases [][]string) {
	dir = filepath.Join("../../../shared/benchfiles", name)
	table, err := os.ReadFile(filepath.Join(dir, "CASES.tsv"))
	if err != nil {
		t.Skip("../shared/benchfiles is absent")
	}
	for line := range strings.Lines(string(table)) {
		cases = append(cases, strings.Split(strings.TrimSpace(line), "\t"))
	}
	return dir, cases[1:]
}

// reportIn runs the command, which TestMain has put on PATH, in dir.
func reportIn(t *testing.T, dir string, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "report", args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &errs
	cmd.Env = append(cmd.Environ(), "GITHUB_STEP_SUMMARY=", "GORACE=atexit_sleep_ms=0")
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func TestSharedGateCases(t *testing.T) {
	dir, cases := sharedCases(t, "gate")
	for _, c := range cases {
		stdout, stderr, status := reportIn(t, filepath.Join(dir, c[0]), "gate", "old.txt", "new.txt")
		if strconv.Itoa(status) != c[1] {
			t.Errorf("%s (%s): exit status %d, want %s\n%s%s", c[0], c[2], status, c[1], stdout, stderr)
		}
	}
}

func TestSharedBenchstatCases(t *testing.T) {
	dir, cases := sharedCases(t, "benchstat")
	golden := func(name string) string {
		if name == "-" {
			return ""
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	// Text tables are ruled and headed differently, but have the same rows.
	heading := regexp.MustCompile(`(?m)^.*[│─].*\n|^  .*\n`)
	rows := func(text string) []string { return strings.Fields(heading.ReplaceAllString(text, "")) }
	for _, c := range cases {
		args := strings.Fields(c[2])
		stdout, stderr, _ := reportIn(t, dir, append([]string{"compare"}, args...)...)
		diff := cmp.Diff(rows(golden(c[0])), rows(stdout))
		if slices.Contains(args, "csv") {
			diff = cmp.Diff(golden(c[0])+golden(c[1]), stdout+stderr)
		}
		if diff != "" {
			t.Errorf("%s: %s", c[2], diff)
		}
	}
}
