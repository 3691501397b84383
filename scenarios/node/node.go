// Package node holds the scenarios' JavaScript twins, and starts them on Node
// or Bun.
//
// Each file exports an object for each scenario, with a method for each style.
// A method is given the parameters that the Go declaration lists, n and
// location. A method named warmUp is called once, untimed, before the first run.
package node

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Files holds the JavaScript.
//
//go:embed *.mjs
var Files embed.FS

const oldestNode = 20

// Version returns the version of the engine on PATH, "node" or "bun", or says
// why it cannot be used. The error is exec.ErrNotFound if it is absent.
func Version(ctx context.Context, engine string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 10*time.Second, errors.New("no answer in 10s"))
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, engine, "--version")
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s --version: %w\n%s%s", engine, cmp.Or(context.Cause(ctx), err), out, &stderr)
	}
	// A wrapper may print lines of its own first.
	version := strings.TrimSpace(string(out))
	version = version[strings.LastIndexByte(version, '\n')+1:]
	var major int
	if _, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "%d.", &major); err != nil {
		return "", fmt.Errorf("%s --version printed no version:\n%s", engine, out)
	}
	if engine == "node" && major < oldestNode {
		return "", fmt.Errorf("%w: %s, and the scenarios need %d or later", ErrTooOld, version, oldestNode)
	}
	return version, nil
}

// ErrTooOld is the error of [Version] for a Node that cannot run the scenarios.
var ErrTooOld = errors.New("node is too old")

// Command writes the JavaScript into dir, and returns the command that serves
// it on the engine.
func Command(engine, dir string) (*exec.Cmd, error) {
	cmd := exec.Command(engine, filepath.Join(dir, "serve.mjs"))
	cmd.Env = append(os.Environ(), "NO_PROXY=*", "no_proxy=*") // the only server is on loopback
	return cmd, os.CopyFS(dir, Files)
}
