//go:build slow

package tracereport

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/waitbench/waitbench/scenarios"
)

// traceHeight runs a style of the scenario Height on the go engine, and returns
// what an execution trace shows of the goroutine that makes its three requests.
func traceHeight(t *testing.T, style string) (*Kind, *scenarios.Style) {
	t.Helper()
	c, ok := scenarios.Lookup(scenarios.Real, "Height/engine=go/style="+style)
	if !ok {
		t.Fatalf("Height has no style %s", style)
	}
	dir := t.TempDir()
	file := filepath.Join(dir, "trace.out")
	cmd := exec.CommandContext(t.Context(), "go", "test", "../../bench", "-o", dir,
		"-run", "^$", "-bench", c.Name(), "-benchtime", "1x", "-trace", file)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, k := range analyze(t, file, 0).Kinds {
		if len(k.typical().Waits) == 3 {
			return k, c.Style
		}
	}
	t.Fatalf("no request in the trace of %s has three waits", style)
	return nil, nil
}

// A busy machine makes every request late, so both figures have only a lower
// bound. Between them they leave the prediction little more than that lateness.
func TestSequentialHeightPredictsAll(t *testing.T) {
	inARow, sequential := traceHeight(t, "sequential")
	together, all := traceHeight(t, "all")
	if len(inARow.Series) != 1 || inARow.Series[0].Count != 3 || len(together.Series) != 0 {
		t.Fatalf("got the series %+v and %+v, want one of 3 and none", inARow.Series, together.Series)
	}
	saving := inARow.Series[0].Saving
	predicted := inARow.typical().Elapsed - saving
	t.Logf("predicted %v, and all took %v", predicted, together.typical().Elapsed)
	if predicted < all.Ideal {
		t.Errorf("predicted %v, less than the ideal of %v", predicted, all.Ideal)
	}
	// A goroutine that is kept from running may begin its wait late.
	if ideal := sequential.Ideal - all.Ideal; saving < ideal*3/4 {
		t.Errorf("got a saving of %v, want about %v", saving, ideal)
	}
}
