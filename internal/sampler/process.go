package sampler

import (
	"os"
	"os/exec"
)

// combinedOutput is like cmd.CombinedOutput, except that when the process ends,
// or its context does, so does every process that it started.
func combinedOutput(cmd *exec.Cmd) ([]byte, error) {
	// A pipe would wake this process in the middle of a measurement, and a
	// stray child could hold it open.
	f, err := os.CreateTemp("", "report-output-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	cmd.Stdout, cmd.Stderr = f, f

	killGroup, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	waitErr := cmd.Wait()
	killGroup()
	out, err := os.ReadFile(f.Name())
	if err != nil {
		return nil, err
	}
	return out, waitErr
}
