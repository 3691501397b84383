package revision

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/internal/testbin"
)

func TestFindEarlierPanic(t *testing.T) {
	defer func() { runBinary = testbin.Binary.Run }()
	const inBenchmark = "panic: no\n\ngoroutine 7 [running]:\ncreated by testing.(*B).run1 in goroutine 6\n"
	parts := []testbin.Part{{}, {Name: "X"}, {Name: "X/a"}, {Name: "X/b"}, {Name: "Y"}}
	for _, c := range []struct {
		name, output, suspect string
		panics                string // when run alone, as does all that is under it
		want                  string
	}{
		{"a later one has started", inBenchmark, "Y", "X/a", "X/a"},
		{"the run has ended", inBenchmark, "", "X/b", "X/b"},
		{"the suspect did it", inBenchmark, "Y", "Y", ""},
		{"a parent did it", inBenchmark, "X", "X", ""},
		{"it takes several", inBenchmark, "Y", "none", ""},
		{"TestMain did it", "panic: no\n\ngoroutine 1 [running]:\n", "", "Y", ""},
	} {
		exit := errors.New("exit status 2")
		died := &testbin.RunError{Err: exit, Output: []byte(c.output)}
		runBinary = func(_ testbin.Binary, _ context.Context, r testbin.Request) ([]byte, error) {
			if strings.HasPrefix(r.Name, c.panics) {
				return nil, died
			}
			if r.Name == "X/b" {
				return nil, &testbin.RunError{Err: exit, Output: []byte("--- FAIL: X/b")} // which is no panic
			}
			return nil, nil
		}
		i, err := new(Comparison).findEarlierPanic(t.Context(), testbin.Binary{}, parts, c.suspect, died)
		if parts[i].Name != c.want || (err != nil) != (c.want != "") {
			t.Errorf("%s: blamed %q, %v; want %q", c.name, parts[i].Name, err, c.want)
		}
	}
}
