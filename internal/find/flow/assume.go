package flow

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// This file has what is assumed of libraries, by the conventions of Go. Their
// code would tell too little, as they fill values by reflection, and too much,
// as their clients keep state behind locks.

var (
	// changers begin the names of methods that add to their receiver.
	changers = strings.Fields("set add write put push insert append store del delete remove reset merge unmarshal")
	// advancers begin the names of methods whose result depends on how often they were called.
	advancers = strings.Fields("pop dequeue next")
	// fillers begin the names of functions that fill in an argument.
	fillers = strings.Fields("unmarshal decode scan sscan sscanf read copy bind parse fprint fprintf fprintln struct")
)

// assumeEffects gives step the reads and writes of a callee whose code was not followed.
func (b *builder) assumeEffects(step *Step, c *call, clues wait.Clues) {
	verb := wait.FirstWord(c.name)
	for _, o := range c.operands {
		place, indirect, isPlace := b.pointee(o.expr)
		var reads, writes bool
		mode := Assumed
		switch {
		case !isPlace:
			reads = true
		case o.param == receiver:
			adds := c.fn != nil && !step.Wait.Waits() && slices.Contains(changers, verb)
			reads, writes = !adds, adds || slices.Contains(advancers, verb) && c.name != "Next"
			if adds {
				mode = addingMode(b.typeOf(o.expr))
			}
		default:
			writes = b.isFilled(c, o, step.Wait.Waits() || slices.Contains(fillers, verb))
			reads = !writes || addressed(o.expr) == nil
			if c.pkg() == "sync/atomic" || c.pkg() == "fmt" && strings.HasPrefix(verb, "fprint") {
				mode = Kept
			}
			if c.name == "Scan" && !step.Wait.Waits() && !indirect {
				mode = Replace // each row overwrites the variables
			}
		}
		step.Writes = append(step.Writes, b.writesThrough(o, c.callee)...)
		if reads {
			step.Reads = append(step.Reads, o.reads...)
		}
		if writes {
			step.Writes = append(step.Writes, Write{Place: place, Mode: mode, Indirect: indirect})
			if !step.Wait.Waits() {
				b.clues[place.Root] |= clues &^ wait.Transaction
			}
		}
	}
	receiver := b.receiverType(c.Fun)
	isAbstract := c.fn == nil || receiver != nil && types.IsInterface(receiver)
	step.Opaque = isAbstract && !step.Wait.Waits() && takesContext(c.signature) && wait.AccessOf(c.name) == wait.Write
}

// addingMode returns the mode of a method that adds to a t. Most such types have a lock, or only gather results.
func addingMode(t types.Type) Mode {
	pkg, _ := wait.TypeName(t)
	if is[*types.Map](t) || pkg == "bytes" || pkg == "strings" { // such as url.Values and bytes.Buffer
		return Update
	}
	return Kept
}

// isFilled reports whether the argument o is there to receive a result.
func (b *builder) isFilled(c *call, o operand, fills bool) bool {
	if o.param < 0 {
		return false
	}
	param := c.signature.Params().At(o.param).Type()
	variadic := c.signature.Variadic() && o.param == c.signature.Params().Len()-1
	if slice, ok := param.(*types.Slice); ok && variadic {
		param = slice.Elem()
	}
	arg := b.typeOf(o.expr)
	switch {
	case !types.IsInterface(param):
		// A typed pointer is a request's input, unless it is to something as plain as a slice or a number.
		// An SDK takes even those for input, but GORM's Count answers in one.
		pointer, ok := arg.Underlying().(*types.Pointer)
		isPlain := ok && addressed(o.expr) != nil && !is[*types.Struct](pointer.Elem())
		return isPlain && (!c.callee.Wait.Waits() || c.name == "Count")
	case addressed(o.expr) != nil:
		return true
	case !fills, variadic && c.callee.Wait.Waits():
		return false
	case c.callee.Wait.Service.IsQuery() && !isAny(param):
		return false // it is the database, as in sqlx.Get(db, &row, text)
	}
	return is[*types.Pointer](arg) || isAny(arg)
}

func isAny(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.Empty()
}

func takesContext(signature *types.Signature) bool {
	if signature.Params().Len() == 0 {
		return false
	}
	pkg, name := wait.TypeName(signature.Params().At(0).Type())
	return pkg == "context" && name == "Context"
}

// pause returns how c waits, other than for a request.
func (b *builder) pause(c *call) Pause {
	pkg, verb := c.pkg(), wait.FirstWord(c.name)
	waits := c.callee.Wait.Waits()
	switch {
	case c.callee.Pause != NoPause:
		return c.callee.Pause
	case c.name == "Sleep" && !c.isOfLoop():
		return Sleeps
	case strings.Contains(pkg, "rate") && (verb == "wait" || verb == "take" || verb == "allow"):
		return Sleeps // a limiter
	case (waits || len(c.callee.Invokes) > 0) && slices.ContainsFunc(c.Args, b.isLimiter):
		return Sleeps // a helper that is handed one
	case pkg == "fmt" && strings.HasPrefix(c.name, "Scan"), !waits && b.asksPerson(c, verb):
		return Asks
	case waits && (verb == "wait" || verb == "poll" || verb == "await" || verb == "watch"):
		return Sleeps // polls until something has happened
	case verb == "wait", slices.ContainsFunc(c.Args, b.isWaitGroup):
		return Joins
	}
	return NoPause
}

func (b *builder) asksPerson(c *call, verb string) bool {
	callee := b.info.Uses[lastName(c.Fun)] // which may be a variable
	return verb == "prompt" || verb == "ask" || verb == "confirm" || b.isA("prompter", receiverOf(c.CallExpr)) ||
		callee != nil && callee.Pkg() != nil && strings.Contains(callee.Pkg().Path(), "prompt")
}

// isA reports whether the name of e's type ends with kind.
func (b *builder) isA(kind string, e ast.Expr) bool {
	_, name := wait.TypeName(b.typeOf(e))
	return strings.HasSuffix(strings.ToLower(name), kind)
}

func (b *builder) isLimiter(e ast.Expr) bool { return b.isA("limiter", e) }

// isWaitGroup reports an argument that makes the callee one of a group of workers.
func (b *builder) isWaitGroup(e ast.Expr) bool {
	pkg, name := wait.TypeName(b.typeOf(e))
	return pkg == "sync" && name == "WaitGroup"
}

// startsGoroutine knows errgroup, sync.WaitGroup, the pools that are modelled on them, and helpers that are given one.
func (b *builder) startsGoroutine(c *call) bool {
	isGroup := func(e ast.Expr) bool {
		pkg, name := wait.TypeName(b.typeOf(e))
		return strings.HasSuffix(pkg, "errgroup") && name == "Group" || b.isWaitGroup(e)
	}
	return c.name == "Go" || c.name == "TryGo" || c.name == "Submit" || slices.ContainsFunc(c.Args, isGroup)
}

// noteCall records what c says about its step, and about the function as a whole.
func (b *builder) noteCall(step *Step, c *call) {
	pkg := c.pkg()
	if len(c.Args) == 0 && (c.name == "Lock" || c.name == "Unlock") {
		b.locked = c.name == "Lock"
	}
	b.fn.locks = b.fn.locks || pkg == "sync" && (c.name == "Lock" || c.name == "RLock" || c.name == "Do")
	b.fn.begins = b.fn.begins || wait.Begins(c.name)
	if pkg == "os/exec" && c.name == "Start" {
		process := wait.Wait{Service: wait.Subprocess, Access: wait.Unknown, Path: []string{"exec.Cmd.Wait"}}
		b.add(&Step{Node: c.CallExpr, started: process.Given(c.operands[0].clues)})
	}
	results := c.signature.Results()
	onlyError := results.Len() == 1 && isError(results.At(0).Type())
	step.judges = onlyError && c.callee.Followed && !step.Wait.Waits() && len(step.Writes) == 0
}

// neverReturns knows panic, os.Exit and the Fatal of every logger.
func (b *builder) neverReturns(e *ast.CallExpr) bool {
	name := calledName(e)
	return name == "panic" || name == "Exit" || strings.HasPrefix(name, "Fatal") || strings.HasPrefix(name, "Panic")
}
