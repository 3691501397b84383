package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// newProject returns a clone of a repository that holds testdata/project.
func newProject(t *testing.T) *project {
	t.Helper()
	if testing.Short() {
		t.Skip("builds test binaries")
	}
	repo := t.TempDir()
	check(t, os.CopyFS(repo, os.DirFS("testdata/project")))
	check(t, os.WriteFile(filepath.Join(repo, "go.mod"), []byte("module example.com/sum.v2\n\ngo 1.12\n"), 0o666))
	for _, args := range [][]string{
		{"init", "-q"},
		{"add", "-A"},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-qm", "base"},
	} {
		_, err := run(t.Context(), repo, "git", args...)
		check(t, err)
	}
	p, err := cloneProject(t.Context(), repo, ".", t.TempDir())
	check(t, err)
	check(t, p.survey(t.Context(), ".", []string{"./..."}))
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func find(t *testing.T, p *project, name string) benchmark {
	t.Helper()
	i := slices.IndexFunc(p.benchmarks, func(b benchmark) bool { return b.name == name })
	if i < 0 {
		t.Fatalf("no %s in %v", name, p.benchmarks)
	}
	return p.benchmarks[i]
}

func TestPadAndReset(t *testing.T) {
	p := newProject(t)
	check(t, p.pad())
	binary, err := p.build(t.Context(), p.packages[0], "padded")
	check(t, err)
	linked, err := os.ReadFile(binary)
	check(t, err)
	if !bytes.Contains(linked, []byte("sum%2ev2.init.0.func1")) {
		t.Error("the linker dropped the padding")
	}
	check(t, p.reset(t.Context()))
	patch, err := p.diff(t.Context())
	check(t, err)
	if len(patch) > 0 {
		t.Errorf("after a reset, this is left:\n%s", patch)
	}
}

func TestStaysInTheClone(t *testing.T) {
	p := newProject(t)
	if err := p.survey(t.Context(), ".", []string{"html"}); err == nil {
		t.Error("selected a package of the standard library")
	}
	if err := p.write(filepath.Join(p.scratch, "outside.go"), ""); err == nil {
		t.Error("wrote a file outside the clone")
	}
}

// Each of the project's benchmarks reports the time that it took by itself, so
// the surcharge can be told from a run of its own, however fast the machine.
func TestSurcharge(t *testing.T) {
	p := newProject(t)
	for _, test := range []struct {
		target    string
		period    int
		benchtime string
		want      float64
	}{
		{"BenchmarkOuter", 1, "1x", 2},
		{"BenchmarkSub/a/b", 1, "3x", 2},
		{"BenchmarkParallel", 1, "3x", 2},
		{"BenchmarkLoop", 1, "3x", 2},
		{"BenchmarkLoop", 4, "3x", 1},
		{"BenchmarkLoop", 4, "6x", 1 + 4.0/6},
	} {
		check(t, p.reset(t.Context()))
		target := find(t, p, test.target)
		check(t, p.surcharge(target, 1, test.period))
		binary, err := p.build(t.Context(), target.pkg, "slower")
		check(t, err)
		want := map[string]float64{}
		for _, b := range p.benchmarks {
			want[b.name] = 1
		}
		want[target.name] = test.want

		// A run that is interrupted as it ends seems to pay more, but none pays less.
		// So each benchmark has many runs in which to come near what it should pay.
		tooHigh := maps.Clone(want)
		for try := 0; try < 200 && len(tooHigh) > 0; try++ {
			args := []string{"-test.bench=.", "-test.cpu=1", "-test.benchtime=" + test.benchtime}
			found, err := results(t.Context(), target.pkg.Dir, binary, args...)
			check(t, err)
			for _, r := range found {
				total, _ := r.Value(timeUnit)
				own, _ := r.Value("own-sec/op")
				name, factor := "Benchmark"+r.Name.String(), total/own
				if factor < want[name]-0.01 {
					t.Fatalf("%+v: %s takes %.2f of its own time, want %.2f", test, name, factor, want[name])
				}
				if factor < want[name]+0.25 {
					delete(tooHigh, name)
				}
			}
		}
		if len(tooHigh) > 0 {
			t.Errorf("%+v: these never came down to their factors: %v", test, tooHigh)
		}
	}
}

func TestFindCalls(t *testing.T) {
	p := newProject(t)
	for _, test := range []struct {
		name     string
		want     map[string]float64
		parallel bool
	}{
		{"BenchmarkLoop", map[string]float64{"(*Total).AddAll": 1, "Total.plus": 3}, false},
		{"BenchmarkParallel", map[string]float64{"Double": 1}, true},
		{"BenchmarkSub/a", map[string]float64{}, false},
	} {
		functions, parallel, err := p.findCalls(t.Context(), find(t, p, test.name))
		check(t, err)
		got := map[string]float64{}
		for _, f := range functions {
			got[strings.TrimPrefix(f.symbol, "example.com/sum%2ev2.")] = f.calls
		}
		if !cmp.Equal(got, test.want) || parallel != test.parallel {
			t.Errorf("%s calls %v, parallel %t; want %v, %t", test.name, got, parallel, test.want, test.parallel)
		}
	}
}

func TestDecoys(t *testing.T) {
	p := newProject(t)
	b := find(t, p, "BenchmarkLoop")
	functions, _, err := p.findCalls(t.Context(), b)
	check(t, err)
	check(t, p.plant(functions[0], commonFaults[1], 1))
	n, err := p.addDecoys(functions[0], functions)
	check(t, err)
	_, err = p.build(t.Context(), b.pkg, "decoys")
	check(t, err)
	src, err := readSource(functions[0].src.file.Name())
	check(t, err)
	if n != 1 || strings.Count(src.text, "if false {") != 1 || !strings.Contains(src.text, commonFaults[1].code) {
		t.Errorf("%d decoys, want one beside the fault:\n%s", n, src.text)
	}
}

func TestFaultsCompile(t *testing.T) {
	p := newProject(t)
	functions, _, err := p.findCalls(t.Context(), find(t, p, "BenchmarkParallel"))
	check(t, err)
	for _, fault := range append([]fault{mutexFault}, commonFaults...) {
		check(t, p.plant(functions[0], fault, 1))
		listing, err := command(t.Context(), p.dir, "go", "build", "-gcflags=-S").CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", fault.name, err, listing)
		}
		_, code, _ := strings.Cut(string(listing), ".Double STEXT")
		code, _, _ = strings.Cut(code, "STEXT")
		if !strings.Contains(code, "gatetrialSize") || !strings.Contains(code, "gatetrialSink") {
			t.Errorf("%s: the compiler dropped the fault:\n%s", fault.name, code)
		}
	}
}
