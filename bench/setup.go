package bench

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/testbin"
	"github.com/waitbench/waitbench/scenarios"
)

// A Setup is what a run is made on.
type Setup struct {
	Clock   scenarios.Clock
	Engines []scenarios.Engine // those that can run
	Skipped []error            // why the others cannot
	Notes   []Note             // for the header
	Config  []Note             // the same, for what should split a comparison: the clock, and versions
}

// NewSetup looks for the engines. One that is absent or too old is skipped; one
// that is broken is an error.
func NewSetup(ctx context.Context, clock scenarios.Clock, engines []scenarios.Engine) (*Setup, error) {
	s := &Setup{
		Clock:  clock,
		Config: []Note{{"clock", string(clock)}},
		Notes:  []Note{{NoteGo, runtime.Version()}, {NoteCores, strconv.Itoa(runtime.NumCPU())}},
	}
	for _, engine := range engines {
		if !engine.JavaScript() {
			s.Engines = append(s.Engines, engine)
			continue
		}
		if clock == scenarios.Virtual {
			continue
		}
		version, major, err := engineVersion(ctx, engine)
		switch {
		case errors.Is(err, exec.ErrNotFound):
			s.skip(fmt.Errorf("%s is not on PATH", engine))
		case err != nil:
			return nil, err
		case engine == scenarios.Node && major < oldestNode:
			s.skip(fmt.Errorf("node is too old: %s, and the scenarios need %d or later", version, oldestNode))
		default:
			s.Engines = append(s.Engines, engine)
			s.Config = append(s.Config, Note{string(engine), version})
		}
	}
	return s, nil
}

func (s *Setup) skip(why error) {
	s.Skipped = append(s.Skipped, why)
	s.Notes = append(s.Notes, Note{NoteSkipped, why.Error()})
}

const oldestNode = 20

// versionLine matches the last line of the output, since a wrapper may print
// lines of its own first.
var versionLine = regexp.MustCompile(`(?m)^(v?(\d+)\.\S*)\s*\z`)

// engineVersion asks the JavaScript engine on PATH for its version.
func engineVersion(ctx context.Context, engine scenarios.Engine) (version string, major int, err error) {
	const timeout = 10 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %v", timeout))
	defer cancel()
	out, err := testbin.Output(exec.CommandContext(ctx, string(engine), "--version"))
	if ctx.Err() != nil {
		return "", 0, fmt.Errorf("%s --version: %w", engine, context.Cause(ctx))
	}
	if err != nil {
		return "", 0, err
	}
	match := versionLine.FindStringSubmatch(string(out))
	if match == nil {
		return "", 0, fmt.Errorf("%s --version printed no version:\n%s", engine, out)
	}
	major, err = strconv.Atoi(match[2])
	return match[1], major, err
}

// Header returns the lines that come before any result.
func (s *Setup) Header() string {
	var header strings.Builder
	for _, note := range s.Notes {
		fmt.Fprintln(&header, note)
	}
	for _, line := range s.Config {
		fmt.Fprintf(&header, "%s: %s\n", line.Kind, line.Text)
	}
	if s.Clock == scenarios.Real {
		return header.String()
	}
	declared := []*scenarios.Metric{scenarios.Time} // by package waittest
	for _, scenario := range scenarios.All() {
		for _, m := range reported(scenario, s.Clock) {
			if !slices.Contains(declared, m) {
				declared = append(declared, m)
				fmt.Fprintf(&header, "Unit %s assume=exact\n", m.Unit(s.Clock))
			}
		}
	}
	return header.String()
}

// ParseClock returns the clock of the given name.
func ParseClock(name string) (scenarios.Clock, error) {
	clock := scenarios.Clock(name)
	if clock != scenarios.Real && clock != scenarios.Virtual {
		return "", fmt.Errorf("unknown clock %q; the clocks are real, virtual", name)
	}
	return clock, nil
}
