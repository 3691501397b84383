package bench

import (
	"os"
	"regexp"
	"testing"

	"github.com/waitbench/waitbench/scenarios"
)

// Package is the import path that go test prints for these benchmarks.
const Package = "github.com/waitbench/waitbench/bench"

// clockVariable marks a copy of a program that is to act as a test binary.
const clockVariable = "WAITBENCH_CLOCK"

// ChildEnv returns the variable that makes [ServeIfAsked] run benchmarks.
func ChildEnv(clock scenarios.Clock) string { return clockVariable + "=" + string(clock) }

// ServeIfAsked takes over the process, if it was started with [ChildEnv] or as
// an engine. The process then takes the flags of a test binary, and prints what
// one does, less the [Setup.Header].
func ServeIfAsked() {
	scenarios.ServeIfAsked()
	clock := os.Getenv(clockVariable)
	if clock == "" {
		return
	}
	h := &harness{clock: scenarios.Clock(clock), engines: scenarios.Engines, notes: true}
	var benchmarks []testing.InternalBenchmark
	for _, s := range scenarios.All() {
		benchmarks = append(benchmarks, testing.InternalBenchmark{Name: "Benchmark" + s.Name, F: h.run})
	}
	testing.Main(regexp.MatchString, nil, benchmarks, nil)
}
