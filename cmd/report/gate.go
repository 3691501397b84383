package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"
	"golang.org/x/sync/errgroup"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/render"
)

func gateCommand() *cli.Command {
	return &cli.Command{
		Name:      "gate",
		Usage:     "fail if benchmarks got worse",
		ArgsUsage: "OLD NEW | -base REF [PACKAGE...] [-- TEST FLAG...]",
		Description: `Judges two saved runs of go test -bench or, with -base, measures the working tree against
a git revision. The exit status is 0 if all is well, 1 for a regression or
a broken budget, and 2 if anything could not be judged.

A PATTERN is a benchmark's name as the report prints it, or a regular expression for one.
To accept a slow-down in CI, put the line "Accept-slowdown: PATTERN" in a commit message.

Examples:
  report gate -base origin/main ./...
  report gate old.txt new.txt
  report gate -threshold 10% -accept Encode -format markdown old.txt new.txt`,
		Flags: append([]cli.Flag{
			formatFlag("csv", "json"),
			&cli.BoolFlag{Name: "v", Usage: "list every row, not only those that need attention"},
			&cli.StringFlag{
				Name: "comment", TakesFile: true,
				Usage: "also write Markdown that fits a GitHub comment to `FILE`",
			},
			&cli.StringFlag{
				Name: "threshold", DefaultText: "5%, and none for exact units",
				Usage: "let a change for the worse through up to `PERCENT`",
			},
			&cli.StringFlag{
				Name: "policy", TakesFile: true,
				Usage: "read thresholds, directions and budgets from a TOML `FILE`",
			},
			&cli.StringFlag{Name: "accept", Usage: "let the benchmarks that match `PATTERN` get worse"},
			&cli.StringFlag{
				Name: "description", TakesFile: true, DefaultText: "the text of $" + descriptionVariable,
				Usage: "read Accept-slowdown lines from a pull request's description in `FILE`",
			},
			&cli.BoolFlag{
				Name: "accept-commits", Value: true, DefaultText: "true",
				Usage: "with -base, read Accept-slowdown lines from the messages of the commits since the base",
			},
			&cli.StringFlag{Name: "removed", Usage: "let the benchmarks that match `PATTERN` be missing from NEW"},
			&cli.BoolFlag{Name: "strict", Usage: "exit 2 if a change is unclear"},
			&cli.BoolFlag{Name: "any-machine", Usage: "compare times even if they come from different machines"},
		}, baseFlags()...),
		Action: runGate,
	}
}

func runGate(ctx context.Context, cmd *cli.Command) error {
	g, err := newGate(cmd)
	if err != nil {
		return err
	}
	notes, err := readAcceptLines(ctx, cmd, g.Accept)
	if err != nil {
		return err
	}
	if cmd.IsSet("comment") {
		if err := checkWritable(cmd.String("comment")); err != nil {
			return fmt.Errorf("-comment: %w", err)
		}
	}
	judge := judgeFiles
	if usesBase(cmd) {
		judge = judgeBase
	}
	r, err := judge(ctx, cmd, g)
	if err != nil {
		return err
	}
	for _, note := range notes {
		r.Note(note)
	}
	r.NoteUnmatched(g.Accept)
	r.NoteUnmatched(g.Removed)
	r.Accept = g.Accept
	r.Rerun = rerunCommand(cmd, r.Failures())

	// The summaries go first: a closed pipe must not cost them.
	summaryErr := errors.Join(addToJobSummary(cmd, r), writeComment(cmd, r))
	err = printData(cmd, r, func(format render.Format) []render.Block {
		return r.Blocks(cmd.Bool("v") || format == render.HTML) // a page folds away what is fine
	})
	if err := errors.Join(summaryErr, err); err != nil {
		return err
	}
	switch r.Verdict() {
	case gate.Fail:
		return exitFailed
	case gate.Inconclusive:
		return exitTrouble
	}
	return nil
}

func newGate(cmd *cli.Command) (*gate.Gate, error) {
	g := &gate.Gate{Strict: cmd.Bool("strict"), AnyMachine: cmd.Bool("any-machine")}
	if cmd.IsSet("threshold") {
		g.Threshold = new(gate.Percent)
		if err := g.Threshold.UnmarshalText([]byte(cmd.String("threshold"))); err != nil {
			return nil, err
		}
	}
	if cmd.IsSet("policy") {
		policy, err := gate.ReadPolicy(cmd.String("policy"))
		if err != nil {
			return nil, err
		}
		g.Policy = policy
	}
	g.Accept, g.Removed = new(gate.Pattern), new(gate.Pattern)
	if err := g.Accept.Add(cmd.String("accept"), "-accept"); err != nil {
		return nil, err
	}
	return g, g.Removed.Add(cmd.String("removed"), "-removed")
}

func judgeFiles(ctx context.Context, cmd *cli.Command, g *gate.Gate) (*gate.Report, error) {
	if cmd.NArg() != 2 {
		return nil, errors.New("gate needs two files, as in: report gate old.txt new.txt")
	}
	inputs, err := parseInputs(cmd.Args().Slice())
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	read := func(in input) *gate.Saved {
		s := new(gate.Saved)
		s.Label = in.label
		group.Go(func() (err error) {
			s.Run, err = in.read(ctx, cmd, benchfile.Reader{Result: s.Add})
			return err
		})
		return s
	}
	before, after := read(inputs[0]), read(inputs[1])
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return g.JudgeSaved(before, after), nil
}
