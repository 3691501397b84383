// Package benchpattern reads the patterns of -bench and -skip as package testing does.
package benchpattern

import (
	"regexp"
	"slices"
	"strings"
)

// Split returns the alternatives of a pattern, each as an expression for every
// level of a name. As in package testing, a | or / in brackets splits nothing.
func Split(pattern string) [][]string {
	alternatives := [][]string{nil}
	start, groups, inClass := 0, 0, false
	cut := func(end int) {
		last := len(alternatives) - 1
		alternatives[last] = append(alternatives[last], pattern[start:end])
		start = end + 1
	}
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case inClass:
		case c == '(':
			groups++
		case c == ')':
			groups--
		case c == '/' && groups == 0:
			cut(i)
		case c == '|' && groups == 0:
			cut(i)
			alternatives = append(alternatives, nil)
		}
	}
	cut(len(pattern))
	return alternatives
}

// Matches reports whether a pattern asks for the benchmark with a full name.
func Matches(pattern, name string) bool {
	names := strings.Split(name, "/")
	return slices.ContainsFunc(Split(pattern), func(levels []string) bool {
		return len(levels) <= len(names) && agree(levels, names)
	})
}

// Partial reports whether a pattern asks only for what is below the benchmark
// with a full name, as X/y does of X. Package testing calls such a benchmark
// once, to look for sub-benchmarks, and prints no result of it.
func Partial(pattern, name string) bool {
	names := strings.Split(name, "/")
	for _, levels := range Split(strings.ReplaceAll(pattern, " ", "_")) {
		if agree(levels, names) {
			return len(levels) > len(names)
		}
	}
	return false
}

// agree reports whether each level that has both an expression and a name matches.
func agree(levels, names []string) bool {
	for i := range min(len(levels), len(names)) {
		if ok, _ := regexp.MatchString(levels[i], names[i]); !ok {
			return false
		}
	}
	return true
}
