package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/compare"
	"github.com/waitbench/waitbench/internal/render"
)

func compareCommand() *cli.Command {
	fraction := func(v float64) error {
		if v >= 0 && v <= 1 {
			return nil
		}
		return errors.New("it must be between 0 and 1")
	}
	return &cli.Command{
		Name:      "compare",
		Usage:     "compare saved runs of go test -bench, with benchstat's statistics",
		ArgsUsage: "[LABEL=]FILE...",
		Description: `Each file is a column, and is compared with the first. A FILE of - is standard input.
For projections and filters, run: go doc golang.org/x/perf/benchproc/syntax

Examples:
  report compare old.txt new.txt
  report compare -format markdown before=old.txt after=new.txt
  report compare -col /impl -update README.md bench.txt`,
		Flags: []cli.Flag{
			formatFlag("csv", "json"),
			&cli.StringFlag{Name: "table", Value: ".config", Usage: "split results into tables by `PROJECTION`"},
			&cli.StringFlag{Name: "row", Value: ".fullname", Usage: "split results into rows by `PROJECTION`"},
			&cli.StringFlag{Name: "col", Value: ".file", Usage: "split results into columns by `PROJECTION`"},
			&cli.StringFlag{Name: "ignore", Usage: "ignore differences in `KEYS`"},
			&cli.StringFlag{Name: "filter", Value: "*", Usage: "use only the results that match `QUERY`"},
			&cli.FloatFlag{
				Name: "alpha", Value: compare.Default.Alpha, Validator: fraction,
				Usage: "call a change significant if p is at most `ALPHA`",
			},
			&cli.FloatFlag{
				Name: "confidence", Value: compare.Default.Confidence, Validator: fraction,
				Usage: "give intervals at this confidence `LEVEL`",
			},
			&cli.StringFlag{
				Name: "update", TakesFile: true,
				Usage: "write the tables into the marked block of a Markdown `FILE`",
			},
			&cli.BoolFlag{Name: "check", Usage: "with -update, change nothing, and exit 1 if the block is stale"},
		},
		Action: runCompare,
	}
}

func runCompare(ctx context.Context, cmd *cli.Command) error {
	updating := cmd.IsSet("update")
	switch {
	case cmd.NArg() == 0:
		return errors.New("compare needs files, as in: report compare old.txt new.txt")
	case cmd.Bool("check") && !updating:
		return errors.New("-check needs -update, which names the file to check")
	case updating && cmd.IsSet("format") && cmd.String("format") != string(render.Markdown):
		return errors.New("-update writes Markdown; leave out -format")
	}
	c, runs, err := readComparison(ctx, cmd)
	if err != nil {
		return err
	}
	printMessages(cmd, c.Warnings...)
	if updating {
		if err := checkWhole(runs); err != nil {
			return fmt.Errorf("%s is left as it was: %w", cmd.String("update"), err)
		}
		return updateBlock(cmd, cmd.String("update"), c.Blocks())
	}
	err = printData(cmd, c, func(format render.Format) []render.Block {
		if format == render.HTML {
			return c.Page()
		}
		return c.Blocks()
	})
	if err != nil || cmd.IsSet("col") || cmd.IsSet("row") || cmd.IsSet("table") {
		return err // whoever chose a layout needs no hint
	}
	if hint := c.Hint(); hint != "" {
		printMessages(cmd, "hint: "+hint)
	}
	return nil
}

// checkWhole returns an error unless the runs are fit to publish.
func checkWhole(runs []*benchfile.Run) error {
	for _, run := range runs {
		switch {
		case len(run.Faults()) > 0:
			return fmt.Errorf("%s is not a whole run, as said above", run.File)
		case run.Ending == benchfile.Stopped:
			return fmt.Errorf("%s:%d: the run stops without PASS, so it may have been killed; "+
				"run it again, and save all of its output", run.File, run.EndLine)
		}
	}
	return nil
}

func readComparison(ctx context.Context, cmd *cli.Command) (*compare.Comparison, []*benchfile.Run, error) {
	inputs, err := parseInputs(cmd.Args().Slice())
	if err != nil {
		return nil, nil, err
	}
	b, err := compare.NewBuilder(compare.Layout{
		Table:  cmd.String("table"),
		Row:    cmd.String("row"),
		Col:    cmd.String("col"),
		Ignore: cmd.String("ignore"),
		Filter: cmd.String("filter"),
	})
	if err != nil {
		return nil, nil, err
	}
	var runs []*benchfile.Run
	var faults []string
	for _, in := range inputs {
		run, err := in.read(ctx, cmd, b.Reader(in.label))
		if err != nil {
			return nil, nil, err
		}
		if run.Results == 0 {
			printMessages(cmd, run.Faults()...)
			return nil, nil, exitTrouble
		}
		runs = append(runs, run)
		faults = slices.Concat(faults, run.Faults(), run.Mixed(b.Shows))
	}
	units, conflicts := benchfile.MergeUnits(runs...)
	c := b.Compare(compare.Method{Alpha: cmd.Float("alpha"), Confidence: cmd.Float("confidence")}, units)
	c.Warnings = slices.Concat(faults, conflicts, c.Warnings)
	if len(c.Tables) == 0 {
		printMessages(cmd, c.Warnings...)
		return nil, nil, fmt.Errorf("no usable result matches -filter %s and the keys of -table, -row and -col",
			cmd.String("filter"))
	}
	return c, runs, nil
}
