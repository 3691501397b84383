package flow

import (
	"slices"
	"strings"
)

// An Effect is what a call changes on its own machine, where no variable shows it.
type Effect uint8

// The effects. The greater reach further.
const (
	NoEffect  Effect = iota
	OnOutput         // it prints
	OnFiles          // which a subprocess may read
	OnProcess        // on its folder, environment or standard streams, or by a child that it leaves running
)

var (
	onFiles   = strings.Fields("Create WriteFile Remove RemoveAll Rename Mkdir MkdirAll Symlink Link")
	onProcess = strings.Fields("StartProcess ForkExec Chdir Setenv Unsetenv Clearenv Dup2 Dup3")
)

// effect returns the effect of c, or of what it calls.
func (c *call) effect() Effect {
	switch c.pkg() {
	case "fmt":
		if strings.HasPrefix(c.name, "Print") {
			return OnOutput
		}
	case "os", "io/ioutil", "syscall", "golang.org/x/sys/unix":
		if slices.Contains(onProcess, c.name) {
			return OnProcess
		}
		if slices.Contains(onFiles, c.name) {
			return OnFiles
		}
	}
	return c.callee.Effect
}

// effectOutside returns how the effect of a step looks to a caller of f.
func (f *Func) effectOutside(s *Step) Effect {
	inBranch := s.Block != s.Block.Region()
	if s.Block.AfterError(f.Body) || s.Effect == OnOutput && inBranch { // which is mostly for debugging
		return NoEffect
	}
	return s.Effect
}
