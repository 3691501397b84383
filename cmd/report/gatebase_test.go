package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestGateBase(t *testing.T) { runBaseScripts(t, "testdata/base", nil) }

// runBaseScripts runs scripts that need git and the go command. Each finds
// testdata/base/fixture.go as $FIXTURE, and may leave nothing in $TMPDIR.
func runBaseScripts(t *testing.T, dir string, cmds map[string]func(*testscript.TestScript, bool, []string)) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	fixture, err := filepath.Abs("testdata/base/fixture.go")
	if err != nil {
		t.Fatal(err)
	}
	if cmds == nil {
		cmds = map[string]func(*testscript.TestScript, bool, []string){}
	}
	cmds["exits"] = exits
	cmds["commit"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
		ts.Check(ts.Exec("git", "add", "-A"))
		ts.Check(ts.Exec("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "change"))
	}
	testscript.Run(t, testscript.Params{Dir: dir, Cmds: cmds, Setup: func(env *testscript.Env) error {
		env.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
		env.Setenv("GOPROXY", "off")
		env.Setenv("GORACE", "atexit_sleep_ms=0")
		env.Setenv("FIXTURE", fixture)
		temp := filepath.Join(env.WorkDir, ".tmp")
		env.Defer(func() {
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("%s is left in %s", left[0].Name(), temp)
			}
		})
		return nil
	}})
}
