package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/recording"
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/internal/tracereport"
)

func traceCommand() *cli.Command {
	return &cli.Command{
		Name:      "trace",
		Usage:     "find the waits in a row in a recording of a real run, and what they cost",
		ArgsUsage: "FILE...",
		Description: `A FILE is a Go execution trace, or spans as OTLP, Jaeger or Zipkin JSON or from Go's stdouttrace.
It may be gzipped. A FILE of - is standard input.

Examples:
  go test -trace trace.out && report trace trace.out
  report trace -limit 4 spans.json
  report trace -format bench before.json > old.txt`,
		Flags: []cli.Flag{
			limitFlag(),
			formatFlag("json", "bench"),
			&cli.StringFlag{Name: "kind", Usage: "use only the kinds of request whose name has `TEXT` in it"},
			&cli.BoolFlag{Name: "v", Usage: "show every kind of request, every series and all its callers"},
		},
		Action: runTrace,
	}
}

func limitFlag() *cli.IntFlag {
	return &cli.IntFlag{
		Name:        "limit",
		Usage:       "work out savings for `N` calls at a time",
		DefaultText: "all at once",
		Validator: func(n int) error {
			if n < 0 {
				return errors.New("it must be 1 or more, or 0 for all at once")
			}
			return nil
		},
	}
}

func runTrace(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() == 0 {
		return errors.New("trace needs a recording, as in: go test -trace trace.out && report trace trace.out")
	}
	rec, err := readRecording(ctx, cmd, cmd.Args().Slice())
	if err != nil {
		return err
	}
	if text := cmd.String("kind"); text != "" {
		rec.Requests = slices.DeleteFunc(rec.Requests, func(r recording.Request) bool {
			return !strings.Contains(r.Kind, text)
		})
		if len(rec.Requests) == 0 {
			return fmt.Errorf("no kind of request has %q in its name; leave out -kind to see the names", text)
		}
	}

	r := tracereport.New(rec, cmd.Int("limit"))
	out := cmd.Root().Writer
	switch format := cmd.String("format"); format {
	case "json":
		printMessages(cmd, r.Notes...)
		return r.WriteJSON(out)
	case "bench":
		printMessages(cmd, r.Notes...)
		return r.WriteBench(out)
	default:
		whole := cmd.Bool("v") || render.Format(format) == render.HTML // a page can be scrolled and searched
		return render.Write(out, render.Format(format), r.Blocks(whole)...)
	}
}

// readRecording reads files as one recording.
func readRecording(ctx context.Context, cmd *cli.Command, paths []string) (recording.Recording, error) {
	if i := slices.Index(paths, "-"); i >= 0 && slices.Contains(paths[i+1:], "-") {
		return recording.Recording{}, errors.New("standard input can be read only once; give - once")
	}
	var r recording.Reader
	read := func(path string) error {
		if path == "-" {
			return r.Read("standard input", cmd.Root().Reader)
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		return r.Read(path, f)
	}
	return interruptible(ctx, func() (recording.Recording, error) {
		for _, path := range paths {
			if err := read(path); err != nil {
				return recording.Recording{}, err
			}
		}
		return r.Recording(), nil
	})
}
