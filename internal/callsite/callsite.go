// Package callsite chooses, from the frames of a stack, the lines to show a user.
package callsite

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
)

// An Origin says whose code a function is. The nearer to the user, the greater.
type Origin int

// The origins.
const (
	Plumbing Origin = iota // the standard library, and whatever else is never worth naming
	Library                // another module
	User
)

// A Place is the lines of code that led somewhere, innermost first.
type Place struct {
	Site  string // the first few, as in "get.go:12 < page.go:40"
	Stack string // all
	Paths string // the user's, as in Stack but with the whole path of each file
	Users int    // how many frames were the user's
}

// Of names the user's lines among frames. One line is seldom enough, as it
// tends to be in a helper that makes every request. Where there are none, a
// library's line has to do.
func Of(frames []runtime.Frame, originOf func(runtime.Frame) Origin) Place {
	const maxSite = 3
	var (
		p       Place
		lines   []string
		paths   []string
		shown   int // of the lines, in the site
		library string
		// Once outside the tests, the test that called the code adds little.
		leftTests, backInTests bool
	)
	for _, f := range frames {
		line := fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
		switch originOf(f) {
		case User:
			p.Users++
			paths = append(paths, fmt.Sprintf("%s:%d", f.File, f.Line))
			if slices.Contains(lines, line) {
				continue // every depth of a recursion is one place
			}
			lines = append(lines, line)
			inTest := strings.HasSuffix(f.File, "_test.go")
			backInTests = backInTests || inTest && leftTests
			leftTests = leftTests || !inTest
			if !backInTests {
				shown = min(len(lines), maxSite)
			}
		case Library:
			if library == "" {
				library = line
			}
		}
	}
	if len(lines) == 0 {
		return Place{Site: library, Stack: library}
	}
	p.Site, p.Stack = strings.Join(lines[:shown], " < "), strings.Join(lines, " < ")
	p.Paths = strings.Join(paths, " < ")
	return p
}

// Package returns the import path in a function's full name, such as "net/http.(*Client).Do".
func Package(function string) string {
	function, _, _ = strings.Cut(function, "[") // type arguments have paths of their own
	dir, name := path.Split(function)
	name, _, _ = strings.Cut(name, ".")
	return dir + strings.ReplaceAll(name, "%2e", ".")
}
