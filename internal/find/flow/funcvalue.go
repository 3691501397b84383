package flow

import (
	"go/ast"
	"go/types"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// closure builds a function literal. To make it does not run it, but whoever is given it may.
func (b *builder) closure(lit *ast.FuncLit, ambient wait.Clues, concurrent bool) value {
	signature, ok := b.typeOf(lit).(*types.Signature)
	if !ok {
		return value{}
	}
	f := b.build(signature, lit.Body, b.ambient|ambient)
	b.fn.Closures = append(b.fn.Closures, f)
	if loop := b.block.Region().Loop; concurrent && loop != nil {
		f.Worker = loop.Over == Numbers || loop.Chunked
		f.Task = true
	}

	v := value{function: f.summarize(lit)}
	for _, r := range v.function.Reads {
		if r.Param == outside {
			v.reads = append(v.reads, r.place())
		}
	}
	if concurrent {
		b.add(&Step{Node: lit, started: v.function.Wait})
	}
	return v
}

// funcValue returns what a call of e would do, or nil.
func (b *builder) funcValue(e ast.Expr, concurrent bool) *Summary {
	if lit, ok := ast.Unparen(e).(*ast.FuncLit); ok {
		return b.closure(lit, 0, concurrent).function
	}
	return b.eval(e).function
}

// namedFunc returns the wait of a function or method that is used as a value.
func (b *builder) namedFunc(e ast.Expr) *Summary {
	fn, ok := b.info.Uses[lastName(e)].(*types.Func)
	if !ok {
		return nil
	}
	s := b.program.Func(fn, b.receiverType(e))
	if s == nil {
		return nil
	}
	return &Summary{Wait: s.Wait.Through(wait.Name(fn)), Pause: s.Pause, Promise: s.Promise}
}

// storedFunc returns what a call of the function in v would do.
func (b *builder) storedFunc(v *types.Var) *Summary {
	if s, ok := b.funcs[v]; ok {
		return s
	}
	s := &Summary{Wait: wait.OfSignature(v.Name(), v.Type().Underlying().(*types.Signature))}
	switch {
	case s.Wait.Waits():
	case v.IsField() || isGlobal(v):
		s.Wait = b.program.Value(v)
		s.Wait.Unproven = s.Wait.Unproven || s.Wait.Waits() && v.IsField()
	default:
		s.Invokes = []Ref{{Param: outside, local: v}}
	}
	s.Wait = s.Wait.Through(v.Name())
	return s
}

// receiverType returns the type of x in the method x.f, and otherwise nil.
func (b *builder) receiverType(e ast.Expr) types.Type {
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && b.info.Selections[sel] != nil {
		return b.info.Selections[sel].Recv()
	}
	return nil
}
