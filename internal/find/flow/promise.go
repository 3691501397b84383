package flow

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// LoopPackage is the path of the event loop, whose promises are understood without its code.
const LoopPackage = "github.com/waitbench/waitbench/loop"

// A promise says what it means to await a promise of package loop. The zero promise is settled already.
type promise struct {
	Wait  wait.Wait
	Pause Pause
}

func (p promise) and(q promise) promise { return promise{p.Wait.And(q.Wait), max(p.Pause, q.Pause)} }

// A heldPromise is a promise in a variable.
type heldPromise struct {
	promise
	events int    // locals.promiseEvents when it was stored
	region *Block // where
}

func isPromise(t types.Type) bool {
	pkg, name := wait.TypeName(t)
	return pkg == LoopPackage && name == "Promise"
}

func (c *call) isOfLoop() bool { return c.pkg() == LoopPackage }

// pending returns a held promise as it is now. Once another was made or awaited, it has overlapped with that.
func (b *builder) pending(held heldPromise) promise {
	if held.events != b.promiseEvents || held.region != b.block.Region() {
		return promise{}
	}
	return held.promise
}

// promiseOf returns the promise that c makes.
func (b *builder) promiseOf(c *call) promise {
	b.promiseEvents++
	request := wait.Wait{Service: wait.Promise, Access: wait.Read}
	p := c.callee.Promise
	if c.isOfLoop() {
		p = loopPromise(c, request)
	} else if !c.callee.Followed {
		p.Wait = p.Wait.And(request.Inside("", c.name))
	}
	if c.fn != nil {
		p.Wait = p.Wait.Through(wait.Name(c.fn))
	}
	return p
}

// loopPromise returns the promise that a function of package loop makes.
func loopPromise(c *call, request wait.Wait) promise {
	var p promise // of the functions and promises that it is given
	for _, o := range c.operands {
		p.Wait = p.Wait.And(o.promise.Wait)
		if o.promise.Pause == Sleeps {
			p.Wait = p.Wait.And(request) // a timer with a result stands in for a request
		}
		if o.function != nil {
			p.Wait = p.Wait.And(o.function.Wait).And(o.function.Promise.Wait)
		}
	}
	switch c.name {
	case "Sleep", "SleepContext":
		return promise{Pause: Sleeps}
	case "All", "All2", "All3", "AllSettled", "Any", "Race", "Map":
		return promise{Pause: Joins}
	case "New", "Delay", "Go":
		if !p.Wait.Waits() {
			p.Wait = request
		}
	}
	return p
}

func (b *builder) await(c *call) value {
	b.promiseEvents++
	p := c.operands[0].promise
	step := &Step{Node: c.CallExpr, Reads: c.operands[0].reads, Wait: p.Wait, Pause: p.Pause, Awaits: true}
	if !p.Wait.Waits() {
		step.Pause = max(step.Pause, Joins)
	}
	v := b.hold(step)
	v.answerOf = step
	return v
}

// drops reports whether the statement e loses a promise. One that ends in a handler has been dealt with,
// and to drop a rejection is the way to report it as unhandled.
func (b *builder) drops(e *ast.CallExpr) bool {
	if !isPromise(b.typeOf(e)) {
		return false
	}
	fn, ok := typeutil.Callee(b.info, e).(*types.Func)
	if !ok || fn.Pkg() == nil || fn.Pkg().Path() != LoopPackage {
		return true
	}
	verb := wait.FirstWord(fn.Name())
	return verb != "then" && verb != "catch" && verb != "finally" && verb != "reject"
}
