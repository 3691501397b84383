package find

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// A Kind is the shape of a finding.
type Kind string

// The kinds.
const (
	Loop     Kind = "loop"
	Sequence Kind = "sequence"
	Dropped  Kind = "dropped"
)

// Advice is what to do about a finding.
type Advice string

// The advice.
const (
	Together Advice = "together"
	Batch    Advice = "batch"
	Await    Advice = "await"
)

// A Finding is a place where waits are in a row without need, or where a promise is dropped.
type Finding struct {
	Pos      token.Pos // of the loop, or of the first call
	Position token.Position
	// EndLine is the last line of a loop.
	EndLine int
	// InModule is the file's path in its module, with slashes. It is empty under go vet.
	InModule string
	Function string
	Kind     Kind
	Calls    []Call
	// Passes is how often a loop goes round if that is a constant, and otherwise 0.
	Passes int
	// Shared names the state that one of the calls writes and another uses.
	Shared []string

	end         token.Pos
	awaits      bool // the calls are awaits of package loop
	conditional bool // not every run makes the calls
	apart       bool // each pass of a loop has a database of its own
	doubt       doubt
}

// A Call is one of the waiting calls of a finding.
type Call struct {
	Name          string // as in the source
	Line, EndLine int
	Wait          wait.Wait

	pos, end token.Pos
}

func callAt(n ast.Node, w wait.Wait) Call {
	c := Call{Wait: w, pos: n.Pos(), end: n.End()}
	if call, ok := n.(*ast.CallExpr); ok {
		c.Name = types.ExprString(call.Fun)
	}
	return c
}

func newFinding(kind Kind, pos token.Pos, steps []*flow.Step) Finding {
	f := Finding{Pos: pos, Kind: kind}
	for _, s := range steps {
		f.Calls = append(f.Calls, callAt(s.Node, s.Wait))
		f.awaits = f.awaits || s.Awaits
	}
	return f
}

func (f *Finding) locate(fset *token.FileSet) {
	f.Position, f.EndLine = fset.Position(f.Pos), fset.Position(f.end).Line
	for i, c := range f.Calls {
		f.Calls[i].Line, f.Calls[i].EndLine = fset.Position(c.pos).Line, fset.Position(c.end).Line
	}
}

// isOn reports whether the finding, or the first call of a loop, is on one of the lines.
func (f *Finding) isOn(lines map[int]bool) bool {
	return lines[f.Position.Line] || lines[f.Calls[0].Line]
}

// wait returns that of all the calls.
func (f *Finding) wait() wait.Wait {
	var all wait.Wait
	for _, c := range f.Calls {
		all = all.And(c.Wait)
	}
	return all
}

// Advice returns the remedy.
func (f *Finding) Advice() Advice {
	switch w := f.wait(); {
	case f.Kind == Dropped:
		return Await
	case f.Kind == Loop && (w.Service.IsQuery() && !f.apart || w.Pinned):
		return Batch
	}
	return Together
}

// Writes reports whether a call may change something at the other end.
func (f *Finding) Writes() bool { return f.Kind != Dropped && f.wait().Access != wait.Read }

// fewQueries is the most queries in a row that are not worth the goroutines.
const fewQueries = 4

// IsMinor reports a finding that is shown only on request: writes, whose order may matter,
// a few quick queries, and what is doubtful.
func (f *Finding) IsMinor() bool {
	remote := f.wait().Service > wait.Subprocess
	isQuick := func(c Call) bool { return c.Wait.Service.IsQuery() || remote && c.Wait.Service == wait.Subprocess }
	slow := len(slices.DeleteFunc(slices.Clone(f.Calls), isQuick))
	return f.doubt != noDoubt || f.Writes() || f.Kind == Sequence && slow < 2 && len(f.Calls) <= fewQueries
}

// usualTime is a rough time for a wait, in milliseconds. Only the proportions matter.
var usualTime = map[wait.Service]float64{
	wait.Cache: 1, wait.Database: 5, wait.Subprocess: 20,
	wait.Socket: 30, wait.Promise: 50, wait.RPC: 50, wait.HTTP: 50,
}

// worth ranks a finding by a guess at the time that it would save.
func (f *Finding) worth() float64 {
	const (
		usualPasses = 10
		bug         = 1e9
	)
	if f.Kind == Dropped {
		return bug
	}
	var sum, slowest float64
	for _, c := range f.Calls {
		sum += usualTime[c.Wait.Service]
		slowest = max(slowest, usualTime[c.Wait.Service])
	}
	worth := sum - slowest
	if f.Kind == Loop {
		passes := f.Passes
		if passes == 0 {
			passes = usualPasses
		}
		worth = sum * float64(min(passes, 10*usualPasses)-1)
	}
	if f.conditional {
		worth /= 2
	}
	if len(f.Shared) > 0 {
		worth /= 2
	}
	if f.IsMinor() {
		return -1 / worth // after all the others, and in the same order among themselves
	}
	return worth
}
