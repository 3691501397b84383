package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// A call is a call expression, with its operands evaluated.
type call struct {
	*ast.CallExpr
	name      string
	fn        *types.Func // nil for a func value
	signature *types.Signature
	callee    *Summary // empty if nothing is known
	operands  []operand
}

// An operand is an argument, or the receiver or func value of a call.
type operand struct {
	value
	expr  ast.Expr
	param int      // as in Ref
	path  []string // from expr to the embedded field that has the method
	// copied reports a struct that is passed by value. A callee can change only what its fields point to.
	copied bool
}

func (b *builder) call(e *ast.CallExpr) value {
	if b.info.Types[e.Fun].IsType() && len(e.Args) == 1 {
		return b.eval(e.Args[0])
	}
	if name := b.builtin(e); name != "" {
		return b.builtinCall(name, e)
	}
	signature, ok := b.typeOf(e.Fun).Underlying().(*types.Signature)
	if !ok {
		return b.evalAll(e.Args)
	}
	c := &call{CallExpr: e, name: calledName(e), signature: signature}
	b.resolve(c)
	if c.isOfLoop() && c.name == "Await" {
		return b.await(c)
	}

	step := &Step{Node: e, Wait: c.callee.Wait, Pause: b.pause(c), Effect: c.effect()}
	b.delegate(step, c)
	clues := b.ambient
	for _, o := range c.operands {
		clues |= o.clues
	}
	if c.callee.Followed {
		b.applySummary(step, c)
	} else {
		b.assumeEffects(step, c, clues)
	}
	b.runArguments(step, c)
	b.noteCall(step, c)
	b.noteResults(c)
	b.noteText(e, b.textsOf(c, clues))

	if step.Wait.Waits() {
		step.Wait = step.Wait.Given(clues)
		if c.fn != nil {
			step.Wait = step.Wait.Through(wait.Name(c.fn))
		}
		if c.pkg() == "net/http" {
			step.Wait.Direct = b.program.IsPlainClient(b.variable(receiverOf(e)))
		}
		if step.Wait.Service.IsQuery() {
			step.query = b.queryOf(c)
		}
		v := b.hold(step)
		v.answerOf, v.clues = step, wait.InCall(c.name)&wait.Transaction
		return v
	}
	v := value{reads: step.Reads}
	acts := len(step.Writes) > 0 || len(step.invokes) > 0 || step.Opaque || step.Effect != NoEffect
	if acts || step.Pause != NoPause || step.judges {
		v = b.hold(step)
	}
	v.clues = clues | c.callee.Clues | wait.InCall(c.name)
	if c.pkg() == "context" && c.name == "Value" {
		v.clues |= wait.FromContext
	}
	if isPromise(b.typeOf(e)) {
		v.promise = b.promiseOf(c)
	}
	return v
}

// resolve evaluates the operands of c, and finds its callee.
func (b *builder) resolve(c *call) {
	c.fn, _ = typeutil.Callee(b.info, c.CallExpr).(*types.Func)
	first := 0
	method, _ := ast.Unparen(c.Fun).(*ast.SelectorExpr)
	switch sel := b.info.Selections[method]; {
	case c.fn == nil:
		o := operand{value: b.eval(c.Fun), expr: c.Fun, param: receiver}
		c.operands, c.callee = append(c.operands, o), o.function
	case sel != nil && sel.Kind() == types.MethodVal:
		path := fieldPath(sel.Recv(), sel.Index()[:len(sel.Index())-1])
		copied := is[*types.Struct](c.fn.Signature().Recv().Type())
		c.operands = append(c.operands, operand{b.eval(method.X), method.X, receiver, path, copied})
	case sel != nil:
		first = receiver // as in T.Method(x)
	}
	if c.fn != nil {
		c.callee = b.program.Func(c.fn, b.receiverType(c.Fun))
	}
	if c.callee == nil {
		c.callee = &Summary{}
	}

	for i, arg := range c.Args {
		o := operand{expr: arg, param: first + min(i, c.signature.Params().Len()-1)}
		o.copied = is[*types.Struct](b.typeOf(arg))
		lit, isLiteral := ast.Unparen(arg).(*ast.FuncLit)
		switch {
		case isLiteral && wait.Begins(c.name):
			o.value = b.closure(lit, wait.Transaction, false)
		case isLiteral:
			o.value = b.closure(lit, 0, b.startsGoroutine(c))
		default:
			o.value = b.eval(arg)
		}
		c.operands = append(c.operands, o)
	}
}

// applySummary gives step the reads and writes of a callee whose code was followed.
func (b *builder) applySummary(step *Step, c *call) {
	b.applyOutside(step, c.callee)
	for _, o := range c.operands {
		if c.fn == nil && o.param == receiver {
			continue // a closure's own reads are among those from outside
		}
		if place, _, isPlace := b.pointee(o.expr); isPlace && len(o.reads) > 0 {
			place = place.with(o.path...)
			step.Reads = append(step.Reads, o.reads[1:]...) // the keys
			if o.param == receiver && types.IsInterface(b.typeOf(o.expr)) {
				step.Reads = append(step.Reads, place.with(dynamicType))
			}
			for _, r := range c.callee.Reads {
				if r.Param == o.param {
					step.Reads = append(step.Reads, place.with(r.Path...))
				}
			}
		} else {
			step.Reads = append(step.Reads, o.reads...)
		}
		for _, w := range b.writesThrough(o, c.callee) {
			step.Writes = append(step.Writes, w)
			if !step.Wait.Waits() {
				b.clues[w.Root] |= c.callee.Clues
			}
		}
	}
}

// writesThrough returns what callee changes through its operand o.
func (b *builder) writesThrough(o operand, callee *Summary) []Write {
	isOfOperand := func(r Ref) bool { return r.Param == o.param }
	if !slices.ContainsFunc(callee.Writes, isOfOperand) {
		return nil
	}
	place, indirect, ok := b.target(o)
	var writes []Write
	for _, r := range callee.Writes {
		if ok && isOfOperand(r) {
			i := slices.IndexFunc(r.Path, isElement)
			picks := i > 0 || i == 0 && is[*types.Map](b.typeOf(o.expr))
			inTable := picks && !slices.ContainsFunc(place.Path, isElement)
			writes = append(writes, Write{place.with(r.Path...), r.Mode, indirect || o.copied, inTable})
		}
	}
	return writes
}

// applyOutside gives step what a callee does to globals, and to the variables that it captured.
func (b *builder) applyOutside(step *Step, callee *Summary) {
	for _, r := range callee.Reads {
		if r.Param == outside {
			step.Reads = append(step.Reads, r.place())
		}
	}
	for _, w := range callee.Writes {
		if w.Param == outside {
			indirect := w.local == nil || len(w.Path) > 0
			inTable := w.local == nil && slices.ContainsFunc(w.Path, isElement)
			step.Writes = append(step.Writes, Write{w.place(), w.Mode, indirect, inTable})
		}
	}
}

// runArguments adds to step what the func values do that the callee calls.
func (b *builder) runArguments(step *Step, c *call) {
	run := func(f *Summary) {
		for _, r := range f.Invokes {
			if r.local != nil {
				step.invokes = append(step.invokes, r.local)
			}
		}
	}
	run(c.callee)
	for _, o := range c.operands {
		if o.function == nil || o.param == receiver || b.startsGoroutine(c) {
			continue
		}
		b.applyOutside(step, o.function)
		invoked := slices.ContainsFunc(c.callee.Invokes, func(r Ref) bool { return r.Param == o.param })
		if !invoked && !wait.Begins(c.name) {
			continue
		}
		run(o.function)
		step.Pause = max(step.Pause, o.function.Pause)
		step.Effect = max(step.Effect, o.function.Effect)
		inner := o.function.Wait
		if wait.Begins(c.name) {
			// The transaction is the callee's own, and its commit changes no more than the function did.
			inner.Pinned, step.Wait = false, wait.Wait{}
		}
		step.Wait = inner.And(step.Wait)
	}
}

func (b *builder) builtin(e *ast.CallExpr) string {
	if builtin, ok := b.info.Uses[lastName(e.Fun)].(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func (b *builder) builtinCall(name string, e *ast.CallExpr) value {
	if len(e.Args) == 0 {
		return value{}
	}
	place, _, isPlace := b.pointee(e.Args[0])
	switch {
	case isPlace && name == "len" && is[*types.Slice](b.typeOf(e.Args[0])):
		return value{reads: append(b.keys(e.Args[0]).reads, place.with(length))}
	case isPlace && (name == "copy" || name == "delete" || name == "clear"):
		writes := []Write{{Place: place, Mode: Update, Indirect: true}}
		return b.hold(&Step{Node: e, Reads: b.evalAll(e.Args[1:]).reads, Writes: writes})
	}
	return b.evalAll(e.Args)
}

// calledName returns the last name in what e calls, or "".
func calledName(e *ast.CallExpr) string {
	fun := ast.Unparen(e.Fun)
	switch generic := fun.(type) {
	case *ast.IndexExpr:
		fun = generic.X
	case *ast.IndexListExpr:
		fun = generic.X
	}
	if name := lastName(fun); name != nil {
		return name.Name
	}
	return ""
}

// pkg returns the path of the callee's package, or "".
func (c *call) pkg() string {
	if c.fn == nil || c.fn.Pkg() == nil {
		return ""
	}
	return c.fn.Pkg().Path()
}
