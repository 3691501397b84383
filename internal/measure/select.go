package measure

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/benchpattern"
	"github.com/waitbench/waitbench/scenarios"
)

// AllSuites is the name that selects every suite.
const AllSuites = "all"

// Select returns the cases of a suite whose benchmark names match the pattern.
// If there are none, the error says what there is.
func Select(suite, pattern string, clock scenarios.Clock, engines []scenarios.Engine) ([]scenarios.Case, error) {
	if suites := append(scenarios.Suites(), AllSuites); !slices.Contains(suites, suite) {
		return nil, fmt.Errorf("unknown suite %q; the suites are %s", suite, strings.Join(suites, ", "))
	}
	matches, err := matcher(pattern)
	if err != nil {
		return nil, fmt.Errorf("-bench: %w", err)
	}
	var (
		cases   []scenarios.Case
		choices []string
	)
	for _, s := range scenarios.All() {
		if suite != AllSuites && suite != s.Topic.Suite {
			continue
		}
		for _, c := range s.Cases(clock, engines) {
			choices = append(choices, s.Name)
			if matches("Benchmark" + c.Name()) {
				cases = append(cases, c)
			}
		}
	}
	switch {
	case choices == nil:
		return nil, fmt.Errorf("the suite %s has nothing to run on the %s clock; use -clock real", suite, clock)
	case cases == nil:
		return nil, fmt.Errorf("-bench %q matches nothing on these engines and this clock; the scenarios are %s",
			pattern, strings.Join(slices.Compact(choices), ", "))
	}
	return cases, nil
}

// matcher matches the whole name or, as go test does, each part between slashes.
func matcher(pattern string) (func(name string) bool, error) {
	whole, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return func(name string) bool { return whole.MatchString(name) || benchpattern.Matches(pattern, name) }, nil
}
