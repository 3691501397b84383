// Package cause explains a regression by profiling a benchmark on both sides
// of a change.
//
// The profiles are cut down to the work that the benchmark times, and the old
// one is moved onto the lines of the new source. From then on a place in the
// code means the same in both, and what is left is to tell a gain from noise.
// docs/causes.md describes the results.
package cause

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/compare"
	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/testbin"
)

const maxRows = 5

// timeLimit ends the search for one cause, however slow the benchmark is. Tests
// change it, since their machine may be slow too.
var timeLimit = 10 * time.Second

// A Side is the old or the new code.
type Side struct {
	Binary testbin.Binary
	Root   string // of the checkout that Binary was built from
}

// A Request names a benchmark that regressed.
type Request struct {
	ID    gate.ID
	Name  string   // as in a [testbin.Request]
	Units []string // those that regressed, tidied
	// Change is the gain in sec/op that the gate measured, as a fraction, or 0
	// if it is unknown. It corrects for a machine whose speed varies.
	Change float64
	// Iterations last about half a second on the slower side.
	Iterations int
	Timeout    time.Duration // for each process; 0 for none
	Dir        string        // where to keep the profiles
	Keep       bool          // leave the profiles in Dir, and give the command that opens them
}

// Explain returns the causes of a benchmark's regressions: of its waits, its
// time and its allocations. It does not fail: what went wrong becomes the
// summary of a cause.
func Explain(ctx context.Context, before, after Side, r Request) []gate.Cause {
	r.Iterations = max(r.Iterations, 1)
	e := &explainer{Request: r, old: before, new: after, change: newChange(before, after, r.ID.Package)}

	var causes []gate.Cause
	explain := func(kind gate.CauseKind, covers func(string) bool, find finder) {
		i := slices.IndexFunc(r.Units, covers)
		if i < 0 {
			return
		}
		ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("it needs more than %v", timeLimit))
		defer cancel()
		found, err := find(ctx)
		if err != nil {
			found = []gate.Cause{{Kind: kind, Summary: "The benchmark could not be profiled: " + brief(err) + "."}}
		}
		for _, c := range found {
			c.Package, c.Name, c.Unit = r.ID.Package, r.ID.Name, r.Units[i]
			causes = append(causes, c)
		}
	}
	// A benchmark that draws a waterfall spends its time waiting, which no profile shows.
	explain(gate.Waterfall, isCustom, e.waterfalls)
	if len(causes) == 0 {
		explain(gate.CPU, isTime, e.time)
	}
	explain(gate.Allocations, isAllocations, e.allocations)
	return causes
}

// An explainer holds what is common to the causes of one benchmark.
type explainer struct {
	Request
	old, new Side
	change   *change
}

// A finder returns causes that do not yet name their benchmark.
type finder func(context.Context) ([]gate.Cause, error)

// isCustom reports whether a unit is the benchmark's own, and not one of go test's.
func isCustom(unit string) bool { return unit != "sec/op" && unit != "B/s" && !isAllocations(unit) }

func isTime(unit string) bool { return compare.UnitOf(unit, nil).Timed }

func isAllocations(unit string) bool { return unit == "allocs/op" || unit == "B/op" }

// brief leaves out the output of a failed process.
func brief(err error) string {
	if run, ok := errors.AsType[*testbin.RunError](err); ok {
		err = run.Err
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
