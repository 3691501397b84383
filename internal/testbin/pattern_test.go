package testbin

import (
	"slices"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/internal/benchpattern"
)

func TestSelects(t *testing.T) {
	for _, c := range []struct {
		bench, skip string
		want        bool
	}{
		{".", "", true},
		{"Sum/large", "", true},
		{"Other/Sum", "", false},
		{"Other/x|Sum", "", true},
		{"(a/b|Sum)/x", "", true},
		{"[/|S]um", "", true},
		{".", "Sum", false},
		{".", "Sum/large", true},
		{".", "Other/x|Sum$", false},
	} {
		if got := Selects(c.bench, c.skip, "BenchmarkSum"); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// FuzzSplit checks that an exact pattern splits into the levels of its name.
func FuzzSplit(f *testing.F) {
	f.Add(`a[|/(b\`)
	f.Fuzz(func(t *testing.T, name string) {
		benchpattern.Split(name)
		var want []string
		for level := range strings.SplitSeq(name, "/") {
			want = append(want, ExactPattern(level))
		}
		if got := benchpattern.Split(ExactPattern(name)); len(got) != 1 || !slices.Equal(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
