package waitcheck_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/waitbench/waitbench/internal/find/load"
	"github.com/waitbench/waitbench/waitcheck"
)

// The test data is in this module, so that it uses the real package loop.
const (
	usual = "./waitcheck/testdata/usual"
	minor = "./waitcheck/testdata/minor"
)

func moduleRoot(t *testing.T) string {
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestAnalyzer(t *testing.T) {
	if err := analysis.Validate([]*analysis.Analyzer{waitcheck.Analyzer}); err != nil {
		t.Fatal(err)
	}
	analysistest.Run(t, moduleRoot(t), waitcheck.Analyzer, usual)
}

func TestLibraryClients(t *testing.T) {
	analysistest.Run(t, filepath.Join(analysistest.TestData(), "modules", "app"), waitcheck.Analyzer, "./...")
}

// With -all, what has to wait must still pass in silence.
func TestAll(t *testing.T) {
	setAll := func(value string) {
		if err := waitcheck.Analyzer.Flags.Set("all", value); err != nil {
			t.Fatal(err)
		}
	}
	setAll("true")
	defer setAll("false")
	analysistest.Run(t, moduleRoot(t), waitcheck.Analyzer, usual, minor)
}

// report find has a loader of its own, and must find the same.
func TestSameAsReportFind(t *testing.T) {
	findings, err := load.Findings(t.Context(), moduleRoot(t), usual, minor)
	if err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%s:%d minor=%t", f.InModule, f.Position.Line, f.IsMinor()))
	}
	files, _ := filepath.Glob("testdata/*/*.go")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if strings.Contains(line, "// want") {
				isMinor := filepath.Base(filepath.Dir(file)) == "minor"
				want = append(want, fmt.Sprintf("waitcheck/%s:%d minor=%t", filepath.ToSlash(file), i+1, isMinor))
			}
		}
	}
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

// The suite's own styles are a key that was not written for the analyzer.
func TestScenarios(t *testing.T) {
	findings, err := load.Findings(t.Context(), moduleRoot(t), "./scenarios")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range findings {
		if !f.IsMinor() {
			got = append(got, f.Function)
		}
	}
	slices.Sort(got)
	want := []string{
		"blocksSequential", "dependentSequential", "eachItemSequential", "forEachUnawaited", "heightSequential",
		"heightSequentialGo", "interleaveSequential", "manyItemsSequential", "nodesSequential", "twoWaitsSequential",
		"walletSequential",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("functions with findings (-want +got):\n%s", diff)
	}
}
