package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/bench"
	"github.com/waitbench/waitbench/internal/benchpattern"
	"github.com/waitbench/waitbench/scenarios"
)

// AllSuites is the name that selects every suite.
const AllSuites = "all"

// Select returns the cases of a suite that can run on the setup and match the
// pattern: with their whole benchmark name or, as go test has it, with each part
// between slashes. If there are none, the error says what there is.
func Select(suite, pattern string, setup *bench.Setup) ([]scenarios.Case, error) {
	suites := append(scenarios.Suites(), AllSuites)
	if !slices.Contains(suites, suite) {
		return nil, fmt.Errorf("unknown suite %q; the suites are %s", suite, strings.Join(suites, ", "))
	}
	whole, err := regexp.Compile(pattern)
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
		for _, c := range s.Cases(setup.Clock, setup.Engines) {
			choices = append(choices, s.Name)
			name := "Benchmark" + c.Name()
			if whole.MatchString(name) || benchpattern.Matches(pattern, name) {
				cases = append(cases, c)
			}
		}
	}
	switch {
	case choices == nil:
		return nil, fmt.Errorf("the suite %s has nothing to run on the %s clock; use -clock real", suite, setup.Clock)
	case cases == nil:
		return nil, fmt.Errorf("-bench %q matches nothing on these engines and this clock; the scenarios are %s",
			pattern, strings.Join(slices.Compact(choices), ", "))
	}
	return cases, nil
}

// scenariosOf returns the scenarios of some cases that [Select] returned, each once.
func scenariosOf(cases []scenarios.Case) []*scenarios.Scenario {
	var all []*scenarios.Scenario
	for _, c := range cases {
		all = append(all, c.Scenario)
	}
	return slices.Compact(all)
}
