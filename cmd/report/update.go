package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/render"
)

// updateBlock puts blocks into the marked block of a Markdown file or, with
// -check, says whether they are there.
func updateBlock(cmd *cli.Command, file string, blocks []render.Block) error {
	have, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("-update: %w", err)
	}
	want, err := render.Splice(string(have), blocks...)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", file, err)
	case want == string(have):
		return nil
	case cmd.Bool("check"):
		printMessages(cmd, file+" is stale; run the same command without -check")
		return exitFailed
	}
	return replaceFile(file, want)
}

// replaceFile writes a file whole or not at all. It keeps the file's
// permissions, and writes through a symbolic link, dangling or not.
func replaceFile(file, contents string) error {
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(file, []byte(contents), 0o666) // a device or a pipe must not be replaced
	}
	target, _, err := createTarget(file)
	if err != nil {
		return err
	}
	return atomic.WriteFile(target, strings.NewReader(contents))
}
