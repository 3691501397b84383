package waitcheck

import (
	"go/ast"
	"go/build"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/unit"
)

// summarizer is the part that also runs on every package that is imported.
var summarizer = &analysis.Analyzer{
	Name:       "waitsummary",
	Doc:        "sum up what each function waits for, reads and writes",
	Run:        summarize,
	FactTypes:  []analysis.Fact{new(summaryFact)},
	ResultType: reflect.TypeFor[*summedPackage](),
}

// A summedPackage is ready to be checked. It is empty for the standard library, whose waits are known.
type summedPackage struct {
	pkg  *unit.Package
	unit *unit.Unit
}

// A summaryFact tells the packages that import a function what it does.
type summaryFact struct{ Summary flow.Summary }

func (*summaryFact) AFact() {}

func summarize(pass *analysis.Pass) (any, error) {
	if len(pass.Files) == 0 || isStandard(pass) {
		return &summedPackage{}, nil
	}
	imported := make(map[types.Object]*flow.Summary)
	for _, f := range pass.AllObjectFacts() {
		imported[f.Object] = &f.Fact.(*summaryFact).Summary
	}
	// report find does not load tests, whose transports, pools and stubs say nothing of the program.
	isTest := func(file *ast.File) bool { return strings.HasSuffix(nameOf(pass, file), "_test.go") }
	pkg := &unit.Package{
		Types:   pass.Pkg,
		Info:    pass.TypesInfo,
		Files:   slices.DeleteFunc(slices.Clone(pass.Files), isTest),
		Library: pass.Module != nil && pass.Module.Version != "",
	}
	if pass.Module != nil {
		pkg.Module = pass.Module.Path
	}
	u := unit.New([]*unit.Package{pkg}, func(fn *types.Func) *flow.Summary { return imported[fn] })
	for fn, s := range u.Summaries() {
		pass.ExportObjectFact(fn, &summaryFact{*s})
	}
	return &summedPackage{pkg, u}, nil
}

func isStandard(pass *analysis.Pass) bool {
	file := nameOf(pass, pass.Files[0])
	return strings.HasPrefix(file, filepath.Join(build.Default.GOROOT, "src")+string(filepath.Separator))
}

func nameOf(pass *analysis.Pass, file *ast.File) string {
	return pass.Fset.Position(file.Package).Filename
}
