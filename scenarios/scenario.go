// Package scenarios declares what the suite measures. Package bench runs it.
//
// A scenario is one piece of work done in several styles. Its declaration is
// the only place that gives its parameters, ideal times, expected values and
// claims: the benchmarks, the tests, the tables and the JavaScript in package
// node all take them from there.
package scenarios

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/waitbench/waitbench/loop"
)

const ms = time.Millisecond

// A Scenario is one piece of work, done in several styles.
type Scenario struct {
	Name     string
	Topic    *Topic
	Question string // what it finds out, in a line
	Meaning  string // what the result means, in a few plain sentences
	Styles   []Style
	Claims   []Claim

	// Those of each [Style] that has none of its own.
	Want    any
	Outcome string

	About *Metric   // the figure that it is about; Time if nil
	Also  []*Metric // other figures to show

	Busy     bool // it uses the processor, so it must run alone
	RealOnly bool // the virtual clock can say nothing about it
	NoIdeal  bool // it is work, which has no ideal time
	InTurns  bool // its times follow the machine's speed, so its cases are sampled in turns
	PerOp    bool // it repeats one operation n times, and returns that count
	Isolated bool // each sample needs a fresh process, to measure its memory

	Params  Params // for the JavaScript twin
	Repeats int    // a sample is the mean of so many runs on one loop, after as many to warm up

	// What the styles read or ask, if they need that. A scenario has at most one.
	File   func(io.Writer) error // writes the file
	Server *Server
}

// A Server answers the HTTP requests of a scenario's styles, each after the same time.
type Server struct {
	Answer  http.HandlerFunc
	Latency time.Duration
}

// Params are the arguments of a JavaScript twin.
type Params map[string]any

// MarshalJSON writes durations in milliseconds, and errors as their messages.
func (p Params) MarshalJSON() ([]byte, error) {
	plain := make(map[string]any, len(p))
	for name, v := range p {
		switch v := v.(type) {
		case time.Duration:
			plain[name] = float64(v) / float64(ms)
		case error:
			plain[name] = v.Error()
		default:
			plain[name] = v
		}
	}
	return json.Marshal(plain)
}

// A Style is one way to do a scenario's work.
type Style struct {
	Name      string
	N         int // the size, where that varies
	Ideal     time.Duration
	Reference time.Duration // what the lesson printed on Node 24, if it did
	Outcome   string        // the value in a few words; as it prints, if empty
	GoOutcome string        // the same on the engine go, if it differs
	Note      string        // why it costs what it does, where engines are compared
	Only      Clock         // the one clock that it runs on, if not both

	Want             any      // its value, or the error that it ends with
	Events, GoEvents []string // what it logs, in order, if that matters
	Limit            int      // the most waits that it may have in flight

	Loop LoopStyle // JavaScript has a twin of this
	Go   GoStyle   // nil where Go has no counterpart
}

// A LoopStyle is a style on package loop. It returns the value of the work.
// Reports show its source, so it is a top-level function that reads well alone.
type LoopStyle func(*Env, *loop.Task) (any, error)

// A GoStyle is a style in plain Go.
type GoStyle func(context.Context, *Env) (any, error)

// A Topic is a group of scenarios with one lesson.
type Topic struct {
	Title  string
	Suite  string
	Advice string
	Peers  bool // it compares engines, not styles
	order  int
}

var all []*Scenario

// register adds scenarios to the suite. Each file calls it for its own.
func register(topic *Topic, scenarios ...*Scenario) {
	for _, s := range scenarios {
		s.Topic, s.About = topic, cmp.Or(s.About, Time)
		for i := range s.Styles {
			s.Styles[i].Want = cmp.Or(s.Styles[i].Want, s.Want)
		}
	}
	all = append(all, scenarios...)
	slices.SortStableFunc(all, func(a, b *Scenario) int { return a.Topic.order - b.Topic.order })
}

// All returns every scenario, topic by topic.
func All() []*Scenario { return all }

// Named returns the scenario of the given name, or nil.
func Named(name string) *Scenario {
	if i := slices.IndexFunc(all, func(s *Scenario) bool { return s.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Suites returns the names of the suites.
func Suites() []string {
	var names []string
	for _, s := range all {
		names = append(names, s.Topic.Suite)
	}
	return slices.Compact(names)
}

// Metrics returns the figures that s shows, the one that it is about first.
func (s *Scenario) Metrics() []*Metric { return append([]*Metric{s.About}, s.Also...) }
