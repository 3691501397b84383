package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/revision"
)

// explained is how many of the worst regressions are profiled.
const explained = 3

func baseFlags() []cli.Flag {
	const category = "measuring against a revision"
	text := func(name, value, usage string) cli.Flag {
		return &cli.StringFlag{Category: category, Name: name, Value: value, Usage: usage}
	}
	return []cli.Flag{
		text("base", "", "measure the working tree against its merge base with `REF`"),
		text("module", "", "measure only the module in `DIR`, not all those under the current folder"),
		text("bench", ".", "run the benchmarks that match `REGEXP`, as go test does"),
		text("skip", "", "leave out the benchmarks that match `REGEXP`, as go test does"),
		text("tags", "", "build with a comma-separated `LIST` of tags"),
		text("cpu", "", "run with each GOMAXPROCS in a comma-separated `LIST`"),
		text("benchtime", "4ms", "make a run last at least `TIME`, or a fixed count such as 100x"),
		text("shard", "1/1", "measure only part `I/N` of the benchmarks"),
		&cli.DurationFlag{
			Category: category, Name: "budget", Usage: "stop sampling after `TIME`",
			DefaultText: "3s a benchmark, at least 30s, more if the threshold is tight",
		},
		&cli.DurationFlag{
			Category: category, Name: "timeout", Value: time.Minute,
			Usage: "take a benchmark for hung if one run lasts `TIME`",
		},
		&cli.StringFlag{
			Category: category, Name: "o", TakesFile: true,
			Usage: "keep the samples, as old.txt and new.txt, and the profiles in `DIR`",
		},
	}
}

func usesBase(cmd *cli.Command) bool {
	return slices.ContainsFunc(baseFlags(), func(f cli.Flag) bool { return cmd.IsSet(f.Names()[0]) })
}

func judgeBase(ctx context.Context, cmd *cli.Command, g *gate.Gate) (*gate.Report, error) {
	opts, err := baseOptions(cmd)
	if err != nil {
		return nil, err
	}
	dir := cmd.String("o")
	if dir != "" {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, fmt.Errorf("-o: %w", err)
		}
		if err := checkWritable(filepath.Join(dir, "new.txt")); err != nil {
			return nil, fmt.Errorf("-o: %w", err)
		}
	}
	p := newProgress()
	defer p.clear()
	opts.Progress = p.update
	g.Partial = opts.Narrowed()

	c, err := revision.Open(ctx, opts)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	defer c.Close()
	m, err := c.Measure(ctx, g)
	if err != nil {
		return nil, err
	}
	r := g.JudgeRevisions(m)
	if dir != "" {
		before, after := c.Samples()
		oldErr := replaceFile(filepath.Join(dir, "old.txt"), before)
		newErr := replaceFile(filepath.Join(dir, "new.txt"), after)
		if err := errors.Join(oldErr, newErr); err != nil {
			r.Trouble("keeping the samples: "+err.Error(), "")
		}
	}
	r.Causes = c.Explain(ctx, r.Worst(explained), dir)
	return r, context.Cause(ctx)
}

func baseOptions(cmd *cli.Command) (opts revision.Options, err error) {
	args, err := applyTestArgs(cmd)
	if err != nil {
		return opts, err
	}
	opts = revision.Options{
		Ref:      cmd.String("base"),
		Packages: args.packages,
		Module:   cmd.String("module"),
		Bench:    cmd.String("bench"),
		Skip:     cmd.String("skip"),
		Tags:     cmd.String("tags"),
		TestArgs: args.binary,
		Operands: args.operands,
		Budget:   cmd.Duration("budget"),
		Timeout:  cmd.Duration("timeout"),
	}
	if len(opts.Packages) == 0 {
		opts.Packages = []string{"./..."}
	}
	switch {
	case opts.Ref == "":
		return opts, errors.New("measuring needs a revision, as in: report gate -base origin/main ./... " +
			"(two saved runs take none of its flags)")
	case opts.Budget < 0 || opts.Timeout < 0:
		return opts, errors.New("-budget and -timeout cannot be negative")
	}

	shard, shards, _ := strings.Cut(cmd.String("shard"), "/")
	opts.Shard, opts.Shards = positive(shard), positive(shards)
	if opts.Shard == 0 || opts.Shard > opts.Shards {
		return opts, fmt.Errorf("-shard %s: want I/N with I from 1 to N, such as 2/4", cmd.String("shard"))
	}
	opts.CPUs, err = parseCPUs(cmd.String("cpu"))
	if err != nil {
		return opts, err
	}
	benchtime := cmd.String("benchtime")
	if count, ok := strings.CutSuffix(benchtime, "x"); ok {
		opts.Iterations = positive(count)
	} else {
		opts.SampleTime, _ = time.ParseDuration(benchtime)
	}
	if opts.Iterations == 0 && opts.SampleTime <= 0 {
		return opts, fmt.Errorf("-benchtime %s: want a time or a count, such as 50ms or 100x", benchtime)
	}
	return opts, nil
}

// positive returns the number in text, or 0 if that is not a positive number.
func positive(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

func parseCPUs(list string) ([]string, error) {
	var cpus []string
	for cpu := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		if positive(cpu) == 0 {
			return nil, fmt.Errorf("-cpu %s: want positive numbers, such as 1,4", list)
		}
		if !slices.Contains(cpus, cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, nil
}
