package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A Place is a variable or a part of one. It looks through pointers.
type Place struct {
	// Root is nil for a package's variable, whose name is then the first of Path.
	Root *types.Var
	// Path has ".field" for a field or a constant key, and "[key]" for any other element.
	Path []string
}

func (p Place) String() string {
	path := strings.Join(p.Path, "")
	if p.Root == nil {
		return path
	}
	return p.Root.Name() + path
}

func (p Place) with(path ...string) Place { return Place{p.Root, slices.Concat(p.Path, path)} }

func isElement(segment string) bool { return segment[0] == '[' }

// Overlaps reports whether p and q may share memory.
func (p Place) Overlaps(q Place) bool {
	if p.Root != q.Root {
		return false
	}
	for i := range min(len(p.Path), len(q.Path)) {
		a, b := p.Path[i], q.Path[i]
		anyKey := (isElement(a) || isElement(b)) && a != length && b != length
		if a != b && !anyKey {
			return false
		}
	}
	return true
}

// covers reports whether q is p or a part of it.
func (p Place) covers(q Place) bool {
	return p.Root == q.Root && hasPrefix(q.Path, p.Path)
}

// sameElement reports whether p and q lie in the one element that a variable key selects.
func (p Place) sameElement(q Place) bool {
	i := slices.IndexFunc(p.Path, isElement)
	return i >= 0 && Place{p.Root, p.Path[:i+1]}.covers(q)
}

// collection returns the map or slice that p is an element of, or else p.
func (p Place) collection() Place {
	if i := slices.IndexFunc(p.Path, isElement); i >= 0 {
		p.Path = p.Path[:i]
	}
	return p
}

// length is the part of a slice that len reads, and that filling a slot leaves alone.
const length = ".(len)"

// dynamicType is the part of an interface that chooses the method.
const dynamicType = ".(type)"

// A Write is a change to a place.
type Write struct {
	Place
	Mode Mode
	// Indirect reports that the change goes through a pointer, slice or map, and so reaches all who share that.
	Indirect bool
	// inTable reports that it is to an element which a callee picked from a map, or from a collection in a field.
	inTable bool
}

// IsSlot reports whether w is to the item of a collection that the code at hand picked, other than in a cache.
func (w Write) IsSlot() bool {
	i := slices.IndexFunc(w.Path, isElement)
	return i >= 0 && !w.inTable && (!w.isAside() || i < len(w.Path)-1)
}

// MayRace reports whether w is known to be unsafe beside another use of its place.
func (w Write) MayRace() bool { return w.Mode != Assumed && w.Mode != Kept }

// isAside reports whether w is what a callee keeps for itself, and no answer to its caller.
func (w Write) isAside() bool { return w.Mode == Memo || w.Mode == Private }

// A Mode is how a place is changed.
type Mode uint8

// The modes.
const (
	Replace Mode = iota // the old value is gone
	Update              // some of the old value may be left
	Reset               // replaced by a callee before it reads anything there
	Memo                // filled in by a callee that found it missing, which no other call needs it to do
	Kept                // an Update of what calls keep between them: a count, a log, or anything under a lock
	Assumed             // an Update of an argument by a library
	Private             // by a library, with no lock: a race, but nothing that a call needs
)

// placeOf returns the place that e names, if it names one.
func (b *builder) placeOf(e ast.Expr) (place Place, indirect, ok bool) {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, ok := b.info.ObjectOf(e).(*types.Var)
		if !ok || e.Name == "_" {
			return Place{}, false, false
		}
		if isGlobal(v) {
			return Place{Path: []string{v.Pkg().Name() + "." + v.Name()}}, true, true
		}
		return Place{Root: v}, false, true
	case *ast.SelectorExpr:
		sel := b.info.Selections[e]
		if sel == nil {
			return b.placeOf(e.Sel)
		}
		place, indirect, ok = b.placeOf(e.X)
		ok = ok && sel.Kind() == types.FieldVal
		return place.with(fieldPath(sel.Recv(), sel.Index())...), indirect || sel.Indirect(), ok
	case *ast.IndexExpr:
		place, indirect, ok = b.placeOf(e.X)
		segment := "[" + types.ExprString(e.Index) + "]"
		if key := b.info.Types[e.Index].Value; key != nil {
			segment = "." + key.ExactString()
		}
		return place.with(segment), indirect || isReference(b.typeOf(e.X)), ok
	case *ast.StarExpr:
		place, _, ok = b.placeOf(e.X)
		return place, true, ok
	case *ast.TypeAssertExpr:
		return b.placeOf(e.X)
	}
	return Place{}, false, false
}

// pointee returns the place that a callee changes through the argument e.
func (b *builder) pointee(e ast.Expr) (place Place, indirect, ok bool) {
	if x := addressed(e); x != nil {
		return b.placeOf(x)
	}
	if slice, ok := ast.Unparen(e).(*ast.SliceExpr); ok {
		e = slice.X
	}
	place, indirect, ok = b.placeOf(e)
	return place, indirect || isReference(b.typeOf(e)), ok
}

// addressed returns x if e is &x, and otherwise nil.
func addressed(e ast.Expr) ast.Expr {
	if u, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && u.Op == token.AND {
		return u.X
	}
	return nil
}

// fieldPath names the fields that index selects, embedded ones included.
func fieldPath(t types.Type, index []int) []string {
	var path []string
	for _, i := range index {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			t = p.Elem()
		}
		s, ok := t.Underlying().(*types.Struct)
		if !ok || i >= s.NumFields() {
			break
		}
		path = append(path, "."+s.Field(i).Name())
		t = s.Field(i).Type()
	}
	return path
}

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

func isReference(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Map, *types.Slice, *types.Interface, *types.Chan:
		return true
	}
	return false
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}
