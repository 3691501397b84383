package benchfile

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"
)

// checkForms checks that text reads the same whatever the benchmarks print, and
// whatever collects it.
func checkForms(t *testing.T, text string, want []string, forms ...form) {
	t.Helper()
	for _, f := range forms {
		for name, collect := range collectors {
			saved := collect(f(text))
			got, run := read(t, saved)
			if diff := cmp.Diff(want, got); diff != "" || len(run.Faults()) > 0 || run.Ending != Passed {
				t.Errorf("%s: ending %d, faults %q in\n%s%s", name, run.Ending, run.Faults(), saved, diff)
			}
		}
	}
}

var (
	trailingSpaces = replace(`\n`, "  \n")
	tabsToSpaces   = replace(`\t`, "    ")
)

func TestTrailingSpaces(t *testing.T) {
	parents := replace(`(?m)^BenchmarkSearch/`, "BenchmarkEmpty\nBenchmarkSearch\nBenchmarkSearch/size-16\n$0")
	for name, printing := range prints {
		checkSameAsPlain(t, name, trailingSpaces(printing(plain)))
	}
	checkSameAsPlain(t, "parents", trailingSpaces(parents(plain)))
}

func TestProcessorKeepsItsOwnBlanks(t *testing.T) {
	got, _ := read(t, "goos: linux\ncpu: Example CPU   \nBenchmarkX 1 2 B/op\n")
	if diff := cmp.Diff([]string{"X 2 B/op goos=linux cpu=Example CPU   "}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNumberAsUnit(t *testing.T) {
	const text = "goos: linux\n" +
		"BenchmarkX-8 \t  100\t  5 B/op\t  5000 99.9\t  7.000 50\n" +
		"BenchmarkY-8 \t  100\t  6000 99.9\t  2 allocs/op\nPASS\n"
	want := []string{"X-8 5 B/op 5000 99.9 7 50 goos=linux", "Y-8 6000 99.9 2 allocs/op goos=linux"}
	checkForms(t, text, want, unchanged, prints["verbose"], replace(nameAndTab, "${0}1 2 3\n"))
}

func TestBenchmarkNamedJustBenchmark(t *testing.T) {
	const name = `(?m)^(Benchmark\S*)( +\t)`
	for _, suffix := range []string{"", "-8", "/sub", "/sub-8"} {
		text := "goos: linux\n" + strings.Repeat("Benchmark"+suffix+"   \t  100\t  5 ns/op\n", 2) + "PASS\n"
		result := suffix + " 5e-09 sec/op goos=linux"
		logsInside := replace(name, "${0}loading\n")
		checkForms(t, text, []string{result, result},
			unchanged, trailingSpaces, tabsToSpaces, logsInside,
			replace(name, "Benchmark\n$0"),
			replace(name, "warming up...$0"),
			replace(name, "${0}loaded..."),
		)
	}
}

func TestMisspeltUnitLine(t *testing.T) {
	for _, line := range []string{
		"Unit ns/op better=Lower", "Unit ns/op better=low", "Unit ns/op better=", `Unit ns/op better="lower"`,
		"Unit ns/op Better=lower", "Unit ns/op beter=lower", "Unit ns/op direction=Higher",
		"Unit ns/op better = lower", "Unit ns/op better:lower", "Unit ns/op better lower", "unit ns/op better=lower",
		"Unit better=lower", "Unit ns/op assume=exactly", "Unit ns/op assumed=exact", "Unit ns/op assume=lower",
		"Unit n threshold=", "Unit n threshold=double", "Unit n threshold=-5%", "Unit n threshold=0.5",
		"Unit n threshold=NaN", "Unit n Threshold=5%", "Unit n threshold=5 %", "Unit n threshold 5%",
	} {
		_, run := read(t, "BenchmarkX 1 5 ns/op\n"+line+"\n")
		if len(run.Unreadable) != 1 || run.Unreadable[0].Line != 2 || len(run.Units) > 0 {
			t.Errorf("%s: unreadable %v, units %v", line, run.Unreadable, run.Units)
		}
	}
	_, run := read(t, "Unit ns/op better=higher assume=nothing owner=shop\n")
	if len(run.Unreadable) > 0 || len(run.Units) != 3 {
		t.Errorf("unreadable %v, units %v", run.Unreadable, run.Units)
	}
}

func TestLogThatSpeaksOfAThreshold(t *testing.T) {
	_, run := read(t, "Unit test coverage threshold: 80%\nunit tests ran with threshold=80\nBenchmarkX 1 5 ns/op\n")
	if len(run.Faults()) > 0 || len(run.Units) > 0 {
		t.Errorf("faults %q, units %v", run.Faults(), run.Units)
	}
}

// FuzzThreshold checks that a threshold on a Unit line is either usable or refused.
func FuzzThreshold(f *testing.F) {
	for _, seed := range []string{"100%", "5", "0", "0.5", "0.5%", "1e999%", "-1", "5,5%", "%", "%s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		fraction, err := ParseThreshold(value)
		if err == nil && !(fraction >= 0 && fraction <= math.MaxFloat64) {
			t.Errorf("got the fraction %v", fraction)
		}
		if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return // no longer one field of one line
		}
		_, run := read(t, "Unit n threshold="+value+"\nBenchmarkX 1 5 n\n")
		declared, refused := run.Units.Get("n", "threshold") != nil, run.UnitError != nil
		if declared != (err == nil) || declared == refused {
			t.Errorf("declared: %v, although the errors are %v and %v", declared, err, run.UnitError)
		}
	})
}

// readPackages returns the package, name and first value of each result.
func readPackages(t *testing.T, text string) (string, *Run) {
	t.Helper()
	var got []string
	run, err := Reader{Result: func(r *benchfmt.Result) {
		got = append(got, fmt.Sprint(Package(r), " ", r.Name, " ", r.Values[0].Value))
	}}.Read(strings.NewReader(text), "in.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(got, ", "), run
}

func TestPackageWithoutPkgLine(t *testing.T) {
	const run = "goos: linux\nBenchmarkX \t1\t5 B/op\nPASS\n"
	const bare = "BenchmarkX \t1\t5 B/op\n"
	for _, c := range []struct{ text, want string }{
		{
			"=== Test output for //a:t:\n" + run + "=== Test output for //b:t (shard 1 of 2):\n" + run,
			"//a:t X 5, //b:t X 5",
		},
		{"Executing tests from //:t\n" + run + "Executing tests from @@//b:t\n" + run, "//:t X 5, //b:t X 5"},
		{"Executing tests from //a:t\ngoos: linux\npkg: m/a\n" + bare, "m/a X 5"},
		{run + "ok  \tm/a\t1s\n" + run + "ok  \tm/b\t1s\n", "m/a X 5, m/b X 5"},
		{bare + "ok  \tm/a\t1s\nok  \tm/b\t1s\n" + bare, "m/a X 5,  X 5"},
		{run + run + "ok  \tm/b\t1s\n", " X 5, m/b X 5"},
	} {
		for name, collect := range collectors {
			if got, _ := readPackages(t, collect(c.text)); got != c.want {
				t.Errorf("%s: got %q, want %q from\n%s", name, got, c.want, c.text)
			}
		}
	}
}

func TestGotestsum(t *testing.T) {
	const (
		headA, headB   = "goos: linux\npkg: m/a\n", "goos: linux\npkg: m/x/a\n"
		firstA, firstB = "=== RUN   BenchmarkX\nBenchmarkX\nBenchmarkX \t9\t1 B/op\n", "BenchmarkX \t9\t3 B/op\n"
		restA, restB   = "BenchmarkX \t9\t2 B/op\n", "BenchmarkX \t9\t4 B/op\n"
		okA, okB       = "ok  \tm/a\t1s\n", "ok  \tm/x/a\t1s\n"
		summary        = "\n=== Failed\n=== FAIL: a BenchmarkX (unknown)\n" + firstA +
			"\n=== FAIL: x/a BenchmarkX (unknown)\npanic: recovered\n" + firstB + "\nDONE 2 tests, 2 failures in 1.2s\n"
		verbose   = headA + firstA + restA + okA + headB + firstB + restB + okB
		inOrder   = "m/a X 1, m/a X 2, m/x/a X 3, m/x/a X 4"
		firstLast = "m/a X 2, m/x/a X 4, m/a X 1, m/x/a X 3"
	)
	noPanic := strings.Replace(summary, "panic: recovered\n", "", 1)
	for _, c := range []struct{ format, text, want string }{
		{"standard-verbose", verbose + summary, inOrder},
		{"standard-json", strings.Join(events("m", verbose), "") + summary, inOrder},
		{"standard-quiet", headA + restA + okA + headB + restB + okB + summary, firstLast},
		{"testname", headA + restA + "PASS a\n" + headB + restB + "PASS x/a\n" + firstA + firstB + summary, firstLast},
		{"pkgname", "✓  a (1ms)\n✓  x/a (1ms)\n" + noPanic, "a X 1, x/a X 3"},
		{"github-actions", "::group::FAIL a.BenchmarkX (-1.00s)\n" + firstA + noPanic, "a X 1, x/a X 3"},
		{"twice", verbose + summary + verbose + summary, inOrder + ", " + inOrder},
	} {
		if got, run := readPackages(t, c.text); got != c.want || run.Ending != Passed || len(run.Faults()) > 0 {
			t.Errorf("%s: got %q, want %q; ending %d, faults %q", c.format, got, c.want, run.Ending, run.Faults())
		}
	}
	if _, run := readPackages(t, strings.Replace(noPanic, "unknown", "0.01s", 1)); run.Ending != Failed {
		t.Errorf("a real failure has the ending %d", run.Ending)
	}
	if _, run := readPackages(t, summary); run.Ending != Panicked {
		t.Errorf("a panic that only the summary shows has the ending %d", run.Ending)
	}
}

// benchfmt.Reader alone stops at a line of 64 KiB.
func TestThousandsOfUnits(t *testing.T) {
	var figures, want strings.Builder
	for i := range 8000 {
		fmt.Fprintf(&figures, "\t%12d bucket-%d", i, i)
		fmt.Fprintf(&want, " %d bucket-%d", i, i)
	}
	tooLong := "BenchmarkY \t1\t5 " + strings.Repeat("x", 70_000) + "\n"
	got, run := read(t, tooLong+"BenchmarkX \t1"+figures.String()+"\n")
	if len(got) != 1 || got[0] != "X"+want.String() {
		t.Errorf("got %.100q", got)
	}
	if len(run.Unreadable) != 1 || run.Unreadable[0].Line != 1 {
		t.Errorf("unreadable: %v", run.Unreadable)
	}
}

func TestLogThatEndsInNumbers(t *testing.T) {
	for _, log := range []string{
		"at 10:00:07 3 shelves", "10:00:07\t3 shelves", "worker 3 12 items", "id7 3 ns/op", "1 2 3", "1\t2\t3",
	} {
		// A print runs into a count that fills its column, and may make it too large for an int.
		got, run := read(t, "BenchmarkX \t"+log+"\nseed=12345678901234561000000000\t5 B/op\n")
		if diff := cmp.Diff([]string{"X 5 B/op"}, got); diff != "" || len(run.Faults()) > 0 {
			t.Errorf("%q: faults %q\n%s", log, run.Faults(), diff)
		}
	}
}
