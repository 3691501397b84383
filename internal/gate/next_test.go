package gate

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/internal/render"
)

// list adds a benchmark that has no samples.
func (r *Report) list(id ID, status Status) {
	r.Rows = append(r.Rows, &Row{Cell: Cell{ID: id}, Evidence: estimate(math.NaN(), math.NaN(), status)})
}

// reportOf returns a report that lists benchmarks under one status.
func reportOf(status Status, ids ...ID) *Report {
	r := new(Report)
	for _, id := range ids {
		r.list(id, status)
	}
	return r
}

// pasted returns the pattern that the report's own line gives.
func pasted(t *testing.T, r *Report) *Pattern {
	t.Helper()
	p, line := new(Pattern), render.Printable(r.nextStep().Accept)
	if errs := p.AddLines(line, "the description"); errs != nil || len(strings.Fields(line)) != 2 {
		t.Fatalf("%q: %v", line, errs)
	}
	return p
}

func TestAcceptLineIsExact(t *testing.T) {
	names := []string{
		"", "/a", "A", "AB", "BA", "S/a+b", "S/aab", "S/[0,1)", "S/a|b", "S/a", "S/a/b",
		"S/`x`", "S/x", "S/<!--", "S/$HOME",
		"S/\x1b", "S/\xff", "S/n-1", "S/n-2", "S/size-100", "S/1,", "S/é",
	}
	suite := func(procs string) (ids []ID) {
		for _, pkg := range []string{"m", "x/m", "m/x"} {
			for _, name := range names {
				ids = append(ids, ID{pkg, name + procs})
			}
		}
		return ids
	}
	for _, here := range []string{"", "-8"} {
		for i, id := range suite(here) {
			r := reportOf(Fine, suite(here)...)
			r.Rows[i].Status = Regressed
			p := pasted(t, r)
			for _, there := range []string{"", "-8", "-64"} {
				for j, other := range suite(there) {
					if p.Matches(other) != (i == j) {
						t.Errorf("the line for %q, %s, matches %q: %v", id, r.nextStep().Accept, other, i != j)
					}
				}
			}
		}
	}
}

func TestAcceptLineKeepsToItsCPU(t *testing.T) {
	ids := []ID{{"m", "A"}, {"m", "A-4"}, {"m", "A-16"}, {"m", "S/a"}, {"m", "S/a-4"}, {"m", ""}, {"m", "-4"}}
	for i, id := range ids {
		r := reportOf(Fine, ids...)
		r.Rows[i].Status = Regressed
		p := pasted(t, r)
		for _, other := range ids {
			if p.Matches(other) != (id == other) {
				t.Errorf("the line for %q, %s, matches %q: %v", id, r.nextStep().Accept, other, id != other)
			}
		}
	}
}

func TestBench(t *testing.T) {
	for names, want := range map[string]string{
		"A-8 B/x+y-8":  `^BenchmarkA$|^BenchmarkB$/^x\+y$`,
		"A/x/y A/x":    `^BenchmarkA$/^x$|^BenchmarkA$/^x$/^y$`,
		"A A-4":        `^BenchmarkA$|^BenchmarkA(-4)?$`,
		"A B/size-100": `^BenchmarkA$|^BenchmarkB$/^size(-100)?$`,
	} {
		r := new(Report)
		for name := range strings.FieldsSeq(names) {
			r.list(ID{"m", name}, Regressed)
		}
		if got := r.Failures().Bench(); got != want {
			t.Errorf("%s: got %s, want %s", names, got, want)
		}
	}
}

func TestNextStepIsBounded(t *testing.T) {
	r := reportOf(Fine, ID{"m", "Part/fine-8"})
	for i := range 500 {
		r.list(ID{"m", fmt.Sprintf("Whole/%d-8", i)}, Regressed)
		r.list(ID{"m", fmt.Sprintf("Part/%d-8", i)}, Regressed)
	}
	r.Rerun = r.Failures().Bench()
	p, next, left := pasted(t, r), r.nextStep(), 0
	for _, row := range r.Rows[1:] {
		if !p.Matches(row.ID) {
			left++
		}
	}
	if p.Matches(r.Rows[0].ID) || !p.Matches(ID{"m", "Whole/499-8"}) {
		t.Errorf("the line takes too much of Part, or too little of Whole: %s", next.Accept)
	}
	if left == 0 || next.AcceptOmits != left || !strings.Contains(next.lines()[0], fmt.Sprint("leaves out ", left)) {
		t.Errorf("%d are left out, but the report says: %q", left, next.lines())
	}
	if len(next.Accept) > 2100 || len(next.Command) > 8000 {
		t.Errorf("the lines have %d and %d bytes", len(next.Accept), len(next.Command))
	}
}
