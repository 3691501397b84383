package benchfile

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"
	"golang.org/x/text/encoding/unicode"
)

const plain = `clock: real
go: go1.26.0
Unit hit-% better=higher
goos: linux
goarch: amd64
pkg: example.com/shop
cpu: Example CPU @ 3.00GHz
BenchmarkCheckout-8   	  200000	      1473 ns/op	       0 B/op
BenchmarkCheckout-8   	  200000	         0 ns/op	      16 B/op
# wait: BenchmarkCheckout 1 2 ns/op
BenchmarkSearch/terms=3-8   	10000000	        29.5 ns/op	        60.1 hit-%
PASS
ok  	example.com/shop	12.345s
`

// read returns all that a Reader gives for text, a line each.
func read(t testing.TB, text string) ([]string, *Run) {
	t.Helper()
	var got []string
	run, err := Reader{
		Result: func(r *benchfmt.Result) {
			line := r.Name.String()
			for _, v := range r.Values {
				line += fmt.Sprintf(" %.4g %s", v.Value, v.Unit)
			}
			for _, c := range r.Config {
				line += fmt.Sprintf(" %s=%s", c.Key, c.Value)
			}
			got = append(got, line)
		},
		Comment: func(text string) { got = append(got, "#"+text) },
	}.Read(strings.NewReader(text), "in.txt")
	if err != nil {
		t.Fatal(err)
	}
	return got, run
}

func TestPlain(t *testing.T) {
	const config = " clock=real go=go1.26.0 goos=linux goarch=amd64 pkg=example.com/shop cpu=Example CPU @ 3.00GHz"
	want := []string{
		"Checkout-8 1.473e-06 sec/op 0 B/op" + config,
		"Checkout-8 0 sec/op 16 B/op" + config,
		"#wait: BenchmarkCheckout 1 2 ns/op",
		"Search/terms=3-8 2.95e-08 sec/op 60.1 hit-%" + config,
	}
	got, _ := read(t, plain)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

type form func(string) string

func replace(pattern, with string) form {
	return func(s string) string { return regexp.MustCompile(pattern).ReplaceAllString(s, with) }
}

// prefixed puts format before each line; its number grows, so its width varies.
func prefixed(format string) form {
	return func(s string) string {
		var b strings.Builder
		n := 1
		for line := range strings.Lines(s) {
			n = n*3%99991 + 1
			b.WriteString(strings.ReplaceAll(format, "%d", fmt.Sprint(n)) + line)
		}
		return b.String()
	}
}

func events(pkg, text string) []string {
	var lines []string
	for _, piece := range regexp.MustCompile(`[^\t\n]*[\t\n]`).FindAllString(text, -1) {
		quoted, _ := json.Marshal(piece)
		lines = append(lines, fmt.Sprintf(`{"Action":"output","Package":%q,"Output":%s}`+"\n", pkg, quoted))
	}
	return lines
}

func unchanged(s string) string { return s }

const (
	nameAndTab = `(?m)^(Benchmark\S+)( +\t)`

	testLog    = "    shop_test.go:31: BenchmarkLogged 1 2 ns/op\n        BenchmarkLogged 1 3 ns/op\n"
	logs       = "2027/01/02 10:00:00 3 shelves\nlevel: info\ncpu: 45%\nworker 3 12 items\n"
	lookalikes = "connecting: db\ncpu: 45%\nBenchmarking 3 shelves\nUnit tests passed\n"
)

var (
	prints = map[string]form{
		"quiet":           unchanged,
		"verbose":         replace(nameAndTab, "$1\n"+testLog+"$1 1\n$1 100\nstate: ready\n$1$2"),
		"logs inside":     replace(nameAndTab, "${1}${2}"+logs),
		"logs around":     replace(nameAndTab, "seed: 42\n${1}${2}seed: 43\n"),
		"logs between":    replace(`(?m)^BenchmarkSearch`, lookalikes+"$0"),
		"print before":    replace(nameAndTab, "warming up...$0"),
		"print inside":    replace(nameAndTab, "${0}loaded 3 shelves..."),
		"prints its name": replace(nameAndTab, "$1 1\n$0$1 100\n$1 10000\n"),
		"logs JSON":       replace(nameAndTab, `$0{"level":"info","Action":"run"}`+"\n10%\r100%\r"),
		"tests first":     replace(`^`, "=== RUN   TestServe\nport: 8080\n--- PASS: TestServe (0.00s)\n"),
		"logged panic":    replace(nameAndTab, "${0}panic: recovered\n"),
		"downloads":       replace(`^`, "go: downloading example.com/till v1.0.0\nshell: bash\n##[endgroup]\n"),
		"long line":       replace(`(?m)^BenchmarkSearch.*?\t`, "${0}"+strings.Repeat("x", 70_000)+"\n"),
	}
	wrappers = map[string]form{
		"text":   unchanged,
		"colour": replace(`Benchmark\S+|PASS|ns/op`, "\x1b[1;32m$0\x1b[0m"),
		"json":   func(s string) string { return strings.Join(events("shop", s), "") },
	}
	collectors = map[string]form{
		"none":         unchanged,
		"indented":     prefixed("    "),
		"tab":          prefixed("\t"),
		"quoted":       prefixed("> "),
		"actions":      prefixed("2027-01-02T10:00:00.%dZ "),
		"gh":           prefixed("Benchmark (ubuntu)\tRun BenchmarkAll\t2027-01-02T10:00:00.%dZ "),
		"compose":      prefixed("\x1b[36mbench-1  | \x1b[0m"),
		"docker build": prefixed("#8 %d.5 "),
		"kubectl":      prefixed("[pod/bench-%d/go] "),
		"gitlab":       prefixed("2027-01-02T10:00:00.%dZ 01O "),
		"jenkins":      prefixed("[2027-01-02T10:00:00.%dZ] "),
		"journal":      prefixed("Jan  2 10:00:00 host go[%d]: "),
		"ids":          func(s string) string { return strings.Replace(prefixed("[a%d] ")(s), "[a", "[", 5) },
		"key":          prefixed("stdout: "),
		"no blank":     prefixed("run.log:%d:"),
	}
	encodings = map[string]form{
		"bom":  replace(`^`, "\ufeff"),
		"crlf": replace(`\n`, "\r\n"),
		"utf16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	}
)

func checkSameAsPlain(t *testing.T, name, text string) {
	t.Helper()
	want, _ := read(t, plain)
	got, run := read(t, text)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: %s", name, diff)
	}
	if run.Ending != Passed || len(run.Unreadable) > 0 || run.Units.GetBetter("hit-%") != 1 {
		t.Errorf("%s: ending %d, unreadable %v, units %v", name, run.Ending, run.Unreadable, run.Units)
	}
}

func TestEveryMixOfFormsReadsAsPlain(t *testing.T) {
	for p, printing := range prints {
		for w, wrap := range wrappers {
			text := wrap(printing(plain))
			for c, collect := range collectors {
				checkSameAsPlain(t, p+", "+w+", "+c, collect(text))
			}
			for e, encode := range encodings {
				checkSameAsPlain(t, p+", "+w+", "+e, encode(collectors["actions"](text)))
			}
		}
	}
}

func TestTabsTurnedToSpaces(t *testing.T) {
	for _, p := range []string{"quiet", "verbose", "logs inside", "print before"} {
		checkSameAsPlain(t, p, strings.ReplaceAll(prints[p](plain), "\t", "    "))
	}
}

func TestVerboseAnnouncesOnce(t *testing.T) {
	const each = "BenchmarkX 1\nBenchmarkX 100\n.    x_test.go:3: a\n" +
		"        BenchmarkLogged 1 2 B/op\nBenchmarkX-8 \t100\t5 B/op\n"
	got, run := read(t, "BenchmarkX\n"+each+each)
	if diff := cmp.Diff([]string{"X-8 5 B/op", "X-8 5 B/op"}, got); diff != "" || len(run.Unreadable) > 0 {
		t.Error(diff, run.Unreadable)
	}
}

func TestInterleavedPackages(t *testing.T) {
	a := events("a", "pkg: a\nBenchmarkX \t1\t1 B/op\nPASS\n")
	b := events("b", "pkg: b\nBenchmarkY \t1\t2 B/op\nPASS\n")
	var text strings.Builder
	for i := range a {
		text.WriteString(a[i] + b[i])
	}
	got, _ := read(t, text.String())
	if diff := cmp.Diff([]string{"X 1 B/op pkg=a", "Y 2 B/op pkg=b"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestConfigurationBetweenResults(t *testing.T) {
	got, _ := read(t, "goos: linux\nnote: a\nBenchmarkX 1 1 B/op\nnote: b\nBenchmarkX 1 2 B/op\n"+
		"\nsize: 3\nnote:\nBenchmarkX 1 3 B/op")
	want := []string{"X 1 B/op goos=linux note=a", "X 2 B/op goos=linux note=b", "X 3 B/op goos=linux size=3"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestEndings(t *testing.T) {
	const head = "goos: linux\nBenchmarkX-8 \t1\t5 ns/op\n"
	for _, c := range []struct {
		text       string
		ending     Ending
		unreadable string // line numbers
	}{
		{head + "PASS\n", Passed, "[]"},
		{head + "ok  \tshop\t1.2s\n", Passed, "[]"},
		{"BenchmarkX 1 5 ns/op\n", Unmarked, "[]"},
		{head, Stopped, "[]"},
		{head + "PASS\n" + head, CutOff, "[]"},
		{head + head + "PASS\n", CutOff, "[]"},
		{head + "BenchmarkX-8 \t", CutOff, "[3]"},
		{head + "BenchmarkX-8 \t1\t5", CutOff, "[3]"},
		{head + "BenchmarkX-8 \t1\t5 ns/", CutOff, "[3]"},
		{head + "BenchmarkX-8 \t1\t1,5 ns/op\nBenchmarkX 1 five ns/op\nPASS\n", Passed, "[3 4]"},
		{head + "  100\t5 ns/op\nPASS\n", Passed, "[3]"},
		{head + "Unit x better=lower\nUnit x better=higher\nPASS\n", Passed, "[4]"},
		{head + `{"Action":"output","Output":"Bench`, Stopped, "[3]"},
		{head + "BenchmarkX-8 \t--- FAIL: BenchmarkX-8\nPASS\n", Failed, "[]"},
		{"FAIL\tshop [build failed]\n" + head + "PASS\n", Failed, "[]"},
		{head + "BenchmarkX-8 \tpanic: nil\n\ngoroutine 7 [running]:\nFAIL\tshop\t1s\n" +
			head + "PASS\n", Panicked, "[]"},
		{head + "fatal error: out of memory\n", Panicked, "[]"},
	} {
		for name, collect := range collectors {
			_, run := read(t, collect(c.text))
			lines := []int{}
			for _, err := range run.Unreadable {
				lines = append(lines, err.Line)
			}
			if run.Ending != c.ending || fmt.Sprint(lines) != c.unreadable {
				t.Errorf("%s %q: ending %d, unreadable %v; want %d, %s",
					name, c.text, run.Ending, lines, c.ending, c.unreadable)
			}
		}
	}
}

func TestMentions(t *testing.T) {
	_, run := read(t, "pkg: shop\n--- FAIL: BenchmarkA/x-8\n    --- SKIP: BenchmarkB\n")
	want := [][]Mention{{{"shop", "BenchmarkA/x-8", 2}}, {{"shop", "BenchmarkB", 3}}}
	if diff := cmp.Diff(want, [][]Mention{run.Failed, run.Skipped}); diff != "" {
		t.Error(diff)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestEndlessLineIsRefused(t *testing.T) {
	_, err := Reader{}.Read(io.MultiReader(strings.NewReader("PASS\n"), endless{}), "in.txt")
	if err == nil || !strings.Contains(err.Error(), "in.txt:2: line is longer than 64 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestPublicFilesReadInFull(t *testing.T) {
	files, _ := filepath.Glob("../../../shared/benchfiles/wild/*.*")
	if len(files) == 0 {
		t.Skip("../shared/benchfiles is absent")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Count(strings.ReplaceAll(string(data), "\x00", ""), " ns/op")
		if got, run := read(t, string(data)); len(got) != want || len(run.Unreadable) > 0 {
			t.Errorf("%s: %d results, want %d; unreadable: %v", file, len(got), want, run.Unreadable)
		}
	}
}

// FuzzRead checks that no text before a run hides its results.
func FuzzRead(f *testing.F) {
	f.Add(plain)
	f.Add(wrappers["json"](plain))
	f.Add(collectors["gh"](prints["logs inside"](plain)))
	f.Fuzz(func(t *testing.T, text string) {
		read(t, text)
		got, _ := read(t, "\n"+text+"\nBenchmarkLast-8 \t1\t7 B/op\n")
		if !strings.Contains(strings.Join(got, "\n"), "Last-8 7 B/op") {
			t.Errorf("the last result is missing from %q", got)
		}
	})
}

// The preview skims a benchmark's further samples. It must still see a print among them.
func TestAPrintAmongSamplesIsNoConfiguration(t *testing.T) {
	const sample = "BenchmarkA-2 \t 100\t 5 ns/op\n"
	for _, printed := range []string{"level: info", "level: 3 hits/op", "3 hits/op\nlevel: info"} {
		results, run := Parse([]byte("level: info\ngoos: linux\n" + sample + sample +
			"BenchmarkA-2 \t" + printed + "\n 100\t 5 ns/op\n" + sample + "PASS\n"))
		if len(results) != 4 || len(run.Faults()) > 0 {
			t.Fatalf("%q: %d results, and the faults %q", printed, len(results), run.Faults())
		}
		if level := results[0].GetConfig("level"); level != "" {
			t.Errorf("%q: the log %q is taken for configuration", printed, level)
		}
	}
}
