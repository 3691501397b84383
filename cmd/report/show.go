package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/internal/suite"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "print the tables of a saved run of the scenarios",
		ArgsUsage: "FILE",
		Description: `FILE is from report run -o, or is the output of go test ./bench. A FILE of - is standard input.
Markdown and HTML also show the code of each style, if report run measured the code that this program has.

Examples:
  report show results/real.txt
  report show -format html results/real.txt > run.html
  go test ./bench -bench TwoWaits -count 6 | report show -`,
		Flags: []cli.Flag{formatFlag()},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if cmd.NArg() != 1 {
				return errors.New("show needs one file, as in: report show run.txt")
			}
			run, err := readRun(ctx, cmd, cmd.Args().First())
			if err != nil {
				return err
			}
			format := render.Format(cmd.String("format"))
			if err := render.Write(cmd.Root().Writer, format, run.Blocks(format)...); err != nil {
				return err
			}
			return runStatus(run)
		},
	}
}

// readRun reads a saved run of the scenarios.
func readRun(ctx context.Context, cmd *cli.Command, path string) (*suite.Run, error) {
	run, reader := suite.NewRun()
	file, err := input{path: path}.read(ctx, cmd, reader)
	if err != nil {
		return nil, err
	}
	run.Finish(file)
	switch {
	case len(run.Findings)+len(run.Wrong) == 0:
		return nil, fmt.Errorf("%s has no results of the scenarios; for other benchmarks use report compare", file.File)
	case run.Foreign > 0:
		printMessages(cmd, fmt.Sprintf("%s: left out %d results of other benchmarks; report compare shows them",
			file.File, run.Foreign))
	}
	return run, nil
}
