package bench

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/scenarios"
)

func TestBrokenEngine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the fake engine is a shell script")
	}
	for script, want := range map[string]string{
		"echo out of memory >&2; exit 3":                                "ended with no result (exit status 3); its output:\nout of memory",
		"read order; echo '{}'; echo hello":                             "ended with no result (exit status 0); its output:\n{}\nhello",
		`read order; echo 2027-01-02 log; echo 'sample: {"Value":"0"}'`: "wrong value: got 0, want [1500,92]",
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if err := os.WriteFile(filepath.Join(dir, "node"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
			t.Fatal(err)
		}
		runner := NewRunner(mustLookUp(t, scenarios.Real, "TwoWaits/engine=node/style=all"))
		_, err := runner.Run(t.Context(), 0)
		runner.Close()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}
