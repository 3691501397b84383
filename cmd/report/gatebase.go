package main

import (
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

	"github.com/waitbench/waitbench/internal/basegate"
	"github.com/waitbench/waitbench/internal/gate"
)

func baseFlags() []cli.Flag {
	const category = "measuring against a revision"
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "base", Usage: "measure the working tree against its merge base with `REF`"},
		&cli.StringFlag{Category: category, Name: "bench", Value: ".", Usage: "run the benchmarks that match `REGEXP`, as go test does"},
		&cli.StringFlag{Category: category, Name: "tags", Usage: "build with a comma-separated `LIST` of tags"},
		&cli.StringFlag{Category: category, Name: "cpu", Usage: "run with each GOMAXPROCS in a comma-separated `LIST`"},
		&cli.StringFlag{Category: category, Name: "benchtime", Value: "4ms", Usage: "make a sample last at least `TIME`, or a fixed count such as 100x"},
		&cli.DurationFlag{Category: category, Name: "budget", DefaultText: "3s a benchmark, and at least 30s", Usage: "stop sampling after `TIME`"},
		&cli.DurationFlag{Category: category, Name: "timeout", Value: time.Minute, Usage: "take a benchmark for hung if one sample lasts `TIME`"},
		&cli.StringFlag{Category: category, Name: "shard", Value: "1/1", Usage: "measure only part `I/N` of the benchmarks"},
		&cli.StringFlag{Category: category, Name: "o", TakesFile: true, Usage: "keep the samples as old.txt and new.txt in `DIR`"},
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
			return nil, err
		}
		if err := checkWritable(filepath.Join(dir, "new.txt")); err != nil {
			return nil, err
		}
	}
	p := newProgress()
	defer p.clear()
	opts.Progress = p.update
	outcome, err := basegate.Run(ctx, *g, opts)
	if err != nil {
		return nil, err
	}
	if dir != "" {
		err := errors.Join(replaceFile(filepath.Join(dir, "old.txt"), outcome.Old), replaceFile(filepath.Join(dir, "new.txt"), outcome.New))
		if err != nil {
			outcome.Trouble("keeping the samples: "+err.Error(), "")
		}
	}
	return outcome.Report, nil
}

func baseOptions(cmd *cli.Command) (opts basegate.Options, err error) {
	opts = basegate.Options{
		Ref: cmd.String("base"), Bench: cmd.String("bench"), Tags: cmd.String("tags"),
		Budget: cmd.Duration("budget"), Timeout: cmd.Duration("timeout"),
	}
	if opts.Ref == "" {
		return opts, errors.New("measuring needs a revision, as in: report gate -base origin/main ./... (two saved runs take none of its flags)")
	}
	if opts.Budget < 0 || opts.Timeout < 0 {
		return opts, errors.New("-budget and -timeout cannot be negative")
	}
	if opts.Packages, opts.TestArgs, err = splitTestArgs(cmd.Args().Slice()); err != nil {
		return opts, err
	}

	shard, shards, _ := strings.Cut(cmd.String("shard"), "/")
	if opts.Shard, opts.Shards = positive(shard), positive(shards); opts.Shard == 0 || opts.Shard > opts.Shards {
		return opts, fmt.Errorf("-shard %s: want I/N with I from 1 to N, such as 2/4", cmd.String("shard"))
	}
	if list := cmd.String("cpu"); list != "" {
		for cpu := range strings.SplitSeq(list, ",") {
			if cpu = strings.TrimSpace(cpu); positive(cpu) == 0 {
				return opts, fmt.Errorf("-cpu %s: want positive numbers, such as 1,4", list)
			} else if !slices.Contains(opts.CPUs, cpu) {
				opts.CPUs = append(opts.CPUs, cpu)
			}
		}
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

// splitTestArgs parts package patterns from the flags for the test binary.
func splitTestArgs(args []string) (packages, flags []string, err error) {
	packages = args
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }); i >= 0 {
		packages, flags = args[:i], slices.Clone(args[i:])
	}
	if len(packages) == 0 {
		packages = []string{"./..."}
	}
	for i, flag := range flags {
		if !strings.HasPrefix(flag, "-") {
			continue
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(flag, "-"), "test."), "=")
		switch name {
		case "short", "skip", "benchmem": // go test would translate these
			flags[i] = "-test." + strings.TrimPrefix(strings.TrimLeft(flag, "-"), "test.")
		case "bench", "benchtime", "cpu":
			if strings.Contains(flag, "test.") {
				return nil, nil, fmt.Errorf("%s would be overridden; put -%s before the --", flag, name)
			}
		}
	}
	return packages, flags, nil
}
