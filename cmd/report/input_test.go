package main

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/benchfile"
)

func TestInterruptStopsReadingStandardInput(t *testing.T) {
	stdin, typist := io.Pipe()
	defer typist.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(typist, "goos: linux\n") // returns once the read has begun
		interrupt()
	}()
	_, err := input{path: "-"}.read(ctx, &cli.Command{Reader: stdin}, benchfile.Reader{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
