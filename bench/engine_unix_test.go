//go:build unix

package bench

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/waitbench/waitbench/scenarios"
)

const onNode = "TwoWaits/engine=node/style=all"

// fakeNode puts a shell script on PATH as node.
func fakeNode(t *testing.T, script string) {
	dir := t.TempDir()
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	if err := os.WriteFile(filepath.Join(dir, "node"), []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestBrokenEngine(t *testing.T) {
	for _, test := range []struct{ script, want string }{
		{"echo out of memory >&2; exit 3", "ended with no result (exit status 3); its output:\nout of memory"},
		{"read order; echo '{}'; echo hello", "ended with no result (exit status 0); its output:\n{}\nhello"},
		{"yes | head -n 100000; echo last words; exit 1", "y\nlast words"},
		{`read order; echo 2027-01-02 log; echo 'sample: {"Value":"0"}'`, "wrong value: got 0, want "},
	} {
		fakeNode(t, test.script)
		r := &runner{Case: mustLookUp(t, scenarios.Real, onNode)}
		_, err := r.sample(t.Context(), 0)
		r.close()
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %.500v, want %q", test.script, err, test.want)
		}
	}
}

// A version manager's node may start the real one as a child.
func TestMemoryIsThatOfTheEngineBehindAWrapper(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has the figure")
	}
	// This process, which is far larger than a shell, stands for the real one.
	fakeNode(t, `while read order; do echo "sample: {\"Value\":\"10000\",\"Pid\":$PPID}"; done`)
	r := &runner{Case: mustLookUp(t, scenarios.Real, "FanOut/engine=node/style=tasks/n=10000")}
	defer r.close()
	s, err := r.sample(t.Context(), r.Style.N)
	if err != nil || s.PeakRSS < 5<<20 {
		t.Errorf("got a peak of %d bytes, and the error %v", s.PeakRSS, err)
	}
}

func TestOnlyAWrongValueIsWrong(t *testing.T) {
	for script, want := range map[string]bool{
		`read order; echo 'sample: {"Value":"0"}'`: true,
		"echo '# wrong: input'; exit 1":            false,
	} {
		fakeNode(t, script)
		_, err := Measure(t.Context(), scenarios.Real, mustLookUp(t, scenarios.Real, onNode), 1)
		if err == nil || errors.As(err, new(WrongError)) != want {
			t.Errorf("%s: got %T: %v", script, err, err)
		}
	}
}

func TestEngineLeavesNothingBehind(t *testing.T) {
	for name, ending := range map[string]string{"crash": "exit 1", "interrupt": "wait"} {
		t.Run(name, func(t *testing.T) {
			fifo, tmp := filepath.Join(t.TempDir(), "fifo"), t.TempDir()
			if err := syscall.Mkfifo(fifo, 0o600); err != nil {
				t.Fatal(err)
			}
			t.Setenv("FIFO", fifo)
			fakeNode(t, `exec 3>"$FIFO"; sleep 3600 & `+ending)
			t.Setenv("TMPDIR", tmp)
			c := mustLookUp(t, scenarios.Real, onNode)

			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan error, 1)
			go func() {
				_, err := Measure(ctx, scenarios.Real, c, 1)
				done <- err
			}()
			held, err := os.Open(fifo) // waits for the engine to open it
			if err != nil {
				t.Fatal(err)
			}
			defer held.Close()
			if name == "interrupt" {
				cancel()
			}
			if <-done == nil {
				t.Error("no error")
			}
			// Only the death of both the engine and its child ends this read.
			if _, err := io.ReadAll(held); err != nil {
				t.Error(err)
			}
			if left, _ := os.ReadDir(tmp); len(left) > 0 {
				t.Errorf("left %v", left)
			}
		})
	}
}

func TestEngineVersion(t *testing.T) {
	for script, want := range map[string]string{
		"echo Now using 3.1; echo v24.1.0; echo warning >&2": "node: v24.1.0\n",
		"echo v18.2.0":                "# skipped: node is too old: v18.2.0",
		"echo hello":                  "node --version printed no version:\nhello",
		"echo no library >&2; exit 4": "node --version: exit status 4\nno library",
	} {
		fakeNode(t, script)
		var got string
		if setup, err := NewSetup(t.Context(), scenarios.Real, []scenarios.Engine{scenarios.Node}); err != nil {
			got = err.Error()
		} else {
			got = setup.Header()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
