package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"

	"github.com/waitbench/waitbench/internal/benchfile"
)

func runTrial(ctx context.Context, report, dir, condition string, usual bool) (t trial, err error) {
	t.Condition = condition
	// The usual rule needs the base in a directory of its own.
	before, after := dir+"-old", dir+"-new"
	if err := errors.Join(newProject(ctx, before), newProject(ctx, after), pad(after)); err != nil {
		return t, err
	}
	if condition == slowed {
		t.Slowed = suite[rand.N(len(suite))]
		if err := slowDown(after, t.Slowed); err != nil {
			return t, err
		}
	}
	if t.Gate, err = byGate(ctx, report, after); err == nil && usual {
		t.Usual, err = byUsualRule(ctx, before, after)
	}
	return t, err
}

// byGate runs report gate -base with its defaults.
func byGate(ctx context.Context, report, dir string) (outcome, error) {
	_, pattern := selection()
	start := time.Now()
	out, err := run(ctx, dir, report, "gate", "-base", "HEAD", "-bench", pattern, "-format", "json")
	o := outcome{Failed: err != nil, Seconds: secondsSince(start)}
	var verdict struct {
		Results []struct{ Package, Name, Unit, Status string }
	}
	if jsonErr := json.Unmarshal(out, &verdict); jsonErr != nil {
		return o, errors.Join(err, jsonErr)
	}
	timed := 0
	for _, r := range verdict.Results {
		if r.Unit == "sec/op" {
			timed++
		}
		switch r.Status {
		case "regressed":
			o.Regressed = append(o.Regressed, suiteName(r.Package, r.Name))
		case "unclear":
			o.Unclear = append(o.Unclear, suiteName(r.Package, r.Name))
		}
	}
	if timed != len(suite) {
		return o, fmt.Errorf("the gate timed %d benchmarks of %d:\n%s", timed, len(suite), out)
	}
	o.Regressed, o.Unclear = distinct(o.Regressed), distinct(o.Unclear)
	return o, nil
}

// byUsualRule runs go test -count 10 on one side and then the other, and fails
// a time that benchstat finds significant and over 5% slower.
func byUsualRule(ctx context.Context, before, after string) (*outcome, error) {
	_, pattern := selection()
	start := time.Now()
	times := [2]map[string][]float64{{}, {}}
	for side, dir := range []string{before, after} {
		out, err := run(ctx, dir, "go", "test", "-run", "^$", "-bench", pattern, "-count", "10", "./...")
		if err != nil {
			return nil, err
		}
		add := func(r *benchfmt.Result) {
			name := suiteName(r.GetConfig("pkg"), string(r.Name))
			v, _ := r.Value("sec/op")
			times[side][name] = append(times[side][name], v)
		}
		if _, err := (benchfile.Reader{Result: add}).Read(bytes.NewReader(out), dir); err != nil {
			return nil, err
		}
	}
	o := &outcome{Seconds: secondsSince(start)}
	for _, name := range suite {
		if len(times[0][name]) != 10 || len(times[1][name]) != 10 {
			return nil, fmt.Errorf("go test did not give ten samples of %s", name)
		}
		was := benchmath.NewSample(times[0][name], &benchmath.DefaultThresholds)
		is := benchmath.NewSample(times[1][name], &benchmath.DefaultThresholds)
		if benchmath.AssumeNothing.Compare(was, is).P < 0.05 && median(is.Values) > 1.05*median(was.Values) {
			o.Failed, o.Regressed = true, append(o.Regressed, name)
		}
	}
	return o, nil
}

// loadInBursts keeps a core busy half of the time, in spells of up to 2 s.
func loadInBursts(ctx context.Context) {
	for ctx.Err() == nil {
		for end := time.Now().Add(rand.N(2 * time.Second)); time.Now().Before(end); {
			continue
		}
		time.Sleep(rand.N(2 * time.Second))
	}
}

// suiteName returns the name that a result has in suite.
func suiteName(pkg, name string) string {
	name, _, _ = strings.Cut(name, "-")
	return strings.TrimPrefix(pkg, module+"/") + "." + name
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func secondsSince(start time.Time) float64 { return float64(time.Since(start).Milliseconds()) / 1000 }

// run returns the standard output of a command, even if it fails.
func run(ctx context.Context, dir, name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, exit.Stderr)
	}
	return out, err
}
