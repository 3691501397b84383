package bench

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/scenarios"
)

var suite = &benchmarker{clock: scenarios.Real}

func TestMain(m *testing.M) {
	ServeIfAsked()
	flag.Func("clock", "measure on the `real` or the virtual clock", func(name string) (err error) {
		suite.clock, err = ParseClock(name)
		return err
	})
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() != "" {
		setup, err := NewSetup(context.Background(), suite.clock, scenarios.Engines)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		suite.engines = setup.Engines
		fmt.Print(setup.Header())
		defer ownTempDir()()
	}
	m.Run()
}

// ownTempDir gathers the benchmarks' files, one of which is large, in a
// directory that even Ctrl-C removes.
func ownTempDir() (remove func()) {
	dir, err := os.MkdirTemp("", "waitbench-")
	if err != nil {
		return func() {} // the benchmarks that need files will say so
	}
	os.Setenv("TMPDIR", dir)
	os.Setenv("TMP", dir)
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt)
	go func() {
		<-interrupted
		os.RemoveAll(dir)
		os.Exit(2)
	}()
	return func() { os.RemoveAll(dir) }
}

func runSelf(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), "PATH=")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestEveryScenarioHasABenchmark(t *testing.T) {
	benchmarks := strings.Fields(runSelf(t, "-test.list", "^Benchmark"))
	for _, s := range scenarios.All() {
		if !slices.Contains(benchmarks, "Benchmark"+s.Name) {
			t.Errorf("add to scenarios_test.go: func Benchmark%s(b *testing.B) { suite.run(b) }", s.Name)
		}
	}
}

func TestOutput(t *testing.T) {
	for _, test := range []struct {
		args string
		want map[string]int // how often each text occurs, with runs of spaces folded
	}{
		{"-test.bench TwoWaits/loop/all -clock virtual -test.count 2 -test.cpu 1,3", map[string]int{
			"clock: virtual":                                    1,
			"Unit wait-ns/op assume=exact":                      1,
			"BenchmarkTwoWaits/engine=loop/style=all ":          2,
			"BenchmarkTwoWaits/engine=loop/style=all-3 ":        2,
			" 1.000 rounds/op 500000000 wait-ns/op 2.000 waits": 4,
			" ns/op": 0,
		}},
		{"-test.bench Batch//each -test.benchtime 3x -test.benchmem -test.cpu 1", map[string]int{
			"clock: real":                              1,
			"skipped: node is not on PATH":             1,
			"BenchmarkBatch/engine=loop/style=each 3 ": 1,
			" 10.00 flushes/op":                        1,
			" late-ns/op":                              1,
			" allocs/op":                               1,
		}},
		// Each of these runs is a child.
		{"-test.bench FanOut/loop/promises/n=10000$ -test.benchtime 2x -test.cpu 3", map[string]int{
			"BenchmarkFanOut/engine=loop/style=promises/n=10000-3 2 ": 1,
			" late-ns/op": 1,
		}},
	} {
		out := runSelf(t, append(strings.Fields(test.args), "-test.run=^$")...)
		folded := strings.Join(strings.Fields(out), " ")
		for text, want := range test.want {
			if got := strings.Count(folded, text); got != want {
				t.Errorf("%s: %q occurs %d times, want %d:\n%s", test.args, text, got, want, out)
			}
		}
	}
}
