// Package flow turns the body of a function into steps, and says which steps
// need which others. It also sums a function up for its callers.
//
// It works on syntax, since what it is asked about is what a reader sees:
// statements, branches and loops.
package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// A Program knows about the code outside a function.
type Program interface {
	// Func sums up a call of fn on a value of type receiver. It returns nil if it knows nothing.
	Func(fn *types.Func, receiver types.Type) *Summary
	// Value returns the wait of the functions that are kept in a field or a package's variable.
	Value(v *types.Var) wait.Wait
	// Clues returns those in the value that a package's variable starts with.
	Clues(v *types.Var) wait.Clues
	// IsPlainClient reports whether v is an http.Client that is known to have the standard transport.
	IsPlainClient(v *types.Var) bool
}

// A Func is the body of a function or of a function literal.
type Func struct {
	Body     *Block
	Steps    []*Step // in the order of the source
	Loops    []*Block
	Closures []*Func
	// Dropped has the calls whose promise nothing receives.
	Dropped []*ast.CallExpr
	// Jumps reports a goto, with which the steps do not tell the order.
	Jumps bool
	// Worker reports a closure that a loop starts as one of several goroutines.
	Worker bool
	// Task reports a closure that a loop starts for each of its passes. Its waits overlap with those of the others.
	Task bool

	signature *types.Signature
	writers   map[*types.Var][]*Step
	exits     []*Step
	locks     bool       // it takes a mutex, or uses a sync.Once
	begins    bool       // it begins a transaction
	results   wait.Clues // in what it returns
	links     []link     // of what it returns
	promised  promise    // what it returns, if that is a promise

	knownInputs map[inputsKey][]*Step
}

// A Step is a part of a statement that reads, writes, waits or leaves.
type Step struct {
	Index  int // in Func.Steps
	Node   ast.Node
	Block  *Block
	Reads  []Place
	Writes []Write
	Wait   wait.Wait
	Pause  Pause
	Effect Effect
	Exit   *Exit

	// Awaits reports that the wait is for a promise of package loop.
	Awaits bool
	// Unanswered reports a wait from which nothing is kept but an error.
	Unanswered bool
	// Opaque reports a call of unknown code whose name says that it changes something.
	Opaque bool

	started wait.Wait    // by a goroutine, or by a closure that is made here
	invokes []*types.Var // the func values that it calls, if they come from outside
	query   Query[Place]
	locked  bool // it runs with a mutex held
	aliases bool // it copies a pointer
	judges  bool // it is a call that makes an error of its arguments, and nothing else
	fails   bool // it assigns an error that cannot be nil
	length  int  // of the literal that it assigns

	delegations []delegation // if it waits only in those
}

// CallsBack reports whether s runs code that was chosen outside loop, such as the body of a loop behind a yield.
// A func that the pass got for itself, as cancel is, does not count.
func (s *Step) CallsBack(loop *Block) bool {
	return slices.ContainsFunc(s.invokes, func(v *types.Var) bool { return !loop.Declares(Place{Root: v}) })
}

// A Pause is waiting that is not for a request.
type Pause uint8

// The pauses.
const (
	NoPause Pause = iota
	Joins         // for goroutines, a channel or promises that are under way
	Sleeps        // for time to pass
	Asks          // a person
)

// An Exit is a return, break, continue or panic.
type Exit struct {
	// From is the outermost block that is left.
	From *Block
	// Continues reports that From is a loop, which goes on with its next pass.
	Continues bool
	// Fails reports a panic, or the return of an error that is made here.
	Fails bool
}

// A Block is the body of a function, of a loop or of a branch.
type Block struct {
	Parent *Block
	Stmt   ast.Node // the branches of one statement have the same; for the right of && or ||, the expression
	Test   *Step    // decides whether it runs; may be nil
	// Cond is true in the block, or false if Negated. It may be nil.
	Cond    ast.Expr
	Negated bool
	// OnError reports a branch that is taken because something failed.
	OnError bool
	// Exit is how the block always ends, or nil if it may run to its end.
	Exit *Exit
	// Loop is nil unless the block is a loop.
	Loop *Loop

	first, end int // its steps are Func.Steps[first:end]
	label      string
	comparison *comparison // kept by says
	decisions  []*Step     // kept by Func.decisions
	// matches and differs report that the block runs only if, or only unless, a value is the one that was sought.
	matches, differs bool
	onSuccess        bool // it is the other side of a test for an error
	answers          bool // it takes a bad status for an answer, and not for a failure
}

// Contains reports whether inner is b or lies in it.
func (b *Block) Contains(inner *Block) bool {
	for ; inner != nil; inner = inner.Parent {
		if inner == b {
			return true
		}
	}
	return false
}

// Region returns the innermost loop that b is or lies in, or else the function's body.
func (b *Block) Region() *Block {
	for b.Loop == nil && b.Parent != nil {
		b = b.Parent
	}
	return b
}

// AfterError reports whether b, or a block between it and outer, runs only when something has failed.
func (b *Block) AfterError(outer *Block) bool {
	for ; b != outer; b = b.Parent {
		if b.OnError {
			return true
		}
	}
	return false
}

// Fails reports whether b, or a block between it and outer, always ends in a failure.
func (b *Block) Fails(outer *Block) bool {
	for ; b != outer; b = b.Parent {
		if b.Exit != nil && b.Exit.Fails {
			return true
		}
	}
	return false
}

// Receives reports whether b is a loop over a channel, as that of a worker is.
func (b *Block) Receives() bool {
	_, ranges := b.Stmt.(*ast.RangeStmt)
	return ranges && b.Loop.Over == Open
}

// In returns the steps of b and of the blocks in it.
func (f *Func) In(b *Block) []*Step { return f.Steps[b.first:b.end] }
