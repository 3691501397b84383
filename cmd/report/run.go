package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/internal/suite"
	"github.com/waitbench/waitbench/scenarios"
)

const (
	realSamples = 6 // the fewest that give a 95% interval
	maxSamples  = 1000
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:  "run",
		Usage: "measure the scenarios on this machine, and check their claims",
		Description: `Examples:
  report run -list
  report run -suite waiting -clock virtual
  report run -bench Retry -engine loop,bun -o retry.txt`,
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "suite", Usage: "run the `SUITE` chapter, waiting, cost or all",
				DefaultText: "chapter; all with -bench or -list",
			},
			&cli.StringFlag{Name: "bench", Usage: "run only the benchmarks that match `REGEXP`"},
			&cli.StringFlag{
				Name: "engine", Usage: "run on this `LIST` of loop, go, node and bun",
				DefaultText: "loop,go, and node if it is on PATH",
			},
			&cli.StringFlag{
				Name: "clock", Usage: "measure on the real or the virtual `CLOCK`",
				Value: string(scenarios.Real),
			},
			&cli.IntFlag{
				Name: "count", Usage: "take `N` samples of each benchmark",
				DefaultText: "6; 1 on the virtual clock", Validator: checkSamples,
			},
			&cli.StringFlag{Name: "o", TakesFile: true, Usage: "keep the raw run in `FILE`"},
			formatFlag(),
			&cli.BoolFlag{Name: "list", Usage: "list the scenarios, and measure nothing"},
		},
		Action: runRun,
	}
}

func checkSamples(n int) error {
	if n < 1 || n > maxSamples {
		return fmt.Errorf("it must be from 1 to %d", maxSamples)
	}
	return nil
}

func runRun(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() > 0 {
		var names []string
		for _, c := range cmd.Root().VisibleCommands() {
			names = append(names, c.Name)
		}
		return fmt.Errorf("unexpected %q; run takes only flags, and the commands are %s",
			cmd.Args().First(), strings.Join(names, ", "))
	}
	clock, err := bench.ParseClock(cmd.String("clock"))
	if err != nil {
		return err
	}
	// Every child needs it, so say so once.
	if err := checkTempDir(); err != nil && !cmd.Bool("list") {
		return fmt.Errorf("%w; set TMPDIR to a directory that can be written", err)
	}
	name := bench.Headline
	if cmd.IsSet("bench") || cmd.Bool("list") {
		name = suite.AllSuites
	}
	name = cmp.Or(cmd.String("suite"), name)
	setup, err := findEngines(ctx, cmd, clock)
	if err != nil {
		return err
	}
	cases, err := suite.Select(name, cmd.String("bench"), setup)
	if err != nil {
		return err
	}
	if cmd.Bool("list") {
		return render.Write(cmd.Root().Writer, render.Format(cmd.String("format")), suite.List(cases))
	}
	if cmd.IsSet("o") {
		if err := checkWritable(cmd.String("o")); err != nil {
			return fmt.Errorf("-o: %w", err)
		}
	}
	for _, why := range setup.Skipped {
		printMessages(cmd, "skipped: "+why.Error())
	}
	return measureAndPrint(ctx, cmd, setup, cases)
}

func checkTempDir() error {
	dir, err := os.MkdirTemp("", "waitbench-")
	if err != nil {
		return err
	}
	return os.Remove(dir)
}

// findEngines looks for the engines of -engine. One that is named must work.
func findEngines(ctx context.Context, cmd *cli.Command, clock scenarios.Clock) (*bench.Setup, error) {
	if !cmd.IsSet("engine") {
		engines := []scenarios.Engine{scenarios.Loop, scenarios.Go}
		if !cmd.Bool("list") {
			engines = append(engines, scenarios.Node)
		}
		setup, err := bench.NewSetup(ctx, clock, engines)
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%w\nFix node, or leave it out with -engine loop,go", err)
		}
		return setup, err
	}
	var engines []scenarios.Engine
	for name := range strings.SplitSeq(cmd.String("engine"), ",") {
		engine := scenarios.Engine(strings.TrimSpace(name))
		switch {
		case !slices.Contains(scenarios.Engines, engine):
			return nil, fmt.Errorf("unknown engine %q; the engines are loop, go, node, bun", name)
		case engine.JavaScript() && clock == scenarios.Virtual:
			return nil, fmt.Errorf("%s runs only on the real clock; the virtual one has loop, go", engine)
		case !slices.Contains(engines, engine):
			engines = append(engines, engine)
		}
	}
	setup, err := bench.NewSetup(ctx, clock, engines)
	if err == nil && len(setup.Skipped) > 0 {
		err = fmt.Errorf("%w; install it, or leave it out of -engine", setup.Skipped[0])
	}
	return setup, err
}

// measureAndPrint prints each scenario as it finishes. HTML, which starts with
// the verdict, waits for the end.
func measureAndPrint(ctx context.Context, cmd *cli.Command, setup *bench.Setup, cases []scenarios.Case) error {
	setup.Notes = slices.Insert(setup.Notes, 0,
		bench.Note{Kind: bench.NoteDate, Text: time.Now().Format(time.DateOnly)},
		bench.Note{Kind: bench.NoteCommand, Text: commandLine(cmd)})
	setup.Notes = append(setup.Notes, suite.CodeNotes(cases)...)
	format := render.Format(cmd.String("format"))
	out, progress := cmd.Root().Writer, newProgress()
	stream := func(blocks ...render.Block) (err error) {
		if format != render.HTML {
			blocks = append(blocks, render.Facts{}) // only the empty line before the next part
			progress.aside(func() { err = render.Write(out, format, blocks...) })
		}
		return err
	}
	count := 1
	if setup.Clock == scenarios.Real {
		count = realSamples
	}
	plan := suite.Plan{
		Setup: setup, Cases: cases, Count: cmp.Or(cmd.Int("count"), count),
		Progress: func(done, total int, c scenarios.Case) { progress.update(done, total, c.Name()) },
		Finished: func(f *suite.Finding) error { return stream(f.Blocks(format)...) },
	}
	if err := stream(suite.Legend(setup.Clock)); err != nil {
		return err
	}
	outcome, err := plan.Measure(ctx)
	progress.clear()
	if err != nil {
		return err
	}
	errs := outcome.Failures
	if cmd.IsSet("o") {
		errs = append(errs, replaceFile(cmd.String("o"), outcome.Raw))
	}
	ending := outcome.Run.Ending(format)
	if format == render.HTML {
		ending = outcome.Run.Blocks(format)
	}
	errs = append(errs, render.Write(out, format, ending...))
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return runStatus(outcome.Run)
}

// commandLine returns the flags that shape the measurement, to repeat it with.
func commandLine(cmd *cli.Command) string {
	words := []string{"report", "run"}
	for _, name := range []string{"suite", "bench", "engine", "clock", "count"} {
		if cmd.IsSet(name) {
			words = append(words, "-"+name, fmt.Sprint(cmd.Value(name)))
		}
	}
	return render.ShellLine(words...)
}

func runStatus(run *suite.Run) error {
	if len(run.Trouble) > 0 {
		return exitTrouble
	}
	if _, failed := run.Claims(); len(failed) > 0 {
		return exitFailed
	}
	return nil
}
