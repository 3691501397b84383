package bench

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/scenarios"
)

// Package is the import path that go test prints for these benchmarks.
const Package = "github.com/waitbench/waitbench/bench"

// childFlag, as the first argument, marks a copy of a program that is to act as
// a test binary. A variable would not do: one left in a user's environment would
// turn every command into a test that passes.
const childFlag = "-waitbench.child="

// ChildArg returns the first argument that makes [ServeIfAsked] run benchmarks.
func ChildArg(clock scenarios.Clock) string { return childFlag + string(clock) }

// ServeIfAsked takes over the process, if it was started with [ChildArg] or as
// an engine. The process then takes the flags of a test binary, and prints what
// one does, less the [Setup.Header].
func ServeIfAsked() {
	serveIfEngine()
	if len(os.Args) < 2 || !strings.HasPrefix(os.Args[1], childFlag) {
		return
	}
	clock := strings.TrimPrefix(os.Args[1], childFlag)
	os.Args = slices.Delete(os.Args, 1, 2)
	h := &harness{clock: scenarios.Clock(clock), engines: scenarios.Engines, notes: true}
	var benchmarks []testing.InternalBenchmark
	for _, s := range scenarios.All() {
		benchmarks = append(benchmarks, testing.InternalBenchmark{Name: "Benchmark" + s.Name, F: h.run})
	}
	testing.Main(regexp.MatchString, nil, benchmarks, nil)
}
