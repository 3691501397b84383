package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/scenarios/node"
)

// Headline is the suite that the report command runs by default, and whose
// recorded waits it keeps.
const Headline = "chapter"

// The kinds of note. A note is a line "# kind: text" among the results. It is
// not configuration, which would split a comparison of two runs.
const (
	NoteGo      = "go"
	NoteCores   = "cores"
	NoteDate    = "date"
	NoteCommand = "command"
	NoteSkipped = "skipped"
	NoteWaits   = "waits" // a case's name, and the waits of its last sample as JSON
	NoteWrong   = "wrong" // a case's name, and how its value was wrong
)

// Note returns the line for a note.
func Note(kind, text string) string {
	return fmt.Sprintf("# %s: %s\n", kind, strings.ReplaceAll(text, "\n", " "))
}

func waitsNote(c scenarios.Case, waits []timeline.Wait) string {
	type stored struct {
		Label      string
		Start, End int64
		Unfinished bool `json:",omitempty"`
	}
	var list []stored
	for _, w := range waits {
		list = append(list, stored{w.Label, int64(w.Start), int64(w.End), w.Unfinished})
	}
	text, _ := json.Marshal(list) // these types cannot fail
	return Note(NoteWaits, c.Name()+" "+string(text))
}

// A Setup is what a run is made on.
type Setup struct {
	Clock   scenarios.Clock
	Engines []scenarios.Engine // those that can run
	Skipped []error            // why the others cannot
	config  string
}

// NewSetup looks for the engines. One that is absent or too old is skipped; one
// that is broken is an error.
func NewSetup(ctx context.Context, clock scenarios.Clock, engines []scenarios.Engine) (*Setup, error) {
	s := &Setup{Clock: clock, config: fmt.Sprintf("clock: %s\n", clock)}
	for _, engine := range engines {
		if !engine.JavaScript() {
			s.Engines = append(s.Engines, engine)
			continue
		}
		if clock == scenarios.Virtual {
			continue
		}
		switch version, err := node.Version(ctx, string(engine)); {
		case errors.Is(err, exec.ErrNotFound):
			s.Skipped = append(s.Skipped, fmt.Errorf("%s is not on PATH", engine))
		case errors.Is(err, node.ErrTooOld):
			s.Skipped = append(s.Skipped, err)
		case err != nil:
			return nil, err
		default:
			s.Engines = append(s.Engines, engine)
			s.config += fmt.Sprintf("%s: %s\n", engine, version)
		}
	}
	return s, nil
}

// Header returns the lines that come before any result.
func (s *Setup) Header() string {
	header := Note(NoteGo, runtime.Version()) + Note(NoteCores, fmt.Sprint(runtime.NumCPU()))
	for _, why := range s.Skipped {
		header += Note(NoteSkipped, why.Error())
	}
	header += s.config
	if s.Clock == scenarios.Real {
		return header
	}
	declared := []*scenarios.Metric{scenarios.Time} // by package waittest
	for _, scenario := range scenarios.All() {
		for _, m := range reported(scenario, s.Clock) {
			if !slices.Contains(declared, m) {
				declared = append(declared, m)
				header += fmt.Sprintf("Unit %s assume=exact\n", m.Unit(s.Clock))
			}
		}
	}
	return header
}

// ParseClock returns the clock of the given name.
func ParseClock(name string) (scenarios.Clock, error) {
	if clock := scenarios.Clock(name); clock == scenarios.Real || clock == scenarios.Virtual {
		return clock, nil
	}
	return "", fmt.Errorf("unknown clock %q; the clocks are real, virtual", name)
}
