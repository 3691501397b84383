package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/bench"
)

// raw returns finished jobs as one run of go test would print them. The facts
// have what package testing said of the machine.
func raw(setup *bench.Setup, facts map[string]string, jobs []*job) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%spkg: %s\n", setup.Header(), bench.Package)
	out.WriteString(units(jobs))
	for _, key := range []string{"goos", "goarch", "cpu"} {
		if facts[key] != "" {
			fmt.Fprintf(&out, "%s: %s\n", key, facts[key])
		}
	}
	ending := "PASS"
	for _, j := range jobs {
		for _, r := range j.Results {
			fmt.Fprintf(&out, "Benchmark%s\t%s\n", r.Name, testing.BenchmarkResult{N: r.Iters, Extra: bench.Figures(r)})
		}
		if j.err != nil {
			ending = "FAIL"
			fmt.Fprintf(&out, "--- FAIL: Benchmark%s\n", j.Name())
		}
		for _, note := range j.Notes {
			fmt.Fprintln(&out, note)
		}
		if j.failure() != nil {
			// As notes, nothing that it printed can pass for a result.
			for line := range strings.SplitSeq(j.err.Error(), "\n") {
				fmt.Fprintln(&out, bench.Note{Kind: bench.NoteError, Text: line})
			}
		}
	}
	fmt.Fprintln(&out, ending)
	return out.String()
}

// units returns the Unit lines of the jobs, each once.
func units(jobs []*job) string {
	var lines []string
	for _, j := range jobs {
		for _, u := range j.Units {
			lines = append(lines, fmt.Sprintf("Unit %s %s=%s\n", u.OrigUnit, u.Key, u.Value))
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}
