package waittest

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
)

// A callStack is deep enough to reach the user's code from under an ORM.
type callStack [48]uintptr

// sites remembers the description of each stack, which is slow to work out.
var sites = struct {
	sync.Mutex
	byStack map[callStack]string
}{byStack: make(map[callStack]string)}

// callSite describes the user's code that led to the caller.
func callSite() string {
	var stack callStack
	n := runtime.Callers(3, stack[:])
	sites.Lock()
	defer sites.Unlock()
	site, ok := sites.byStack[stack]
	if !ok {
		site = describeSite(stack, n)
		sites.byStack[stack] = site
	}
	return site
}

// describeSite names the innermost lines of the module under test. One line is
// seldom enough, as it tends to be in a helper that makes every request. On a
// goroutine that a library started, the library's line has to do.
func describeSite(stack callStack, n int) string {
	const maxLines = 3
	var lines []string
	var library string
	leftTests := false
	frames := runtime.CallersFrames(stack[:n])
	for more := n > 0; more && len(lines) < maxLines; {
		var f runtime.Frame
		f, more = frames.Next()
		line := fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
		switch originOf(f.Function) {
		case userCode:
			inTest := strings.HasSuffix(f.File, "_test.go")
			if inTest && leftTests {
				more = false // the test that called the code adds nothing
				break
			}
			leftTests = !inTest
			lines = append(lines, line)
		case libraryCode:
			if library == "" {
				library = line
			}
		}
	}
	if len(lines) == 0 {
		return library
	}
	return strings.Join(lines, " < ")
}

// An origin says whose code a function is.
type origin int

const (
	plumbing    origin = iota // the standard library, this package and the event loop
	libraryCode               // another module
	userCode                  // the module under test
)

var (
	thisPackage = reflect.TypeFor[Env]().PkgPath()
	loopPackage = path.Join(path.Dir(thisPackage), "loop")
	mainModule  = sync.OnceValue(func() string {
		if info, ok := debug.ReadBuildInfo(); ok {
			return info.Main.Path
		}
		return ""
	})
)

// originOf classifies a function by its full name, such as "net/http.(*Client).Do".
func originOf(function string) origin {
	dir, name := path.Split(function)
	name, _, _ = strings.Cut(name, ".")
	pkg := dir + strings.ReplaceAll(name, "%2e", ".")
	root, _, _ := strings.Cut(pkg, "/")
	switch {
	case pkg == thisPackage, pkg == loopPackage:
		return plumbing
	case pkg == "main", pkg == "command-line-arguments", strings.HasSuffix(pkg, "_test"),
		strings.HasPrefix(pkg+"/", mainModule()+"/"):
		return userCode
	case strings.Contains(root, "."):
		return libraryCode
	}
	return plumbing
}
