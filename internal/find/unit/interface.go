package unit

import (
	"go/types"
	"regexp"
	"slices"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// A call that may go to many functions waits if one in rare of them does. Where few of many plug-ins wait, it most
// likely does not. Where fewer than half do, it seldom does.
const rare = 3

type methodKey struct {
	iface *types.Interface
	name  string
}

// abstract sums up a call of an interface's method, from the implementations in sight.
func (u *Unit) abstract(fn *types.Func, receiver types.Type) *flow.Summary {
	s := u.implemented(fn, receiver)
	w := wait.OfSignature(fn.Name(), fn.Signature())
	if !w.Waits() {
		return s
	}
	if pkg, name := wait.TypeName(fn.Signature().Recv().Type()); w.Service == wait.HTTP {
		w.Behind = wait.Method{Package: pkg, Interface: name, Name: fn.Name()}
	}
	shaped := &flow.Summary{Wait: w}
	if s != nil && w.Service == wait.HTTP {
		shaped.Writes = s.Opaque(fn).Writes
	}
	return u.withClient(shaped)
}

// withClient returns s with what the unit knows of the client behind its wait.
// A library's resources often lie in a package that cannot see that client.
func (u *Unit) withClient(s *flow.Summary) *flow.Summary {
	if s == nil || s.Wait.Behind.Interface == "" || !u.takesTurns(s.Wait.Behind) {
		return s
	}
	locked := *s
	locked.Wait.Unproven = true
	return &locked
}

// takesTurns reports whether all the implementations of m in sight that wait may be unable to overlap.
func (u *Unit) takesTurns(m wait.Method) bool {
	if turns, ok := u.turns[m]; ok {
		return turns
	}
	u.turns[m] = false // ends a recursion
	var own []*types.Package
	for _, pkg := range u.packages {
		own = append(own, pkg.Types)
	}
	inSight := withImports(own)
	iface, fn := lookUp(withImports(inSight), m)
	if fn == nil {
		return false
	}
	turns := false
	for _, method := range u.implementationsIn(inSight, iface, fn) {
		if s := u.Func(method, method.Signature().Recv().Type()); s != nil && s.Wait.Waits() {
			if !s.Wait.Unproven {
				return false
			}
			turns = true
		}
	}
	u.turns[m] = turns
	return turns
}

// lookUp returns nil for a method that is in none of the packages.
func lookUp(packages []*types.Package, m wait.Method) (*types.Interface, *types.Func) {
	i := slices.IndexFunc(packages, func(pkg *types.Package) bool { return pkg.Path() == m.Package })
	if i < 0 {
		return nil, nil
	}
	named := packages[i].Scope().Lookup(m.Interface)
	if named == nil || !types.IsInterface(named.Type()) {
		return nil, nil
	}
	obj, _, _ := types.LookupFieldOrMethod(named.Type(), false, packages[i], m.Name)
	fn, _ := obj.(*types.Func)
	return named.Type().Underlying().(*types.Interface), fn
}

// withImports returns the packages, and then those that they import.
func withImports(packages []*types.Package) []*types.Package {
	all := slices.Clone(packages)
	seen := make(map[*types.Package]bool)
	for _, pkg := range packages {
		seen[pkg] = true
	}
	for _, pkg := range packages {
		for _, imported := range pkg.Imports() {
			if !seen[imported] {
				seen[imported] = true
				all = append(all, imported)
			}
		}
	}
	return all
}

// implemented returns nil if the implementations of fn say nothing.
func (u *Unit) implemented(fn *types.Func, receiver types.Type) *flow.Summary {
	if fn.Pkg() == nil || isEverywhere(fn) {
		return nil
	}
	if receiver == nil || !types.IsInterface(receiver) {
		receiver = fn.Signature().Recv().Type()
	}
	key := methodKey{receiver.Underlying().(*types.Interface), fn.Name()}
	if s, ok := u.methods[key]; ok {
		return s
	}
	methods := u.implementations(key.iface, fn)
	if len(methods) == 0 {
		// A wrapper that embeds an interface has the method from whatever implements that.
		methods = u.implementations(fn.Signature().Recv().Type().Underlying().(*types.Interface), fn)
	}
	s := u.merge(fn, methods)
	u.methods[key] = s
	return s
}

// isEverywhere reports a method that so many types have that one which waits says nothing of the rest.
func isEverywhere(fn *types.Func) bool {
	switch fn.Pkg().Path() {
	case "io", "io/fs", "fmt", "context", "sort", "net", "net/http", "hash", "encoding", "encoding/json", "log/slog":
		return true
	}
	return false
}

// merge returns what a call of any one of the methods, which implement fn, may do.
func (u *Unit) merge(fn *types.Func, methods []*types.Func) *flow.Summary {
	merged := &flow.Summary{Followed: true}
	known, waiting := 0, 0
	for _, m := range methods {
		if s, started := u.summaries[m.Origin()]; started && s == nil {
			continue // it wraps another implementation, and is the caller
		}
		known++
		s := u.Func(m, m.Signature().Recv().Type())
		if s == nil {
			merged.Followed = false
			continue
		}
		if s.Wait.Waits() {
			waiting++
		}
		merged.Add(s, wait.Name(m))
	}
	merged.Wait.Seldom = merged.Wait.Seldom || 2*waiting < known
	if waiting*rare < known {
		merged.Wait = wait.Wait{}
	}
	if known == 0 || !merged.Followed {
		return merged.Opaque(fn)
	}
	return merged
}

// implementations looks in the unit and beside the interface, and failing that in what those import.
func (u *Unit) implementations(iface *types.Interface, fn *types.Func) []*types.Func {
	near := []*types.Package{fn.Pkg()}
	for _, pkg := range u.packages {
		if pkg.Types != fn.Pkg() {
			near = append(near, pkg.Types)
		}
	}
	if found := u.implementationsIn(near, iface, fn); len(found) > 0 {
		return found
	}
	far := withImports(near)[len(near):]
	return u.implementationsIn(far, iface, fn)
}

func (u *Unit) implementationsIn(packages []*types.Package, iface *types.Interface, fn *types.Func) []*types.Func {
	var found []*types.Func
	for _, pkg := range packages {
		for _, t := range u.typesOf(pkg)[fn.Name()] {
			if !implements(t, iface) {
				continue
			}
			obj, _, _ := types.LookupFieldOrMethod(t, true, fn.Pkg(), fn.Name())
			m, ok := obj.(*types.Func)
			if ok && !types.IsInterface(m.Signature().Recv().Type()) && !slices.Contains(found, m) {
				found = append(found, m)
			}
		}
	}
	return found
}

func implements(t *types.Named, iface *types.Interface) bool {
	if t.TypeParams().Len() == 0 {
		return types.Implements(types.NewPointer(t), iface)
	}
	for want := range iface.Methods() { // a generic type has no signatures to compare until it is instantiated
		obj, _, _ := types.LookupFieldOrMethod(t, true, want.Pkg(), want.Name())
		m, ok := obj.(*types.Func)
		if !ok || m.Signature().Params().Len() != want.Signature().Params().Len() {
			return false
		}
	}
	return true
}

// A typeIndex has the concrete types of a package, by the names of their methods.
type typeIndex map[string][]*types.Named

// standIn matches the names of types and packages that are not the real thing.
var standIn = regexp.MustCompile(`(?i:mock|fake|stub|noop|dummy|dryrun|unimplemented)|^[nN]op[A-Z]`)

func (u *Unit) typesOf(pkg *types.Package) typeIndex {
	index, ok := u.types[pkg]
	if ok || standIn.MatchString(pkg.Name()) {
		return index
	}
	index = make(typeIndex)
	for _, name := range pkg.Scope().Names() {
		obj, ok := pkg.Scope().Lookup(name).(*types.TypeName)
		if !ok {
			continue
		}
		t, ok := obj.Type().(*types.Named)
		if !ok || types.IsInterface(t) {
			continue
		}
		methods := methodNames(t)
		if len(methods) > 0 && standIn.MatchString(name) {
			continue
		}
		for _, m := range methods {
			index[m] = append(index[m], t)
		}
	}
	u.types[pkg] = index
	return index
}

func methodNames(t *types.Named) []string {
	var names []string
	s, ok := t.Underlying().(*types.Struct)
	if ok && slices.ContainsFunc(slices.Collect(s.Fields()), (*types.Var).Embedded) {
		for m := range types.NewMethodSet(types.NewPointer(t)).Methods() {
			names = append(names, m.Obj().Name())
		}
		return names
	}
	for m := range t.Methods() {
		names = append(names, m.Name())
	}
	return names
}
