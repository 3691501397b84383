package waittest_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/waittest"
)

func BenchmarkChild(b *testing.B) {
	if !*child {
		b.Skip("run by tests")
	}
	*waittest.RepeatTime = time.Hour
	b.Run("jitter", func(b *testing.B) { waittest.Benchmark(b, retries(2)) })
	b.Run("real", func(b *testing.B) { waittest.Benchmark(b, inARow(2, 60*ms), waittest.RealClock) })
	b.Run("plain", func(b *testing.B) { time.Sleep(time.Duration(b.N)) })
	b.Run("steady", func(b *testing.B) { waittest.Benchmark(b, manyWaits(3)) })
	b.Run("varying", func(b *testing.B) {
		latencies, calls := []time.Duration{20, 30, 1, 50, 10}, 0
		waittest.Benchmark(b, func(e *waittest.Env) {
			wait(e, "a", latencies[calls%len(latencies)]*ms)
			calls++
		})
	})
	b.Run("procs", func(b *testing.B) {
		waittest.Benchmark(b, func(e *waittest.Env) {
			procs := runtime.GOMAXPROCS(0)
			together(procs, func(int) { manyWaits(8 / procs)(e) })
		})
	})
	b.Run("pool", func(b *testing.B) {
		waittest.Benchmark(b, func(e *waittest.Env) {
			db := e.DB("old", "", 10*ms)
			db.SetMaxOpenConns(1)
			together(4, func(i int) {
				time.Sleep(time.Duration(i)) // the first to come gets the connection, the rest draw lots
				must(db.Exec("INSERT", 1))
				wait(e, "then", time.Duration(i)*100*ms)
			})
		})
	})
	b.Run("late", func(b *testing.B) {
		waittest.Benchmark(b, func(e *waittest.Env) {
			lateRuns++
			if lateRuns > 150 {
				b.Fatal("worn out")
			}
			wait(e, "a", time.Duration(1+lateRuns%2)*ms)
		})
	})
	b.Run("rare", func(b *testing.B) {
		calls := 0
		waittest.Benchmark(b, func(e *waittest.Env) {
			calls++
			wait(e, "a", ms)
			if calls == 3 {
				wait(e, "again", ms)
			}
		})
	})
	checks := 0
	b.Run("checked", func(b *testing.B) {
		waittest.Benchmark(b, retries(2))
		checks++
		if checks == 2 {
			b.Fatal("wrong total")
		}
	})
	b.Run("skips", func(b *testing.B) {
		waittest.Benchmark(b, retries(2))
		b.Skip("too late")
	})
	b.Run("last", func(b *testing.B) { time.Sleep(time.Duration(b.N)) })
	b.Run("calls", func(b *testing.B) {
		waittest.Benchmark(b, func(*waittest.Env) { fmt.Fprintln(os.Stderr, "called") })
	})
	b.Run("own", func(b *testing.B) {
		items := 0
		waittest.Benchmark(b, func(*waittest.Env) { items = 7 })
		b.ReportMetric(float64(items), "items")
	})
	b.Run("fatal", func(b *testing.B) { waittest.Benchmark(b, func(*waittest.Env) { b.Fatal("wrong balance") }) })
}

var (
	lateRuns int
	jitter   = rand.New(rand.NewPCG(3, 4))
)

// retries tries a call n times, with a backoff of full jitter between.
func retries(n int) func(*waittest.Env) {
	return func(e *waittest.Env) {
		wait(e, "try", 50*ms)
		for i := 1; i < n; i++ {
			time.Sleep(time.Duration(jitter.Int64N(int64(time.Second) << i)))
			wait(e, "try", 50*ms)
		}
	}
}

func inARow(n int, d time.Duration) func(*waittest.Env) {
	return func(e *waittest.Env) {
		for range n {
			wait(e, "a", d)
		}
	}
}

// runBenchmarks returns the results of some of BenchmarkChild's, by name.
func runBenchmarks(t *testing.T, pattern string, flags ...string) (map[string][]*benchfmt.Result, string) {
	t.Helper()
	out, status := runChild(t, append(flags, "-test.run=^$", "-test.bench=Child/"+pattern)...)
	if status != 0 {
		t.Fatalf("exit status %d:\n%s", status, out)
	}
	results := map[string][]*benchfmt.Result{}
	for r := benchfmt.NewReader(strings.NewReader(strings.ReplaceAll(out, "\x16", "")), "output"); r.Scan(); {
		switch rec := r.Result().(type) {
		case *benchfmt.Result:
			name := strings.TrimPrefix(rec.Name.String(), "Child/")
			results[name] = append(results[name], rec.Clone())
		case *benchfmt.SyntaxError:
			t.Error(rec)
		}
	}
	return results, out
}

func TestBenchmarkCallsTheFunctionInThePrintedCall(t *testing.T) {
	results, out := runBenchmarks(t, "^own$", "-test.cpu=1")
	if len(results["own"]) != 1 {
		t.Fatalf("want one result:\n%s", out)
	}
	if items, _ := results["own"][0].Value("items"); items != 7 {
		t.Errorf("got %v items, want 7:\n%s", items, out)
	}
}

func TestBenchmarkSamplesOnlyWhatVaries(t *testing.T) {
	t.Setenv("WAITTEST_SAMPLES", "3")
	for flags, want := range map[string]map[string]int{
		"-test.cpu=1 -test.benchtime=1x":                   {"jitter": 3, "plain": 1, "steady": 1},
		"-test.cpu=1 -test.benchtime=1ms -test.count=2":    {"jitter": 3, "plain": 2, "steady": 2},
		"-test.cpu=1 -test.benchtime=5x -test.count=4":     {"jitter": 4, "plain": 4, "steady": 4},
		"-test.cpu=1 -test.benchtime=5x -test.v=test2json": {"jitter": 3, "plain": 1, "steady": 1},
		"-test.cpu=1,2 -test.benchtime=5x -test.v": {
			"jitter": 3, "jitter-2": 3, "plain": 1, "plain-2": 1, "steady": 1, "steady-2": 1,
		},
	} {
		results, out := runBenchmarks(t, "(jitter|plain|steady)", strings.Fields(flags)...)
		got := map[string]int{}
		for name, rs := range results {
			got[name] = len(rs)
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: got %v results, want %v:\n%s", flags, got, want, out)
		}
	}
}

func TestBenchmarkWithJitter(t *testing.T) {
	results, out := runBenchmarks(t, "jitter", "-test.cpu=1")
	times := map[float64]bool{}
	for _, r := range results["jitter"] {
		elapsed, _ := r.Value("wait-sec/op")
		times[elapsed] = true
		rounds, _ := r.Value("rounds/op")
		if rounds != 2 || elapsed > 2.1 || r.GetConfig("pkg") == "" {
			t.Errorf("got %v in %v, want 2 rounds in up to 2.1 s, under the header", r.Values, r.Config)
		}
	}
	if len(times) != 10 {
		t.Errorf("got %d different times, want 10:\n%s", len(times), out)
	}
}

func TestBenchmarkOnTheRealClock(t *testing.T) {
	t.Setenv("WAITTEST_SAMPLES", "2")
	results, out := runBenchmarks(t, "(real|steady)", "-test.cpu=1", "-test.benchtime=1h")
	if len(results["real"]) != 2 || len(results["steady"]) != 1 || strings.Contains(out, "Unit real") {
		t.Fatalf("want 2 results that are not exact, and 1 that is:\n%s", out)
	}
	for _, r := range results["real"] {
		elapsed, _ := r.Value("real-wait-sec/op")
		rounds, _ := r.Value("rounds/op")
		waits, _ := r.Value("waits")
		if len(r.Values) != 3 || elapsed < 0.12 || rounds != 2 || waits != 2 {
			t.Errorf("got %v, want 2 waits in 2 rounds and at least 120 ms", r.Values)
		}
	}
}

func TestBenchmarkSamplesOnceForAResult(t *testing.T) {
	const most = 21 + 5 // one sample, and a run for each further call that package testing makes today
	for _, benchtime := range []string{"1x", "100x", "1ns", "1s", "1h"} {
		out, status := runChild(t, "-test.run=^$", "-test.bench=Child/calls", "-test.benchtime="+benchtime)
		if n := strings.Count(out, "called"); status != 0 || n > most {
			t.Errorf("%s: exit status %d after %d runs, want up to %d", benchtime, status, n, most)
		}
	}
}

func TestBenchmarkThatFailsLateLeavesTheCount(t *testing.T) {
	for _, name := range []string{"late", "checked"} {
		out, status := runChild(t, "-test.run=^$", "-test.bench=Child/(last|"+name+")", "-test.benchtime=1x", "-test.cpu=2")
		failures := strings.Count(out, "FAIL: BenchmarkChild/"+name+"-2")
		if status != 1 || failures != 1 || strings.Count(out, "Child/last") != 1 {
			t.Errorf("exit status %d:\n%s", status, out)
		}
	}
}

func TestBenchmarkWithNoResultLeavesTheCount(t *testing.T) {
	for _, pattern := range []string{"jitter/below|Child/last", "(skips|last)"} {
		results, out := runBenchmarks(t, pattern, "-test.benchtime=1x", "-test.cpu=1")
		if len(results) != 1 || len(results["last"]) != 1 {
			t.Errorf("%s: want one result, of the last benchmark:\n%s", pattern, out)
		}
	}
}

func TestBenchmarkSeeksARareDifferenceNoLonger(t *testing.T) {
	t.Setenv("WAITTEST_SAMPLES", "2")
	results, out := runBenchmarks(t, "rare", "-test.cpu=1")
	if rs := results["rare"]; len(rs) != 2 || rs[0].Iters > 20 || rs[1].Iters > 20 {
		t.Errorf("want 2 results of up to 20 runs, as many as one that is steady has:\n%s", out)
	}
}

func TestBenchmarkRefusesBadSamples(t *testing.T) {
	t.Setenv("WAITTEST_SAMPLES", "0")
	out, status := runChild(t, "-test.run=^$", "-test.bench=Child/steady")
	if status != 1 || !strings.Contains(out, `WAITTEST_SAMPLES is "0"`) {
		t.Errorf("exit status %d:\n%s", status, out)
	}
}

func TestBenchmarkOutput(t *testing.T) {
	for flags, results := range map[string]int{
		"":                            1,
		"-test.benchtime=1x":          1,
		"-test.benchtime=100x":        1,
		"-test.benchtime=1ns":         1,
		"-test.benchtime=10ms":        1,
		"-test.benchtime=100ms":       1,
		"-test.benchtime=1h":          1,
		"-test.benchtime=5m":          1,
		"-test.count=2 -test.cpu=1,2": 4,
		"-test.v":                     1,
		"-test.v=test2json":           1,
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			out, status := runChild(t, append(strings.Fields(flags), "-test.run=^$", "-test.bench=Child/steady")...)
			// The format that feeds go test -json marks some lines with a control character.
			r := benchfmt.NewReader(bytes.NewBufferString(strings.ReplaceAll(out, "\x16", "")), "output")
			var units []string
			got := 0
			for r.Scan() {
				switch rec := r.Result().(type) {
				case *benchfmt.UnitMetadata:
					if rec.Key == "assume" && rec.Value == "exact" {
						units = append(units, rec.OrigUnit)
					}
				case *benchfmt.Result:
					got++
					if v := rec.Values; len(v) != 3 || v[0].Value != 3 || v[1].OrigValue != 3e6 || v[2].Value != 3 || rec.Iters != 20 {
						t.Errorf("got %v from %d runs, want 3 rounds, 3 ms and 3 waits from 20", v, rec.Iters)
					}
				case *benchfmt.SyntaxError:
					t.Error(rec)
				}
			}
			if status != 0 || got != results || strings.Join(units, " ") != "wait-ns/op rounds/op waits" || strings.Contains(out, "differed") {
				t.Errorf("exit status %d, %d results, exact units %q:\n%s", status, got, units, out)
			}
		})
	}
}

func TestBenchmarkReportsTheWorstRun(t *testing.T) {
	out, status := runChild(t, "-test.run=^$", "-test.bench=Child/varying")
	if status != 0 || !strings.Contains(out, " 50000000 wait-ns/op") ||
		strings.Count(out, "runs differed, from 1ms for 1 wait in 1 round to 50ms for") != 1 {
		t.Errorf("exit status %d:\n%s", status, out)
	}
}

func TestBenchmarkDrawsTheWorstRun(t *testing.T) {
	file := filepath.Join(t.TempDir(), "waterfall")
	t.Setenv("WAITTEST_WATERFALL", file)
	t.Setenv("WAITTEST_SAMPLES", "1")
	out, status := runChild(t, "-test.run=^$", "-test.bench=Child/varying", "-test.benchtime=1x")
	got := string(must(os.ReadFile(file)))
	if status != 0 || !strings.HasPrefix(got, "50ms for 1 wait in 1 round") || !strings.Contains(got, "0s–50ms") {
		t.Errorf("exit status %d, waterfall:\n%s\noutput:\n%s", status, got, out)
	}
}

func TestBenchmarkFindsTheWorstOrderInAPool(t *testing.T) {
	out, status := runChild(t, "-test.run=^$", "-test.bench=Child/pool", "-test.benchtime=1x")
	if status != 0 || !strings.Contains(out, " 340000000 wait-ns/op") || !strings.Contains(out, "runs differed, from 320ms") {
		t.Errorf("exit status %d:\n%s", status, out)
	}
}

func TestBenchmarkRespectsGOMAXPROCS(t *testing.T) {
	out, status := runChild(t, "-test.run=^$", "-test.bench=Child/procs", "-test.cpu=4")
	if status != 0 || !strings.Contains(out, " 2000000 wait-ns/op") || strings.Contains(out, "differed") {
		t.Errorf("exit status %d:\n%s", status, out)
	}
}

func TestBenchmarkFails(t *testing.T) {
	out, status := runChild(t, "-test.run=^$", "-test.bench=Child/fatal")
	if status != 1 || strings.Count(out, "wrong balance") != 1 || strings.Contains(out, " waits\n") {
		t.Errorf("exit status %d:\n%s", status, out)
	}
}
