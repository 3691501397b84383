//go:build unix

package testbin

import (
	"cmp"
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a process group of its own, which kill ends.
//
// If this process is killed it can end nothing, so a shell leads the group and
// waits on a pipe from here. When the pipe closes, the shell ends the group.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	guard := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	group := 0 // an image that has no shell goes without the guard
	if guard.Start() == nil {
		group = guard.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	err = cmd.Start()
	if err == nil {
		group = cmp.Or(group, cmd.Process.Pid)
	}
	kill = func() {
		if group != 0 {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
		_ = guard.Wait()
	}
	if err != nil {
		kill()
		return nil, err
	}
	return kill, nil
}
