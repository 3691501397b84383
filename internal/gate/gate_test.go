package gate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// results returns a line for each value, which stands for ? in the pattern.
func results(pattern string, values ...float64) string {
	var text strings.Builder
	for _, v := range values {
		text.WriteString("Benchmark" + strings.ReplaceAll(pattern, "?", fmt.Sprint(v)) + "\n")
	}
	return text.String()
}

// times returns five samples of a time, with 1% noise.
func times(name string, ns float64) string {
	return results(name+" 1 ? ns/op", ns*0.99, ns, ns, ns, ns*1.01)
}

func judgeText(t *testing.T, g Gate, before, after string) *Report {
	t.Helper()
	var saved [2]Saved
	for i, text := range []string{before, after} {
		var err error
		reader := benchfile.Reader{Result: saved[i].Add}
		saved[i].Run, err = reader.Read(strings.NewReader(text), fmt.Sprint("file", i))
		if err != nil {
			t.Fatal(err)
		}
	}
	return g.JudgeSaved(&saved[0], &saved[1])
}

func writePolicy(t testing.TB, text string) string {
	file := filepath.Join(t.TempDir(), "policy.toml")
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestVerdicts(t *testing.T) {
	policy := func(text string) Gate {
		p, err := ReadPolicy(writePolicy(t, text))
		if err != nil {
			t.Fatal(err)
		}
		return Gate{Policy: p}
	}
	const (
		exact     = "Unit w-ns/op assume=exact\n"
		linux     = "goos: linux\n"
		allocs    = "A 1 ? allocs/op"
		unmatched = "[[rule]]\nfilter = '.name:Z'\n"
		twoRules  = "threshold = 1\n[[rule]]\nthreshold = '2%'\n" +
			"[[rule]]\nfilter = '.name:A .unit:ns/op'\nthreshold = 40"
		budget = "[[budget]]\nunit = 'ns/op'\n"
	)
	a100, a130 := times("A", 100), times("A", 130)
	scattered := results("A 1 ? ns/op", 80, 95, 110, 130, 150)
	for _, c := range []struct {
		name          string
		gate          Gate
		before, after string
		verdict       Verdict
		statuses      string // in the report's order
	}{
		{"slower", Gate{}, a100, a130, Fail, "regressed"},
		{"faster", Gate{}, a130, a100, Pass, "improved"},
		{"under the threshold", Gate{}, a100, times("A", 104), Pass, "fine"},
		{"wider threshold", Gate{Threshold: &Percent{0.4}}, a100, a130, Pass, "fine"},
		{"at the threshold", Gate{}, results(allocs, 100), results(allocs, 105), Pass, "fine"},
		{
			"rate fell", Gate{}, results("A 1 ? ops/s", 9, 9, 9, 9, 9), results("A 1 ? ops/s", 8, 8, 8, 8, 8),
			Fail, "regressed",
		},
		{
			"rate fell to zero", Gate{}, results("A 1 ? ops/s", 9, 9, 9, 9, 9), results("A 1 ? ops/s", 0, 0, 0, 0, 0),
			Fail, "regressed",
		},
		{"negative values", Gate{}, times("A", -100), times("A", -50), Fail, "regressed"},
		{"unclear", Gate{}, a100, scattered, Pass, "unclear"},
		{"unclear and strict", Gate{Strict: true}, a100, scattered, Inconclusive, "unclear"},
		{"unclear and alarming", Gate{}, a100, results("A 1 ? ns/op", 50, 60, 160, 300, 400), Inconclusive, "unclear"},
		{
			"accepted", Gate{Accept: pattern(t, "^BenchmarkA$")},
			times("A-8", 100) + times("B-8", 100), times("A-8", 130) + times("B-8", 130), Fail, "regressed accepted",
		},
		{"trouble wins", Gate{}, a100 + times("B", 1), a130, Inconclusive, "regressed unjudged"},
		{"removed on purpose", Gate{Removed: pattern(t, "B$")}, a100 + times("B", 1), a100, Pass, "removed fine"},
		{"added", Gate{}, a100, a100 + times("B", 1), Pass, "added fine"},
		{"nothing to judge", Gate{}, results("A 1 ? shelves", 1), results("A 1 ? shelves", 9), Inconclusive, "shown"},
		{"four times", Gate{}, a100, results("A 1 ? ns/op", 100, 100, 100, 100), Inconclusive, "unjudged"},
		{"one NaN", Gate{}, a100, a100 + "BenchmarkA 1 NaN ns/op\n", Inconclusive, "unjudged"},
		{"infinite", Gate{}, a100, a100 + "BenchmarkA 1 +Inf ns/op\n", Inconclusive, "unjudged"},

		{"exact", Gate{}, exact + results("A 1 ? w-ns/op", 1000), results("A 1 ? w-ns/op", 1001), Fail, "regressed"},
		{
			"exact with a threshold", Gate{Threshold: &Percent{0.01}},
			exact + results("A 1 ? w-ns/op", 1000), results("A 1 ? w-ns/op", 1001), Pass, "fine",
		},
		{
			"exact that varies", Gate{},
			exact + results("A 1 ? w-ns/op", 1000, 1001), results("A 1 ? w-ns/op", 1010, 1011), Pass, "fine",
		},
		{"first allocation", Gate{}, results(allocs, 0), results(allocs, 1), Fail, "regressed"},
		{
			"first allocation, noisy", Gate{}, results(allocs, 0, 0, 0, 0, 0), results(allocs, 3, 4, 3, 4, 3),
			Fail, "regressed",
		},
		{
			"allocations flicker", Gate{Strict: true}, results(allocs, 0, 0, 0, 1, 1), results(allocs, 0, 0, 1, 1, 1),
			Pass, "fine",
		},
		{
			"a few bytes", Gate{}, results("A 1 ? B/op 0 allocs/op", 0), results("A 1 ? B/op 0 allocs/op", 3),
			Pass, "fine fine",
		},
		{
			"many bytes", Gate{}, results("A 1 ? B/op 0 allocs/op", 0), results("A 1 ? B/op 0 allocs/op", 300),
			Fail, "regressed fine",
		},
		{
			"a larger allocation", Gate{}, results("A 1 ? B/op 1 allocs/op", 8), results("A 1 ? B/op 1 allocs/op", 16),
			Fail, "regressed fine",
		},

		{"other cpu", Gate{}, "cpu: a\n" + a100, "cpu: b\n" + a100, Inconclusive, "unjudged"},
		{"other cpu anyway", Gate{AnyMachine: true}, "cpu: a\n" + a100, "cpu: b\n" + a130, Fail, "regressed"},
		{"cpu on one side", Gate{}, "cpu: a\n" + a100, a100, Pass, "fine"},
		{
			"two cpus on one side", Gate{}, "cpu: a\n" + a100 + "cpu: b\n" + a100, "cpu: a\n" + a100,
			Inconclusive, "unjudged",
		},
		{"other suffix", Gate{}, times("A-8", 100), times("A-16", 100), Inconclusive, "unjudged"},
		{"one core", Gate{}, linux + times("A-8", 100), linux + a100, Inconclusive, "unjudged"},
		{"suffix on one side", Gate{}, times("A-8", 100), a130, Fail, "regressed"},
		{
			"counts across suffixes", Gate{}, results("A/n-16-8 1 ? B/op", 50) + results("A/n-64-8 1 ? B/op", 90),
			results("A/n-16 1 ? B/op", 90) + results("A/n-64 1 ? B/op", 90), Fail, "regressed fine",
		},
		{
			"a size is no suffix", Gate{},
			times("A/n-16", 1) + times("A/n-64", 1), times("A/n-16", 1) + times("A/n-99", 1),
			Inconclusive, "unjudged added fine",
		},
		{"bare baseline", Gate{}, a100, linux + "pkg: a\n" + a100 + "PASS\n", Pass, "fine"},
		{"killed baseline", Gate{}, linux + a100, linux + a100 + "PASS\n", Inconclusive, "fine"},
		{
			"units disagree", Gate{}, "Unit ns/op better=lower\n" + a100, "Unit ns/op better=higher\n" + a100,
			Inconclusive, "fine",
		},

		{"later rule wins", policy(twoRules), a100 + times("B", 100), a130 + times("B", 130), Fail, "regressed fine"},
		{
			"direction", policy("[[rule]]\nunit = 'shelves'\nbetter = 'higher'"),
			results("A 1 ? shelves", 9), results("A 1 ? shelves", 1), Fail, "regressed",
		},
		{
			"ignored", policy("[[rule]]\nfilter = 'pkg:b'\nignore = true"),
			"pkg: a\n" + a100 + "pkg: b\n" + a100, "pkg: a\n" + a100, Pass, "ignored fine",
		},
		{"within budget", policy(budget + "max = '0.1 µs'"), a100, a100, Pass, "fine"},
		{"over budget", policy(budget + "max = 99"), a100, a100, Fail, "fine"},
		{"under a floor", policy(budget + "min = 101.5"), a100, a100, Fail, "fine"},
		{
			"no allocations", policy("[[budget]]\nunit = 'allocs/op'\nmax = 0"), results(allocs, 1), results(allocs, 1),
			Fail, "fine",
		},
		{"strict rule for nothing", policy(unmatched + "threshold = 2"), a100, a100, Inconclusive, "fine"},
		{"direction for nothing", policy(unmatched + "better = 'higher'"), a100, a100, Inconclusive, "fine"},
		{"lax rule for nothing", policy(unmatched + "threshold = 20"), a100, a100, Pass, "fine"},
		{
			"strict rule for another part", Gate{Policy: policy(unmatched + "threshold = 2").Policy, Partial: true},
			a100, a100, Pass, "fine",
		},
		{
			"doubt beside a regression", Gate{Strict: true}, a100 + times("B", 100), scattered + times("B", 130),
			Fail, "regressed unclear",
		},
		{
			"allocations not measured", Gate{},
			exact + results("A 1 ? w-ns/op 0 B/op", 1), results("A 1 ? w-ns/op 0 B/op", 1), Pass, "ignored fine",
		},
		{"budget for nothing", policy(budget + "filter = '.name:Z'\nmax = 1"), a100, a100, Inconclusive, "fine"},
	} {
		r := judgeText(t, c.gate, c.before, c.after)
		var statuses []string
		for _, row := range r.sorted() {
			statuses = append(statuses, string(row.Status))
		}
		if got := strings.Join(statuses, " "); r.Verdict() != c.verdict || got != c.statuses {
			t.Errorf("%s: %v, %s; want %v, %s\n%v", c.name, r.Verdict(), got, c.verdict, c.statuses, r.allTroubles())
		}
	}
}

func TestPolicyErrors(t *testing.T) {
	for text, want := range map[string]string{
		"[[rule]]\ntreshold = 5\n[[rule]]\nthreshold = 5":       `:2: unknown key "rule.treshold"`,
		"\n[[budgets]]\nmax = 1":                                `:2: unknown key "budgets"`,
		"[[rule]]\nthreshold = 'x'\n[[rule]]\nthreshold = '5%'": ":2: threshold \"x\" is not a percentage",
		"threshold = 0.05":                                      "threshold 0.05 is ambiguous: write 5% or 0.05%",
		"threshold = -5":                                        `"-5" is not a percentage`,
		"[[rule]]\nbetter = 'up'":                               `:2: better is "lower" or "higher"`,
		"[[rule]]\nfilter = 'Encode'":                           ":2: a filter is written",
		"[[rule]]\nignore = 'yes'":                              ":2: ",
		"[[budget]]\nmax = '5 parsecs'":                         ":2: limit",
		"[[budget]]\nmax = 1":                                   "needs a unit",
		"[[budget]]\nunit = 'B/op'":                             "needs max or min",
		"[[budget]]\nunit = 'B/op'\nmax = '1ms'":                "does not fit its unit",
		"[[rule]]\n[rule.filter]":                               "needs a string",
		"[[budget]]\nunit = 'B/op'\nmax = {}":                   "needs max or min",
	} {
		if _, err := ReadPolicy(writePolicy(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzPolicy checks that any policy that loads can be applied.
func FuzzPolicy(f *testing.F) {
	f.Add("threshold = 5\n[[rule]]\nfilter = '.name:A'\nbetter = 'higher'\n[[budget]]\nunit = 'ns/op'\nmax = '1ms'\n")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ReadPolicy(writePolicy(t, text)); err == nil {
			if r := judgeText(t, Gate{Policy: p}, times("A", 100), times("A", 100)); r.count(Regressed) > 0 {
				t.Error("a run regressed against itself")
			}
		}
	})
}
