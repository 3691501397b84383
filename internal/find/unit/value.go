package unit

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// A storedValue is an expression that is put into a field or a package's variable.
type storedValue struct {
	pkg  *Package
	expr ast.Expr
}

// indexValues notes the functions that pkg stores, what its variables start with, and the size of its pools.
func (u *Unit) indexValues(pkg *Package) {
	store := func(left, right ast.Expr, initial bool) {
		if sel, ok := left.(*ast.SelectorExpr); ok {
			left = sel.Sel
		}
		name, ok := left.(*ast.Ident)
		if !ok {
			return
		}
		v, ok := pkg.Info.ObjectOf(name).(*types.Var)
		if !ok || !v.IsField() && v.Parent() != pkg.Types.Scope() {
			return
		}
		if _, isFunc := v.Type().Underlying().(*types.Signature); isFunc || initial {
			u.stored[v] = append(u.stored[v], storedValue{pkg, right})
		}
	}
	for _, file := range pkg.Files {
		for n := range ast.Preorder(file) {
			switch n := n.(type) {
			case *ast.CallExpr:
				u.oneConnection = u.oneConnection || allowsOneConnection(pkg.Info, n)
			case *ast.KeyValueExpr:
				store(n.Key, n.Value, false)
			case *ast.AssignStmt:
				for i := range min(len(n.Lhs), len(n.Rhs)) {
					store(n.Lhs[i], n.Rhs[i], false)
					u.changed[changedName(n.Lhs[i])] = true
				}
			case *ast.ValueSpec:
				for i := range min(len(n.Names), len(n.Values)) {
					store(n.Names[i], n.Values[i], true)
				}
			}
		}
	}
}

// changedName returns b of a.b and of a.b.Transport, or "".
func changedName(left ast.Expr) string {
	switch e := left.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		if e.Sel.Name == "Transport" {
			return changedName(e.X)
		}
		return e.Sel.Name
	}
	return ""
}

// IsPlainClient implements [flow.Program]. It knows only of a package's variable that starts as a literal.
func (u *Unit) IsPlainClient(v *types.Var) bool {
	if len(u.stored[v]) != 1 || u.changed[v.Name()] || u.changed["DefaultTransport"] {
		return false
	}
	value := u.stored[v][0].expr
	if address, ok := value.(*ast.UnaryExpr); ok {
		value = address.X
	}
	literal, ok := value.(*ast.CompositeLit)
	_, name := wait.TypeName(v.Type())
	return ok && name == "Client" && !slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool {
		field, ok := e.(*ast.KeyValueExpr)
		return !ok || !slices.Contains([]string{"Timeout", "Jar", "CheckRedirect"}, types.ExprString(field.Key))
	})
}

func allowsOneConnection(info *types.Info, call *ast.CallExpr) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || method.Sel.Name != "SetMaxOpenConns" || len(call.Args) != 1 {
		return false
	}
	size := info.Types[call.Args[0]].Value
	return size != nil && size.String() == "1"
}

// HasOneConnection reports whether the unit limits a pool to one connection, on which queries take turns.
func (u *Unit) HasOneConnection() bool { return u.oneConnection }

// Value implements [flow.Program].
func (u *Unit) Value(v *types.Var) wait.Wait {
	if w, ok := u.values[v]; ok {
		return w
	}
	u.values[v] = wait.Wait{} // ends a recursion
	var all wait.Wait
	waiting := 0
	for _, s := range u.stored[v] {
		if w := flow.WaitOf(u, s.pkg.Info, s.expr); w.Waits() {
			all = all.And(w)
			waiting++
		}
	}
	if 2*waiting > len(u.stored[v]) {
		u.values[v] = all
	}
	return u.values[v]
}

// Clues implements [flow.Program].
func (u *Unit) Clues(v *types.Var) wait.Clues {
	t := v.Type().Underlying()
	if list, ok := t.(interface{ Elem() types.Type }); ok {
		t = list.Elem().Underlying()
	}
	if basic, ok := t.(*types.Basic); !ok || basic.Kind() != types.String {
		return 0
	}
	var clues wait.Clues
	for _, s := range u.stored[v] {
		for n := range ast.Preorder(s.expr) {
			if e, ok := n.(ast.Expr); ok {
				clues |= flow.ConstantClues(s.pkg.Info.Types[e].Value)
			}
		}
	}
	return clues
}
