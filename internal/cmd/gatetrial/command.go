package main

import (
	"context"
	"fmt"
	"os/exec"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/revision/checkout"
	"github.com/waitbench/waitbench/internal/testbin"
)

func command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.Env = testbin.Environ(cmd, checkout.GitVariables, nil)
	return cmd
}

func run(ctx context.Context, dir, name string, args ...string) ([]byte, error) {
	return testbin.Output(command(ctx, dir, name, args...))
}

// results runs a command and returns the results that it prints.
func results(ctx context.Context, dir, name string, args ...string) ([]*benchfmt.Result, error) {
	out, err := run(ctx, dir, name, args...)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out) // a benchmark fails on standard output
	}
	found, _ := benchfile.Parse(out)
	return found, nil
}
