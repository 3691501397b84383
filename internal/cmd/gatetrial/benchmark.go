package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/revision/checkout"
	"github.com/waitbench/waitbench/internal/testbin"
)

const timeUnit = "sec/op"

// A benchmark is one that has no sub-benchmarks.
type benchmark struct {
	pkg  *pkg
	name string // as b.Name returns it

	benchtime string // for measure
}

// String returns the benchmark's name in the data file.
func (b benchmark) String() string {
	return b.pkg.ImportPath + "." + strings.TrimPrefix(b.name, "Benchmark")
}

// resultName returns the name in the data file of a result of go test or the gate.
func resultName(importPath, name string) string {
	if procs := runtime.GOMAXPROCS(0); procs > 1 {
		name = strings.TrimSuffix(name, fmt.Sprint("-", procs))
	}
	return importPath + "." + name
}

// run runs b in a test binary of its package.
func (b benchmark) run(ctx context.Context, binary testbin.Binary, benchtime string) ([]byte, error) {
	binary.Dir = b.pkg.Dir
	binary.Unset = checkout.GitVariables
	return binary.Run(ctx, testbin.Request{Name: b.name, Benchtime: benchtime})
}

// measure returns the seconds that an operation of b takes in a short run of binary.
func (b benchmark) measure(ctx context.Context, binary string, env ...string) (float64, error) {
	out, err := b.run(ctx, testbin.Binary{Path: binary, Env: env}, b.benchtime)
	if err != nil {
		return 0, err
	}
	found, _ := benchfile.Parse(out)
	if len(found) != 1 {
		return 0, fmt.Errorf("%s gives %d results when run alone; leave it out of -bench", b, len(found))
	}
	seconds, ok := found[0].Value(timeUnit)
	if !ok {
		return 0, fmt.Errorf("%s reports no time; leave it out of -bench", b)
	}
	return seconds, nil
}

// findBenchmarks returns the benchmarks of pkg that a -bench pattern selects.
func findBenchmarks(ctx context.Context, pkg *pkg, pattern string) ([]benchmark, error) {
	// On one CPU, names have no suffix.
	args := []string{"-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=1x", "-test.cpu=1"}
	found, err := results(ctx, pkg.Dir, pkg.base, args...)
	if err != nil {
		return nil, err
	}
	var benchmarks []benchmark
	for _, r := range found {
		b := benchmark{pkg: pkg, name: "Benchmark" + r.Name.String(), benchtime: "1x"}
		first, err := b.measure(ctx, pkg.base)
		if err != nil {
			return nil, err
		}
		// Set-up that is done with the timer running must not drown the operations.
		length := time.Duration(10 * first * float64(time.Second))
		b.benchtime = min(max(length, 50*time.Millisecond), time.Second).String()
		benchmarks = append(benchmarks, b)
	}
	return benchmarks, nil
}

// draw returns an element at random.
func draw[T any](s []T) T { return s[rand.N(len(s))] }
