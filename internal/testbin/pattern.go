package testbin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/benchpattern"
)

// Selects reports whether package testing would start a benchmark function,
// given the patterns of -bench and -skip.
func Selects(bench, skip, function string) bool {
	starts := func(levels []string) bool {
		ok, _ := regexp.MatchString(levels[0], function) // running the binary reports a bad pattern
		return ok
	}
	skips := func(levels []string) bool { return len(levels) == 1 && starts(levels) }
	return slices.ContainsFunc(benchpattern.Split(bench), starts) &&
		(skip == "" || !slices.ContainsFunc(benchpattern.Split(skip), skips))
}

// ExactPattern returns the -test.bench pattern for a full name. Package testing
// splits both at every slash, even one that was part of a name given to b.Run.
func ExactPattern(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}

// PatternBelow returns the -test.skip pattern for the sub-benchmarks of a full name.
// Without it, the pattern for A/x would select A/x/y too.
func PatternBelow(name string) string { return ExactPattern(name) + "/^" }
