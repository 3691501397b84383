package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestOwnGate makes a style sequential in the source, and expects the gate of
// .ci/run to fail.
func TestOwnGate(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the benchmarks")
	}
	t.Parallel()
	dir := t.TempDir()
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	source, err := filepath.Abs("../../scenarios/chapter.go")
	if err != nil {
		t.Fatal(err)
	}
	before, after, ok := strings.Cut(readFile(t, source), "Loop: eachItemAll,")
	if !ok {
		t.Fatalf("%s no longer has the text that this test edits", source)
	}
	edited := write("chapter.go", []byte(before+"Loop: eachItemSequential,"+after))
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {source: edited}})

	run, err := exec.Command("go", "test", "-vet=off", "-overlay", write("overlay.json", overlay),
		"../../bench", "-run=^$", "-bench=.", "-benchtime=1x", "-clock=virtual").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, run)
	}
	gate := exec.Command("report", "gate", "../../results/virtual.txt", write("new.txt", run))
	gate.Env = append(os.Environ(), "GITHUB_STEP_SUMMARY=")
	out, _ := gate.CombinedOutput()
	want := regexp.MustCompile(`(?s)^FAIL: 2 regressions \(.*` +
		`EachItem/engine=loop/style=all\S* +wait-sec/op +200.0 ms +800.0 ms`)
	if gate.ProcessState.ExitCode() != int(exitFailed) || !want.Match(out) {
		t.Errorf("%v:\n%.2000s", gate.ProcessState, out)
	}
}
