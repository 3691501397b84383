package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/find"
	"github.com/waitbench/waitbench/internal/find/load"
	"github.com/waitbench/waitbench/internal/findreport"
	"github.com/waitbench/waitbench/internal/recording"
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/internal/timeline"
)

func findCommand() *cli.Command {
	limit := limitFlag()
	limit.Value, limit.DefaultText = find.DefaultLimit, ""
	return &cli.Command{
		Name:      "find",
		Usage:     "find the requests in Go source that wait for each other without need",
		ArgsUsage: "[PACKAGE...]",
		Description: `A PACKAGE is a pattern as for go build. The default is ./...
The exit status is 0 for no findings, 1 for some, and 2 if the packages do not load.
A comment //waitcheck:ok REASON on or above a line silences its finding.

Examples:
  report find ./...
  report find -all ./internal/store
  go test -trace trace.out ./server && report find -trace trace.out ./...`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "also show loops that may write, a few quick queries, and doubtful cases"},
			&cli.StringFlag{Name: "trace", Usage: "rank by the times in `FILE`, a Go execution trace"},
			limit,
			formatFlag("json"),
		},
		Action: runFind,
	}
}

func runFind(ctx context.Context, cmd *cli.Command) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	options := findreport.Options{Dir: dir, All: cmd.Bool("all"), Limit: cmd.Int("limit")}
	if cmd.IsSet("trace") {
		if options.Trace, err = readExecutionTrace(ctx, cmd, cmd.String("trace")); err != nil {
			return err
		}
	}
	patterns := cmd.Args().Slice()
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	findings, err := load.Findings(ctx, dir, patterns...)
	if err != nil {
		return err
	}

	r := findreport.New(findings, options)
	out := cmd.Root().Writer
	switch format := render.Format(cmd.String("format")); format {
	case "json":
		err = r.WriteJSON(out)
	case render.Text:
		err = r.WriteText(out)
	default:
		err = render.Write(out, format, r.Blocks()...)
	}
	if err == nil && len(r.Entries) > 0 {
		return exitFailed
	}
	return err
}

// readExecutionTrace reads a recording, and refuses one that cannot be joined to the source.
func readExecutionTrace(ctx context.Context, cmd *cli.Command, path string) (*recording.Recording, error) {
	rec, err := readRecording(ctx, cmd, []string{path})
	if err != nil {
		return nil, err
	}
	printMessages(cmd, rec.Notes...)
	hasLines := func(r recording.Request) bool {
		return slices.ContainsFunc(r.Waits, func(w timeline.Wait) bool { return w.Paths != "" })
	}
	if !slices.ContainsFunc(rec.Requests, hasLines) {
		return nil, fmt.Errorf("%s has no waits with lines of source: -trace needs a Go execution trace, "+
			"as from go test -trace FILE; report trace reads spans", path)
	}
	return &rec, nil
}
