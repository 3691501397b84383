// Package testbin builds test binaries and runs their benchmarks. It is also the
// way to start and stop any other [Child], and leaves no process behind.
package testbin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Binary is a compiled Go test and the way to start it.
// It is safe for concurrent use.
type Binary struct {
	Path  string
	Dir   string   // working directory; empty for the current one
	Env   []string // KEY=value, added to the environment
	Unset []string // keys, taken out of the environment
	Args  []string // flags for every run, such as -test.benchmem
	// Operands follow all flags, because package flag stops at the first of them.
	Operands []string
}

// A Request asks a Binary for samples of one benchmark.
type Request struct {
	// Name is the full name, less the -N suffix: "BenchmarkSum/n=10".
	// It is not a pattern, and selects no sub-benchmark.
	Name      string
	Benchtime string        // as for -benchtime: "10ms" or "100x"; empty for the default
	Count     int           // samples to take; 0 for one
	Timeout   time.Duration // for the whole process; 0 for none
}

// A RunError reports a process that failed or hung.
type RunError struct {
	Name   string // what it was asked to run
	Err    error
	Output []byte // all that it printed
}

func (e *RunError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %v\n%s", e.Name, e.Err, bytes.TrimSpace(e.Output)))
}

func (e *RunError) Unwrap() error { return e.Err }

// Hung reports whether the process was given up at its timeout.
func (e *RunError) Hung() bool { return errors.As(e.Err, new(hangError)) }

// Run runs the benchmark in a fresh process and returns what the process wrote
// to standard output and standard error. A failure or a hang is a [*RunError].
// If ctx ends first, the error is its cause. Either way, neither the process
// nor any that it started is left running.
func (b Binary) Run(ctx context.Context, r Request) ([]byte, error) {
	return b.run(ctx, r, nil, "-test.bench="+ExactPattern(r.Name), "-test.skip="+PatternBelow(r.Name))
}

// run is Run with the flags that select benchmarks left to the caller.
// The timeout starts anew whenever the process prints mark, if there is one.
func (b Binary) run(ctx context.Context, r Request, mark []byte, selection ...string) ([]byte, error) {
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	var watch func([]byte)
	if r.Timeout > 0 {
		timer := time.AfterFunc(r.Timeout, cancel)
		defer timer.Stop()
		if mark != nil {
			watch = func(printed []byte) {
				if bytes.Contains(printed, mark) {
					timer.Reset(r.Timeout)
				}
			}
		}
	}
	cmd := exec.CommandContext(limited, b.Path, b.Args...)
	count := strconv.Itoa(max(r.Count, 1))
	cmd.Args = append(cmd.Args, "-test.run=^$", "-test.count="+count)
	if r.Benchtime != "" {
		cmd.Args = append(cmd.Args, "-test.benchtime="+r.Benchtime)
	}
	cmd.Args = slices.Concat(cmd.Args, selection, b.Operands)
	cmd.Dir = b.Dir
	// Unless told otherwise, package waittest adds to the count of a benchmark that varies.
	cmd.Env = append(Environ(cmd, b.Unset, b.Env), "WAITTEST_SAMPLES="+count)

	out, err := capture(cmd, watch)
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case limited.Err() != nil:
		err = hangError(r.Timeout)
	}
	return nil, &RunError{Name: r.Name, Err: err, Output: out}
}

// A hangError is the time after which a process was given up.
type hangError time.Duration

func (e hangError) Error() string {
	return fmt.Sprintf("still running after %v", time.Duration(e))
}
