package testbin

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Output is like cmd.Output, for a [Child]. If the command fails, its output comes
// with a [*RunError] that holds its standard error.
func Output(cmd *exec.Cmd) ([]byte, error) {
	stderr, remove, err := outputFile()
	if err != nil {
		return nil, err
	}
	defer remove()
	cmd.Stderr = stderr
	out, err := capture(cmd, nil)
	if _, ok := errors.AsType[*exec.ExitError](err); ok {
		messages, _ := readEnds(stderr) // the failure matters more
		name := strings.Join(cmd.Args[:min(2, len(cmd.Args))], " ")
		return out, &RunError{Name: name, Err: err, Output: messages}
	}
	return out, err
}

// capture runs cmd as a [Child] and returns its output, with its standard error
// unless that has a place of its own. If watch is not nil, it is called now and
// then with the latest output.
func capture(cmd *exec.Cmd, watch func([]byte)) ([]byte, error) {
	f, remove, err := outputFile()
	if err != nil {
		return nil, err
	}
	defer remove()
	cmd.Stdout = f
	if cmd.Stderr == nil {
		cmd.Stderr = f
	}
	child, err := Start(cmd)
	if err != nil {
		return nil, err
	}
	if watch != nil {
		stop := follow(f, watch)
		defer stop()
	}
	waitErr := child.Wait()
	if waitErr == nil {
		return io.ReadAll(fromStart(f))
	}
	out, err := readEnds(f)
	if err != nil {
		return nil, err
	}
	return out, waitErr
}

// outputFile returns a file for a child to print to. A pipe would wake this
// process in the middle of a measurement, and a stray child could hold it open.
func outputFile() (f *os.File, remove func(), err error) {
	f, err = os.CreateTemp("", "report-output-")
	if err != nil {
		return nil, nil, fmt.Errorf("%w; set TMPDIR to a directory that can be written", err)
	}
	// Where an open file can be removed, not even a kill leaves this one behind.
	removed := os.Remove(f.Name()) == nil
	return f, func() {
		f.Close()
		if !removed {
			os.Remove(f.Name())
		}
	}, nil
}

// fromStart reads f without moving the offset at which the process writes.
func fromStart(f *os.File) io.Reader { return io.NewSectionReader(f, 0, math.MaxInt64) }

// readEnds returns the start and the end of a file. A process that hangs while
// it prints leaves gigabytes between them.
func readEnds(f *os.File) ([]byte, error) {
	const each = 8 << 20
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	start := io.NewSectionReader(f, 0, each)
	end := io.NewSectionReader(f, max(each, info.Size()-each), each)
	return io.ReadAll(io.MultiReader(start, end))
}

// Environ returns the environment for cmd, less the keys in unset, and with the
// settings in set.
func Environ(cmd *exec.Cmd, unset, set []string) []string {
	kept := slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		key, _, _ := strings.Cut(setting, "=")
		return slices.Contains(unset, key)
	})
	return append(kept, set...)
}

// follow passes what is added to a file to watch, until stop is called.
func follow(f *os.File, watch func([]byte)) (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		unread := fromStart(f)
		tick := time.Tick(100 * time.Millisecond)
		for {
			select {
			case <-quit:
				return
			case <-tick:
				added, _ := io.ReadAll(unread)
				watch(added)
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}
