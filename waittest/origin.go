package waittest

import (
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/callsite"
)

var (
	thisPackage = reflect.TypeFor[Env]().PkgPath()
	loopPackage = path.Join(path.Dir(thisPackage), "loop")
	userModules = findUserModules() // before any test can change directory
)

var moduleRE = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

// findUserModules returns the paths of the main module and of those whose
// folders enclose it, since tests may be kept in a nested module.
func findUserModules() []string {
	var modules []string
	if info, ok := debug.ReadBuildInfo(); ok {
		modules = append(modules, info.Main.Path)
	}
	dir, err := os.Getwd() // a test starts in its package's folder
	if err != nil {
		return modules
	}
	for {
		text, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // most folders have none
		if m := moduleRE.FindSubmatch(text); m != nil {
			modules = append(modules, string(m[1]))
		}
		if dir == filepath.Dir(dir) {
			return modules
		}
		dir = filepath.Dir(dir)
	}
}

// originOf classifies a function by its full name, such as "net/http.(*Client).Do".
// The user is the module under test. This package and the event loop are plumbing.
func originOf(function string) callsite.Origin {
	pkg := callsite.Package(function)
	root, _, _ := strings.Cut(pkg, "/")
	holdsPkg := func(module string) bool { return strings.HasPrefix(pkg+"/", module+"/") }
	switch {
	case pkg == "", pkg == thisPackage, pkg == loopPackage:
		return callsite.Plumbing
	case strings.Contains(function, "._Cfunc_"):
		return callsite.Plumbing // cgo's stub, in a file that nobody can open
	case pkg == "main", pkg == "command-line-arguments", strings.HasSuffix(pkg, "_test"),
		slices.ContainsFunc(userModules, holdsPkg):
		return callsite.User
	case strings.Contains(root, "."):
		return callsite.Library
	}
	return callsite.Plumbing
}
