package testbin

import "os/exec"

// A Child is a running process. When it ends, or this process does, so does every
// process that it started. It runs in the background, where to read the terminal
// would stop it. It is safe for concurrent use.
type Child struct {
	cmd  *exec.Cmd
	done chan struct{} // closed when all of them are gone, and err is set
	err  error
}

// Start starts cmd, whose output should go to files or to pipes of [os.Pipe]: for
// any other writer, package exec waits until the child's children have ended too.
func Start(cmd *exec.Cmd) (*Child, error) {
	killGroup, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	c := &Child{cmd: cmd, done: make(chan struct{})}
	go func() {
		c.err = cmd.Wait()
		killGroup()
		close(c.done)
	}()
	return c, nil
}

// Pid returns the child's process id.
func (c *Child) Pid() int { return c.cmd.Process.Pid }

// Wait waits for the child to end, and returns the error of [exec.Cmd.Wait].
func (c *Child) Wait() error {
	<-c.done
	return c.err
}

// Stop kills the child, unless it has ended, and waits for it.
func (c *Child) Stop() {
	_ = c.cmd.Process.Kill()
	<-c.done
}
