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
	if want := wantedValue(c, n); s.Value != want {
		return wrongf("got %.200s, want %.200s", s.Value, want)
	}
	if want := wantedEvents(c); want != nil && !slices.Equal(s.Events, want) {
		return wrongf("events came as %q, want %q", s.Events, want)
	}
	if limit := c.Style.Limit; limit > 0 && timeline.Peak(s.Waits) > limit {
		return wrongf("%d waits in flight, over the limit of %d", timeline.Peak(s.Waits), limit)
	}
	return nil
}

func wantedValue(c scenarios.Case, n int) string {
	if c.Scenario.PerOp {
		return encode(n, nil)
	}
	if err, ok := c.Style.Want.(error); ok {
		return encode(nil, err)
	}
	return encode(c.Style.Want, nil)
}

func wantedEvents(c scenarios.Case) []string {
	if c.Engine == scenarios.Go {
		return c.Style.GoEvents
	}
	return c.Style.Events
}
