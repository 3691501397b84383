package benchfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// expand turns tabs into blanks, as a terminal does.
func expand(line string) string {
	var b strings.Builder
	for _, c := range line {
		if c == '\t' {
			b.WriteString(strings.Repeat(" ", 8-b.Len()%8))
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

// wrap breaks each line of text wherever cut says, until it fits.
func wrap(text string, width int, prepare, trim form, cut func(line string, width int) int) string {
	var b strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		line = prepare(line)
		for len(line) > width {
			at := cut(line, width)
			b.WriteString(trim(line[:at]) + "\n")
			line = line[at:]
		}
		b.WriteString(trim(line) + "\n")
	}
	return b.String()
}

func TestWrappedLinesDropNothingInSilence(t *testing.T) {
	cuts := map[string]func(string, int) int{
		"anywhere": func(_ string, width int) int { return width },
		"at a blank": func(line string, width int) int {
			if i := strings.LastIndexAny(line[:width], " \t"); i > 0 {
				return i + 1
			}
			return width
		},
	}
	for _, rest := range []string{
		"",
		"\t      64 B/op\t     200 allocs/op",
		"\t 833.37 MB/s",
		"\t        60.10 hit-%",
		"\t      1200 p99\t      64 B/op\t       2 allocs/op",
		"\t         5.000 requests/s\t      1200 p99-ms\t      5000 99.9",
	} {
		text := "goos: linux\n"
		for _, name := range []string{"BenchmarkEncodeSomething/format=json/size=1024-8", "BenchmarkDecode-8"} {
			text += strings.Repeat(fmt.Sprintf("%-48s\t  100000\t      1473 ns/op%s\n", name, rest), 3)
		}
		text += "PASS"
		want, _ := read(t, text)
		for width := minWidth; width < 170; width++ {
			for where, cut := range cuts {
				for _, prepare := range []form{unchanged, expand} {
					for _, trim := range []form{unchanged, strings.TrimSpace} {
						wrapped := wrap(text, width, prepare, trim, cut)
						got, run := read(t, wrapped)
						if !slices.Equal(got, want) && len(run.Unreadable) == 0 {
							t.Errorf("wrapped %s at %d, with no fault:\n%s", where, width, wrapped)
						}
					}
				}
			}
		}
	}
}

func TestWrappedOwnUnitOfSingleResult(t *testing.T) {
	const result = "BenchmarkX-8 \t  100000\t      1473 ns/op"
	for _, text := range []string{
		result + "\n5.000 requests/s\n",
		result + "\n      1200 p99-ms\n",
		result + "\t         5.000 requ\nests/s\n",
		"Unit hits better=higher\n" + result + "\n5.000 hits\n",
		"Unit hits assume=exact\n" + result + "\t         5.000 hi\nts\n",
		"BenchmarkA-8 \t1\t1 ns/op\t5.000 hits\n" + result + "\n5.000 hits\n",
	} {
		for _, f := range []form{unchanged, collectors["indented"]} {
			if _, run := read(t, f("goos: linux\n"+text+"PASS\n")); len(run.Unreadable) != 1 {
				t.Errorf("faults %q in:\n%s", run.Faults(), f(text))
			}
		}
	}
}

func TestLogAfterResultIsNoWrap(t *testing.T) {
	for _, result := range []string{
		"BenchmarkX-8 \t  100000\t      1473 ns/op\n",
		"BenchmarkX-8 \t  100000\t      1473 ns/op\t         5.000 hits\n",
	} {
		for _, log := range []string{
			"3 shelves", "1000 items", "  1000 items", "5 hits", "1.234 seconds", "42", "done", "/tmp/x",
			"1 2 3", "0 errors",
			"2027/01/02 10:00:00 3 shelves", "took 12 ms/op", "Benchmark", "Benchmark 3 of 5", "Benchmark\tTime",
			"Benchmark results", "Unit tests passed n=3", "Units are better now", "PASS rate", "DONE 3 tests",
		} {
			// As under -v, where a benchmark's prints come before each result.
			got, run := read(t, "goos: linux\n"+strings.Repeat(log+"\n"+result, 3)+"PASS\n")
			if len(got) != 3 || len(run.Faults()) > 0 {
				t.Errorf("%q: %d results, faults %q", log, len(got), run.Faults())
			}
			// As between benchmarks that run once.
			got, run = read(t, "goos: linux\n"+result+log+"\n"+strings.Replace(result, "X", "Y", 1)+log+"\nPASS\n")
			if len(got) != 2 || len(run.Faults()) > 0 {
				t.Errorf("%q, once: %d results, faults %q", log, len(got), run.Faults())
			}
		}
	}
}
