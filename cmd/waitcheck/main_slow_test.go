//go:build slow

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Under go vet, what is known of one package reaches the next by way of a file.
func TestVet(t *testing.T) {
	tool := filepath.Join(t.TempDir(), "waitcheck.exe")
	if out, err := exec.Command("go", "build", "-o", tool, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const minor = "../../waitcheck/testdata/minor"
	if out, err := exec.Command("go", "vet", "-vettool="+tool, minor).CombinedOutput(); err != nil {
		t.Errorf("without -all: %v\n%s", err, out)
	}
	out, err := exec.Command("go", "vet", "-vettool="+tool, "-waitcheck.all", minor).CombinedOutput()
	const want = "api.Client.Remove > api.Client.Do > http.Client.Do"
	if err == nil || !strings.Contains(string(out), want) {
		t.Errorf("with -all: got error %v, want a finding with %q:\n%s", err, want, out)
	}
}
