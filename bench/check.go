package bench

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/scenarios"
)

// encode spells an outcome as the JavaScript side does.
func encode(value any, err error) string {
	var text []byte
	if err == nil {
		text, err = json.Marshal(value)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return string(text)
}

// A WrongError is the error of a run that did not do what its style declares.
type WrongError string

func (e WrongError) Error() string { return string(e) }

func wrongf(format string, args ...any) error {
	return WrongError("wrong value: " + fmt.Sprintf(format, args...))
}

// check holds a run of size n against the declaration.
func check(c scenarios.Case, s scenarios.Sample, n int) error {
	want, events := wanted(c.Style), c.Style.Events
	if c.Scenario.PerOp {
		want = encode(n, nil)
	}
	if c.Engine == scenarios.Go {
		events = c.Style.GoEvents
	}
	switch {
	case s.Value != want:
		return wrongf("got %.200s, want %.200s", s.Value, want)
	case events != nil && !slices.Equal(s.Events, events):
		return wrongf("events came as %q, want %q", s.Events, events)
	case c.Style.Limit > 0 && timeline.Peak(s.Waits) > c.Style.Limit:
		return wrongf("%d waits in flight, over the limit of %d", timeline.Peak(s.Waits), c.Style.Limit)
	}
	return nil
}

func wanted(s *scenarios.Style) string {
	if err, ok := s.Want.(error); ok {
		return encode(nil, err)
	}
	return encode(s.Want, nil)
}
