package cause

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"
	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/testbin"
)

// A recording is a profile of one process, and the result that it printed.
type recording struct {
	*profile.Profile
	result *benchfmt.Result
}

// perOp returns the result's value in a tidied unit, or 0.
func (r recording) perOp(unit string) float64 {
	v, _ := r.result.Value(unit)
	return v
}

// record runs the benchmark n times for a profile, which kind names as go
// test's flags do: "cpu", "mem" or "block".
func (e *explainer) record(ctx context.Context, s Side, n int, kind string, flags ...string) (recording, error) {
	file, err := scratchFile()
	if err != nil {
		return recording{}, err
	}
	defer os.Remove(file)

	b := s.Binary
	b.Args = slices.Concat(b.Args, flags, []string{"-test." + kind + "profile=" + file})
	result, err := e.run(ctx, b, n)
	if err != nil {
		return recording{}, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return recording{}, err
	}
	p, err := profile.ParseData(data)
	if err != nil {
		return recording{}, fmt.Errorf("reading its %s profile: %w", kind, err)
	}
	return recording{p, result}, nil
}

// recordBoth is record for the old side and then the new.
func (e *explainer) recordBoth(
	ctx context.Context, n int, kind string, flags ...string,
) (before, after recording, err error) {
	before, err = e.record(ctx, e.old, n, kind, flags...)
	if err != nil {
		return before, after, err
	}
	after, err = e.record(ctx, e.new, n, kind, flags...)
	return before, after, err
}

// run runs n iterations of the benchmark.
func (e *explainer) run(ctx context.Context, b testbin.Binary, n int) (*benchfmt.Result, error) {
	out, err := b.Run(ctx, testbin.Request{Name: e.Name, Benchtime: fmt.Sprint(n, "x"), Timeout: e.Timeout})
	if err != nil {
		return nil, err
	}
	results, _ := benchfile.Parse(out)
	if len(results) == 0 {
		return nil, errors.New("it printed no result")
	}
	return results[0], nil
}

// scratchFile creates an empty file. Its name is absolute, because the
// benchmark runs in another directory.
func scratchFile() (string, error) {
	dir, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	f, err := os.CreateTemp(dir, "report-cause-")
	if err != nil {
		return "", err
	}
	return f.Name(), f.Close()
}
