package bench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/testbin"
	"github.com/waitbench/waitbench/scenarios"
)

// Package is the import path that go test prints for these benchmarks.
const Package = "github.com/waitbench/waitbench/bench"

// childFlag, as the first argument, marks a copy of a program that is to act as
// a test binary. A variable would not do: one left in a user's environment would
// turn every command into a test that passes.
const childFlag = "-waitbench.child="

// ServeIfAsked takes over the process, if [Measure] started it. The process then
// takes the flags of a test binary, and prints what one does, less the
// [Setup.Header].
func ServeIfAsked() {
	if len(os.Args) < 2 || !strings.HasPrefix(os.Args[1], childFlag) {
		return
	}
	clock := strings.TrimPrefix(os.Args[1], childFlag)
	os.Args = slices.Delete(os.Args, 1, 2)
	bm := &benchmarker{clock: scenarios.Clock(clock), engines: scenarios.Engines, child: true}
	var benchmarks []testing.InternalBenchmark
	for _, s := range scenarios.All() {
		benchmarks = append(benchmarks, testing.InternalBenchmark{Name: "Benchmark" + s.Name, F: bm.run})
	}
	testing.Main(regexp.MatchString, nil, benchmarks, nil)
}

// A Measurement is what one process printed of one case.
type Measurement struct {
	Results []*benchfmt.Result // one a sample
	Units   benchfmt.UnitMetadataMap
	Notes   []Note
}

// sampleTimeout is how long a sample may take, on the slowest machine.
const sampleTimeout = 3 * time.Minute

// Measure takes count samples of a case in a fresh copy of this program, which
// must call [ServeIfAsked] first. It needs no Go toolchain. If the case fails,
// the measurement has the samples up to there, and for a wrong value the error is
// a [WrongError].
func Measure(ctx context.Context, clock scenarios.Clock, c scenarios.Case, count int) (m Measurement, _ error) {
	out, runErr := runChild(ctx, clock, c, count)
	if failed, ok := errors.AsType[*testbin.RunError](runErr); ok {
		out = failed.Output
	}
	reader := benchfile.Reader{
		Result:  func(r *benchfmt.Result) { m.Results = append(m.Results, r.Clone()) },
		Comment: func(text string) { m.Notes = append(m.Notes, ParseNote(text)) },
	}
	file, err := reader.Read(bytes.NewReader(out), c.Name())
	if err != nil {
		return m, cmp.Or(runErr, err)
	}
	m.Units = file.Units
	for _, note := range m.Notes {
		name, how := note.Case()
		if note.Kind == NoteWrong && name == c.Name() {
			return m, WrongError(how)
		}
	}
	if runErr == nil && len(m.Results) != count {
		return m, fmt.Errorf("%s gave %d results of %d:\n%s", c.Name(), len(m.Results), count, out)
	}
	return m, runErr
}

func runChild(ctx context.Context, clock scenarios.Clock, c scenarios.Case, count int) ([]byte, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A child that is killed cannot remove its own files.
	tmp, err := os.MkdirTemp("", "waitbench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(tmp)
	binary := testbin.Binary{
		Path: self,
		Args: []string{childFlag + string(clock), fmt.Sprint("-test.cpu=", runtime.GOMAXPROCS(0))},
		Env:  []string{"TMPDIR=" + tmp, "TMP=" + tmp},
	}
	benchtime := "1x"
	if c.Scenario.PerOp {
		benchtime = "200ms"
	}
	return binary.Run(ctx, testbin.Request{
		Name:      "Benchmark" + c.Name(),
		Benchtime: benchtime,
		Count:     count,
		Timeout:   time.Duration(count+1) * sampleTimeout,
	})
}

// Figures returns the values of a result by unit, as they were printed.
func Figures(r *benchfmt.Result) map[string]float64 {
	figures := map[string]float64{}
	for _, v := range r.Values {
		if v.OrigUnit == "" {
			figures[v.Unit] = v.Value
		} else {
			figures[v.OrigUnit] = v.OrigValue
		}
	}
	return figures
}
