package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// An input is a file argument: PATH, LABEL=PATH, or - for standard input.
type input struct{ label, path string }

// parseInputs labels arguments as benchstat does, so that a path that is given
// twice still makes two columns.
func parseInputs(args []string) ([]input, error) {
	inputs := make([]input, len(args))
	unlabelled := map[string][]int{} // the places of each such argument
	stdins := 0
	for i, arg := range args {
		label, path, labelled := strings.Cut(arg, "=")
		if !labelled || isPathWithSign(arg, path) {
			label, path = arg, arg
			unlabelled[arg] = append(unlabelled[arg], i)
		}
		inputs[i] = input{label, path}
		if path == "-" {
			stdins++
		}
	}
	if stdins > 1 {
		return nil, errors.New("standard input can be read only once; save one of the runs in a file")
	}
	for arg, places := range unlabelled {
		if len(places) == 1 {
			continue
		}
		for n, i := range places {
			inputs[i].label = fmt.Sprintf("%s#%d", arg, n)
		}
	}
	return inputs, nil
}

// isPathWithSign tells a path such as results/size=4.txt from a label and a path.
func isPathWithSign(arg, afterSign string) bool {
	_, wholeErr := os.Stat(arg)
	_, partErr := os.Stat(afterSign)
	return wholeErr == nil && partErr != nil
}

// read reads the input through r.
func (in input) read(ctx context.Context, cmd *cli.Command, r benchfile.Reader) (*benchfile.Run, error) {
	return interruptible(ctx, func() (*benchfile.Run, error) {
		if in.path == "-" {
			return r.Read(cmd.Root().Reader, "standard input")
		}
		return r.ReadFile(in.path)
	})
}

// interruptible returns what read does. If ctx ends first it returns at once, and
// the command must exit: a read of a terminal or a pipe cannot be called off.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		var zero T
		return zero, context.Cause(ctx)
	}
}
