package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/bench"
)

// raw returns finished jobs as one run of go test would print them.
func raw(setup *bench.Setup, jobs []*job) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%spkg: %s\n", setup.Header(), bench.Package)
	out.WriteString(units(jobs) + configuration(jobs))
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

// configuration returns what package testing says of the machine, which is the
// same in every job.
func configuration(jobs []*job) string {
	i := slices.IndexFunc(jobs, func(j *job) bool { return len(j.Results) > 0 })
	if i < 0 {
		return ""
	}
	var lines strings.Builder
	for _, key := range []string{"goos", "goarch", "cpu"} {
		if value := jobs[i].Results[0].GetConfig(key); value != "" {
			fmt.Fprintf(&lines, "%s: %s\n", key, value)
		}
	}
	return lines.String()
}
