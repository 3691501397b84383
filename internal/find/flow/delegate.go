package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// This file is about helpers that wait only in the methods of an interface which they are handed.
// A caller that hands one a concrete value knows which methods those are.

// A Method is one that a function calls on a parameter.
type Method struct {
	Param int // as in Ref
	Name  string
}

// A delegation is a call of the named method of the interface in a variable.
type delegation struct {
	to   *types.Var
	name string
}

// delegate notes the interfaces to which step leaves all its waiting.
// If they all turn out to hold values that do not wait, neither does step.
func (b *builder) delegate(step *Step, c *call) {
	if c.fn == nil || !step.Wait.Waits() {
		return
	}
	methods := c.callee.Delegates
	if b.isInterface(receiverOf(c.CallExpr)) {
		methods = []Method{{receiver, c.name}}
	}
	takesFunc := slices.ContainsFunc(c.operands, func(o operand) bool { return o.function != nil })
	if len(methods) == 0 || takesFunc {
		return
	}
	var open []delegation
	for _, m := range methods {
		i := slices.IndexFunc(c.operands, func(o operand) bool { return o.param == m.Param })
		if i < 0 {
			return
		}
		e := c.operands[i].expr
		if _, isName := ast.Unparen(e).(*ast.Ident); isName && b.isInterface(e) {
			open = append(open, delegation{b.variable(e), m.Name})
		} else if b.isInterface(e) || b.mayWait(b.typeOf(e), c.fn.Pkg(), m.Name) {
			return
		}
	}
	step.delegations = open
	if len(open) == 0 {
		step.Wait = wait.Wait{}
	}
}

func (b *builder) isInterface(e ast.Expr) bool { return e != nil && types.IsInterface(b.typeOf(e)) }

// mayWait is false if t has the named method, as pkg sees it, and that does not wait.
func (b *builder) mayWait(t types.Type, pkg *types.Package, name string) bool {
	obj, _, _ := types.LookupFieldOrMethod(t, true, pkg, name)
	method, ok := obj.(*types.Func)
	if !ok {
		return true
	}
	s := b.program.Func(method, t)
	return s != nil && s.Wait.Waits()
}

// delegates returns the methods of its parameters in which f waits, or nil if it also waits elsewhere.
func (f *Func) delegates(lit *ast.FuncLit) []Method {
	var methods []Method
	for _, s := range f.Steps {
		if s.started.Waits() || s.Wait.Waits() && len(s.delegations) == 0 {
			return nil
		}
		for _, d := range s.delegations {
			r, ok := f.ref(Place{Root: d.to}, lit)
			if !ok || r.Param < 0 || slices.ContainsFunc(f.writers[d.to], isAssignment) {
				return nil
			}
			if m := (Method{r.Param, d.name}); !slices.Contains(methods, m) {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

func isAssignment(s *Step) bool {
	_, ok := s.Node.(*ast.AssignStmt)
	return ok
}
