package scenarios

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// An Engine runs a style.
type Engine string

// The engines.
const (
	Loop Engine = "loop" // package loop
	Go   Engine = "go"   // goroutines
	Node Engine = "node"
	Bun  Engine = "bun"
)

// Engines lists every engine.
var Engines = []Engine{Loop, Go, Node, Bun}

// eventLoops are the engines with one thread.
var eventLoops = []Engine{Loop, Node, Bun}

// JavaScript reports whether e runs the scenarios' JavaScript twins.
func (e Engine) JavaScript() bool { return e == Node || e == Bun }

// A Clock is what time is measured on.
type Clock string

// The clocks.
const (
	Real    Clock = "real"
	Virtual Clock = "virtual"
)

// A Case is a style on an engine: one benchmark.
type Case struct {
	Scenario *Scenario
	Style    *Style
	Engine   Engine
}

// Cases returns the cases of s that can run on the clock and engines.
func (s *Scenario) Cases(clock Clock, engines []Engine) []Case {
	var cases []Case
	for _, engine := range engines {
		if clock == Virtual && (s.RealOnly || engine.JavaScript()) {
			continue
		}
		for i := range s.Styles {
			style := &s.Styles[i]
			written := engine == Go && style.Go != nil || engine != Go && style.Loop != nil
			if written && (style.Only == "" || style.Only == clock) {
				cases = append(cases, Case{s, style, engine})
			}
		}
	}
	return cases
}

// Lookup returns the case of the given name.
func Lookup(clock Clock, name string) (Case, bool) {
	scenario, _, _ := strings.Cut(name, "/")
	if s := Named(scenario); s != nil {
		for _, c := range s.Cases(clock, Engines) {
			if c.Name() == name {
				return c, true
			}
		}
	}
	return Case{}, false
}

// Name returns the name of the benchmark, less "Benchmark".
func (c Case) Name() string {
	name := fmt.Sprintf("%s/engine=%s/style=%s", c.Scenario.Name, c.Engine, c.Style.Name)
	if c.Style.N != 0 {
		name += fmt.Sprintf("/n=%d", c.Style.N)
	}
	return name
}

// Outcome returns the case's value in a few words.
func (c Case) Outcome() string {
	if c.Engine == Go && c.Style.GoOutcome != "" {
		return c.Style.GoOutcome
	}
	return cmp.Or(c.Style.Outcome, c.Scenario.Outcome, fmt.Sprint(c.Style.Want))
}

// SameValue reports whether two styles give the same value, so that the time
// of one can be held against the other's.
func (s *Style) SameValue(other *Style) bool { return reflect.DeepEqual(s.Want, other.Want) }
