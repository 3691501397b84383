package waitcheck

import (
	"golang.org/x/tools/go/analysis"

	"github.com/waitbench/waitbench/internal/find"
)

// Analyzer is the analysis of report find, one package at a time. It does not
// see an interface's implementation in a package that the caller does not import.
var Analyzer = &analysis.Analyzer{
	Name: "waitcheck",
	Doc: `report requests that wait for each other without need

It reports a loop whose passes wait and do not depend on each other, a sequence
of requests in which none needs another's answer, and a dropped promise.`,
	URL:      "https://pkg.go.dev/github.com/waitbench/waitbench/waitcheck",
	Run:      run,
	Requires: []*analysis.Analyzer{summarizer},
}

var all bool // -all

func init() {
	Analyzer.Flags.BoolVar(&all, "all", false,
		"also report loops that may write, a few quick queries, and doubtful cases")
}

func run(pass *analysis.Pass) (any, error) {
	summed := pass.ResultOf[summarizer].(*summedPackage)
	if summed.unit == nil {
		return nil, nil
	}
	findings := find.Check(pass.Fset, summed.unit, summed.pkg)
	find.Sort(findings)
	for _, f := range findings {
		if all || !f.IsMinor() {
			message := f.Message(find.DefaultLimit).String()
			pass.Report(analysis.Diagnostic{Pos: f.Pos, Category: string(f.Kind), Message: message})
		}
	}
	return nil, nil
}
