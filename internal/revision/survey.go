package revision

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/testbin"
)

// maxDeaths is how many of a function's sub-benchmarks may hang or crash before
// the whole function is given up.
const maxDeaths = 5

// maxOverrun is how many benchmarks are taken to start, at most, while one panics.
const maxOverrun = 20

// A survey is what became of one iteration of a package's benchmarks.
// Names are in full, less the -N suffix.
type survey struct {
	leaves   []leaf // the benchmarks that gave a result, in order
	started  map[string]bool
	skipped  map[string]bool  // with all that is under them
	failures map[string]error // likewise
	err      error            // the package failed, and no one benchmark is to blame
}

// A leaf is a benchmark that gives a result.
type leaf struct {
	name    string
	twin    int    // 1 for the second of this name: a package and its _test package may both have one
	printed string // with the -N suffix, and less "Benchmark"
}

// functionOf returns the name of the function that a benchmark is in.
func functionOf(name string) string {
	function, _, _ := strings.Cut(name, "/")
	return function
}

// isWithin reports whether a benchmark is parent, or one under it.
func isWithin(name, parent string) bool { return strings.HasPrefix(name+"/", parent+"/") }

// lookUp returns what m has for a benchmark, or for the nearest one above it.
func lookUp[V any](m map[string]V, name string) (v V) {
	for {
		if v, ok := m[name]; ok {
			return v
		}
		i := strings.LastIndex(name, "/")
		if i < 0 {
			return v
		}
		name = name[:i]
	}
}

// failure returns why a benchmark cannot be run, or nil.
func (s *survey) failure(name string) error {
	if s.err != nil {
		return s.err
	}
	return lookUp(s.failures, name)
}

// of returns the part of the survey that is about one function. Its leaves are
// sorted, since their order may differ from one shard's job to another's.
func (s *survey) of(function string) *survey {
	part := &survey{started: s.started, skipped: maps.Clone(s.skipped), failures: maps.Clone(s.failures), err: s.err}
	maps.DeleteFunc(part.skipped, func(name string, _ bool) bool { return !isWithin(name, function) })
	maps.DeleteFunc(part.failures, func(name string, _ error) bool { return !isWithin(name, function) })
	for _, l := range s.leaves {
		if functionOf(l.name) == function {
			part.leaves = append(part.leaves, l)
		}
	}
	slices.SortFunc(part.leaves, compareLeaves)
	return part
}

// compareLeaves takes no notice of GOMAXPROCS.
func compareLeaves(a, b leaf) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.twin, b.twin))
}

// has reports whether a benchmark gave a result, in a survey of one function.
func (s *survey) has(l leaf) bool {
	_, ok := slices.BinarySearchFunc(s.leaves, l, compareLeaves)
	return ok
}

// hasWithin reports whether a benchmark, or one under it, gave a result.
func (s *survey) hasWithin(name string) bool {
	return slices.ContainsFunc(s.leaves, func(l leaf) bool { return isWithin(l.name, name) })
}

// failsWithin reports whether a benchmark, or one under it, failed.
func (s *survey) failsWithin(name string) bool {
	for other := range s.failures {
		if isWithin(other, name) {
			return true
		}
	}
	return false
}

// survey runs one iteration of each of a package's benchmarks. After one that
// hangs or crashes, it starts again with those that are left.
func (c *Comparison) survey(ctx context.Context, p *pkg, cpu string) *survey {
	s := &survey{started: map[string]bool{}, skipped: map[string]bool{}, failures: map[string]error{}}
	if !p.built() {
		if p != nil {
			s.err = p.err
		}
		return s
	}
	binary := p.withCPU(cpu)
	selection := testbin.Selection{Bench: c.Bench, Skip: c.Skip}
	deaths := map[string]int{}
	for ctx.Err() == nil {
		parts, err := binary.Survey(ctx, selection, c.Timeout)
		culprit, err := s.read(parts, err)
		if i, crash := c.findEarlierPanic(ctx, binary, parts, culprit, err); crash != nil {
			parts = parts[:i+1]
			culprit, err = parts[i].Name, crash
		}
		if s.failures[culprit] != nil {
			culprit = functionOf(culprit) // it had failed already, so what died is its parent
		}
		if culprit == "" || slices.Contains(selection.Except, culprit) {
			s.err = err
			break
		}
		function := functionOf(culprit)
		deaths[function]++
		if deaths[function] > maxDeaths {
			culprit = function
		}
		s.failures[culprit] = err
		selection.Except = append(selection.Except, culprit)
		// The functions that are done need not run again.
		for _, part := range parts[1:] {
			if part.Name == functionOf(part.Name) && part.Name != function {
				selection.Except = append(selection.Except, part.Name)
			}
		}
	}
	// Samples are not taken under -test.v, and a benchmark may skip only there.
	for _, name := range slices.Sorted(maps.Keys(s.skipped)) {
		out, err := binary.Run(ctx, testbin.Request{Name: name, Benchtime: "1x", Timeout: c.Timeout})
		results, _ := benchfile.Parse(out)
		if err == nil && len(results) > 0 {
			delete(s.skipped, name)
			s.addLeaf(leaf{name: name, printed: string(results[0].Name)})
		}
	}
	return s
}

// findEarlierPanic returns the part whose benchmark really panicked, and its error,
// if that is not the suspect. Package testing goes on while a panic unwinds, so on
// a busy machine the process dies in a later benchmark.
func (c *Comparison) findEarlierPanic(
	ctx context.Context, binary testbin.Binary, parts []testbin.Part, suspect string, err error,
) (int, error) {
	if !isPanic(err) {
		return 0, nil
	}
	alone := func(name string) error {
		// After a single run, the process may even exit with 0 before the panic shows.
		_, err := runBinary(binary, ctx, testbin.Request{Name: name, Benchtime: "1x", Count: 3, Timeout: c.Timeout})
		return err
	}
	if suspect != "" && isPanic(alone(suspect)) {
		return 0, nil
	}
	for i := len(parts) - 1; i > 0 && i >= len(parts)-maxOverrun; i-- {
		if err := alone(parts[i].Name); isPanic(err) {
			return i, err
		}
	}
	return 0, nil
}

var benchmarkPanic = regexp.MustCompile(`(?s)panic: .*created by testing\.\(\*B\)`)

// isPanic reports whether a process died of a panic on the goroutine of a benchmark.
func isPanic(err error) bool {
	died, ok := errors.AsType[*testbin.RunError](err)
	return ok && !died.Hung() && benchmarkPanic.Match(died.Output)
}

// read adds what one process printed. If the process died, read returns the
// benchmark to blame, if there is one, and the error.
func (s *survey) read(parts []testbin.Part, err error) (culprit string, _ error) {
	twins := map[string]int{}
	finished, failed := false, false
	for _, part := range parts {
		results, run := benchfile.Parse(part.Output)
		s.started[part.Name] = true
		culprit = part.Name
		if len(results) > 0 && part.Name != "" {
			printed := string(results[len(results)-1].Name) // any others are its own prints
			s.addLeaf(leaf{name: part.Name, twin: twins[part.Name], printed: printed})
			twins[part.Name]++
			culprit = functionOf(part.Name) // this one is done, so what fails next is its parent
		}
		for _, m := range run.Skipped {
			s.skipped[m.Name] = true
		}
		for _, m := range run.Failed {
			s.addFailure(m.Name, part.Output)
			failed = true
		}
		finished = part.Finished
	}
	runErr, isRunError := errors.AsType[*testbin.RunError](err)
	switch {
	case finished && failed:
		return "", nil
	case finished || culprit == "":
		return "", err
	case isRunError:
		// Only the last part tells of this failure.
		runErr.Output = parts[len(parts)-1].Output
	case err == nil:
		err = &testbin.RunError{Err: errors.New("the process ends while it runs"), Output: parts[len(parts)-1].Output}
	}
	return culprit, err
}

func (s *survey) addLeaf(l leaf) {
	if !slices.Contains(s.leaves, l) { // a new start runs the culprit's siblings again
		s.leaves = append(s.leaves, l)
	}
}

// addFailure records a "--- FAIL" line, unless it is a parent's echo of one.
func (s *survey) addFailure(name string, output []byte) {
	if !s.failsWithin(name) {
		s.failures[name] = &testbin.RunError{Err: errReportsFailure, Output: output}
	}
}
