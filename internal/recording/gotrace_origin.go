package recording

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/callsite"
)

// A sourceLayout says whose code a frame is. A trace has no build information,
// so it goes by where the files were. A function's name would not do: a closure
// is named after the function that it was inlined into.
type sourceLayout struct {
	standard  string // the folder of the standard library, which is empty under -trimpath
	known     bool   // standard has been found
	installed string // the folder of the main module, if it was built from the module cache
}

// standardFolders begin the import paths of the standard library. Having no dot
// is not enough, since the user's module may be named "shop".
var standardFolders = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug
	embed encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os path
	plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time unicode
	unique unsafe uuid vendor weak`)

func isStandardPath(name string) bool {
	folder, _, _ := strings.Cut(name, "/")
	return slices.Contains(standardFolders, folder)
}

// learn takes from f what it shows of the layout.
func (l *sourceLayout) learn(f runtime.Frame) {
	pkg := callsite.Package(f.Function)
	if !l.known && isStandardPath(pkg) {
		l.standard, l.known = strings.CutSuffix(path.Dir(f.File), pkg)
	}
	if f.Function == "main.main" {
		l.installed = cachedModule(f.File)
	}
}

// cachedModule returns the folder that holds file and is named as in the module
// cache, "path@v1.2.3/", or else "". Under -trimpath, vendored files are named so too.
func cachedModule(file string) string {
	module, rest, found := strings.Cut(file, "@v")
	version, _, _ := strings.Cut(rest, "/")
	if !found || strings.Count(version, ".") < 2 {
		return ""
	}
	return module + "@v" + version + "/"
}

func (l *sourceLayout) originOf(f runtime.Frame) callsite.Origin {
	inStandard, ok := strings.CutPrefix(f.File, l.standard)
	switch {
	case ok && isStandardPath(inStandard), path.Ext(f.File) != ".go", path.Base(f.File) == "_testmain.go":
		return callsite.Plumbing
	case cachedModule(f.File) != "" && cachedModule(f.File) != l.installed:
		return callsite.Library
	case strings.Contains("/"+f.File, "/vendor/"+callsite.Package(f.Function)+"/"):
		return callsite.Library
	}
	return callsite.User
}

func (l *sourceLayout) isUsers(f runtime.Frame) bool { return l.originOf(f) == callsite.User }

// nearest returns the first of frames that is the user's, or else a library's, or else the first.
func (l *sourceLayout) nearest(frames []runtime.Frame) runtime.Frame {
	if len(frames) == 0 {
		return runtime.Frame{Function: "unknown"}
	}
	return slices.MaxFunc(frames, func(a, b runtime.Frame) int { return int(l.originOf(a) - l.originOf(b)) })
}

// shortName turns "example.com/shop/store.(*DB).User" into "store.DB.User".
func shortName(function string) string { return nameClutter.Replace(path.Base(function)) }

var nameClutter = strings.NewReplacer("(*", "", ")", "", "[...]", "", "%2e", ".")
