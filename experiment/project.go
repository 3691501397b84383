package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// suite lists the benchmarks, each after its package in the standard library.
var suite = []string{
	"container/heap.Dup",
	"encoding/base32.Decode", "encoding/base32.Encode",
	"encoding/csv.Read", "encoding/csv.Write",
	"encoding/pem.Decode", "encoding/pem.Encode",
	"html.Escape", "html.EscapeNone", "html.Unescape",
}

const module = "trial"

// selection returns the suite's packages, and its pattern for -bench.
func selection() (packages []string, pattern string) {
	var names []string
	for _, benchmark := range suite {
		pkg, name, _ := strings.Cut(benchmark, ".")
		packages, names = append(packages, pkg), append(names, name)
	}
	return slices.Compact(packages), "^Benchmark(" + strings.Join(names, "|") + ")$"
}

// newProject commits a copy of the suite's packages to a new repository in dir.
func newProject(ctx context.Context, dir string) error {
	goroot, err := run(ctx, ".", "go", "env", "GOROOT")
	if err != nil {
		return err
	}
	packages, _ := selection()
	for _, pkg := range packages {
		from := filepath.Join(string(bytes.TrimSpace(goroot)), "src", pkg)
		if err := os.CopyFS(filepath.Join(dir, pkg), os.DirFS(from)); err != nil {
			return err
		}
		if err := os.RemoveAll(filepath.Join(dir, pkg, "template")); err != nil { // html's is another package
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+module+"\n\ngo 1.26\n"), 0o666); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "-q"},
		{"add", "-A"},
		{"-c", "user.name=experiment", "-c", "user.email=experiment@example.com", "commit", "-qm", "base"},
	} {
		if _, err := run(ctx, dir, "git", args...); err != nil {
			return err
		}
	}
	return nil
}

// pad adds a random amount of code and data to every package. No benchmark runs
// it, but the linker must keep it, so everything else moves.
func pad(dir string) error {
	packages, _ := selection()
	for _, pkg := range packages {
		source := fmt.Appendf(nil, "package %s\n\nvar padding [%d]int\n\nvar padders []func()\n", path.Base(pkg), 100+rand.N(1000))
		for range 1 + rand.N(20) {
			body := strings.Repeat("padding[padding[0]%100]++\n", 1+rand.N(30))
			source = fmt.Appendf(source, "\nfunc init() { padders = append(padders, func() {\n%s}) }\n", body)
		}
		if err := os.WriteFile(filepath.Join(dir, pkg, "a_padding.go"), source, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// slowWrapper spins for 15% of the time that a benchmark took. It allocates
// nothing, so only the time can give it away.
const slowWrapper = `package %s

import (
	"testing"
	"time"
)

func Benchmark%s(b *testing.B) {
	original%[2]s(b)
	b.StartTimer()
	for start, extra := time.Now(), b.Elapsed()*15/100; time.Since(start) < extra; {
	}
}
`

// slowDown makes one benchmark of the suite 15% slower.
func slowDown(dir, benchmark string) error {
	pkg, name, _ := strings.Cut(benchmark, ".")
	files, err := filepath.Glob(filepath.Join(dir, pkg, "*_test.go"))
	if err != nil {
		return err
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if before, after, ok := strings.Cut(string(source), "func Benchmark"+name+"("); ok {
			if err := os.WriteFile(file, []byte(before+"func original"+name+"("+after), 0o666); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, pkg, "slow_test.go"), fmt.Appendf(nil, slowWrapper, path.Base(pkg), name), 0o666)
		}
	}
	return fmt.Errorf("this version of Go has no benchmark %s", benchmark)
}
