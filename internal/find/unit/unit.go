// Package unit sums up the functions of some packages that are analysed together.
//
// Under go vet a unit is one package. For report find it is all the user's
// packages, so that an interface leads to an implementation in any of them.
package unit

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/waitbench/waitbench/internal/find/flow"
	"github.com/waitbench/waitbench/internal/find/wait"
)

// A Package is the checked source of a package.
type Package struct {
	Types *types.Package
	Info  *types.Info
	Files []*ast.File
	// Module is the path of its module, if that is known.
	Module string
	// Library reports that the package is of a module that the user depends on.
	Library bool
}

// A Unit is a [flow.Program] for the code of some packages. It is not for concurrent use.
type Unit struct {
	packages []*Package
	imported func(*types.Func) *flow.Summary

	decls     map[*types.Func]decl
	summaries map[*types.Func]*flow.Summary // nil while one is being made
	methods   map[methodKey]*flow.Summary
	turns     map[wait.Method]bool
	types     map[*types.Package]typeIndex
	stored    map[*types.Var][]storedValue
	values    map[*types.Var]wait.Wait

	transports    []*types.Func
	oneConnection bool
	changed       map[string]bool // the names of what is assigned to, or has its Transport set
}

type decl struct {
	pkg  *Package
	body *ast.BlockStmt
}

// New returns the unit of the packages. For a function that they import,
// imported returns what [Unit.Summaries] gave, or nil.
func New(packages []*Package, imported func(*types.Func) *flow.Summary) *Unit {
	u := &Unit{
		packages:  packages,
		imported:  imported,
		decls:     make(map[*types.Func]decl),
		summaries: make(map[*types.Func]*flow.Summary),
		methods:   make(map[methodKey]*flow.Summary),
		changed:   make(map[string]bool),
		turns:     make(map[wait.Method]bool),
		types:     make(map[*types.Package]typeIndex),
		stored:    make(map[*types.Var][]storedValue),
		values:    make(map[*types.Var]wait.Wait),
	}
	for _, pkg := range packages {
		for fn, body := range pkg.funcs {
			u.decls[fn] = decl{pkg, body}
			if fn.Name() == "RoundTrip" && fn.Signature().Recv() != nil {
				u.transports = append(u.transports, fn)
			}
		}
		u.indexValues(pkg)
	}
	return u
}

// funcs yields the functions that have a body, in the order of the source.
func (p *Package) funcs(yield func(*types.Func, *ast.BlockStmt) bool) {
	for _, file := range p.Files {
		for _, d := range file.Decls {
			d, ok := d.(*ast.FuncDecl)
			if !ok || d.Body == nil {
				continue
			}
			if fn, ok := p.Info.Defs[d.Name].(*types.Func); ok && !yield(fn, d.Body) {
				return
			}
		}
	}
}

// Summaries returns what other units need to know of the functions of this one.
func (u *Unit) Summaries() map[*types.Func]*flow.Summary {
	all := make(map[*types.Func]*flow.Summary)
	for _, pkg := range u.packages {
		for fn := range pkg.funcs {
			if s := u.declared(fn); !s.IsEmpty() {
				all[fn] = s
			}
		}
	}
	return all
}

// TransportState names what the unit's own http.RoundTrippers write with no lock, where no call leads to them.
func (u *Unit) TransportState() []string {
	var names []string
	for _, fn := range u.transports {
		_, owner := wait.TypeName(fn.Signature().Recv().Type())
		for _, field := range u.declared(fn).RacyFields() {
			names = append(names, owner+field)
		}
	}
	return names
}

// Func implements [flow.Program].
func (u *Unit) Func(fn *types.Func, receiver types.Type) *flow.Summary {
	if w, ok := wait.OfLibrary(fn, receiver); ok {
		return &flow.Summary{Wait: w}
	}
	if fn.Pkg() != nil && fn.Pkg().Path() == flow.LoopPackage {
		return nil
	}
	if recv := fn.Signature().Recv(); recv != nil && types.IsInterface(recv.Type()) {
		return u.abstract(fn, receiver)
	}
	fn = fn.Origin()
	if _, ok := u.decls[fn]; ok {
		return u.declared(fn)
	}
	return u.withClient(u.imported(fn))
}

// declared sums up a function of the unit. Within a recursion it returns nil.
func (u *Unit) declared(fn *types.Func) *flow.Summary {
	if s, ok := u.summaries[fn]; ok {
		return s
	}
	u.summaries[fn] = nil
	d := u.decls[fn]
	s := flow.Build(u, d.pkg.Info, fn.Signature(), d.body).Summary()
	owner := wait.Name(fn)
	s.Wait = s.Wait.Inside(owner, fn.Name())
	s.Promise.Wait = s.Promise.Wait.Inside(owner, fn.Name())
	if s.Wait.Access == wait.Read && isCommand(fn) {
		s.Wait.Access, s.Wait.Sure = wait.Unknown, false // some services take their writes by GET
	}
	if s.Wait.Access == wait.Read && !s.Wait.Sure && s.RunsAnything() {
		s.Wait.Access = wait.Unknown // a name such as Query says only that the output is wanted
	}
	if d.pkg.Library {
		s = asLibrary(s, fn)
	}
	u.summaries[fn] = s
	return s
}

// isCommand reports a function that is named for a change, and returns no answer.
func isCommand(fn *types.Func) bool {
	for result := range fn.Signature().Results().Variables() {
		if result.Type().String() != "error" {
			return false
		}
	}
	return slices.Contains([]string{"create", "modify", "delete", "remove"}, wait.FirstWord(fn.Name()))
}

// asLibrary leaves out what a user of a library has no need to know.
func asLibrary(s *flow.Summary, fn *types.Func) *flow.Summary {
	s = s.Opaque(fn)
	// Its branches and loops are for options, retries and redirects. But it starts a subprocess as a last resort,
	// and dials only when it has no connection.
	s.Wait.More, s.Wait.Pages = 0, false
	s.Wait.Sometimes = s.Wait.Sometimes && (s.Wait.Service == wait.Subprocess || s.Wait.Service == wait.Socket)
	s.Wait.Seldom = s.Wait.Seldom && !s.Wait.Service.IsQuery() // the cache of an ORM is off unless it is asked for
	if n := len(s.Wait.Path); n > 1 {
		s.Wait.Path = s.Wait.Path[n-1:]
	}
	switch wait.FirstWord(fn.Name()) {
	case "new": // a client's constructor can often be told to look for credentials, and seldom is
		if fn.Signature().Recv() == nil {
			s.Wait = wait.Wait{}
		}
	case "parse", "compile", "decode", "unmarshal", "render", "validate", "verify":
		// These mostly compute, and fetch a key or a schema only when it is missing.
		s.Wait.Sometimes = s.Wait.Waits()
	case "get", "list", "search", "describe", "find", "count", "scan":
		// These are the operations of an SDK, which may send them all by POST, or through one function.
		if fn.Exported() && s.Wait.Waits() && s.Wait.Access != wait.Read && wait.AccessOf(fn.Name()) == wait.Read {
			s.Wait.Access, s.Wait.Sure = wait.Read, false
		}
	}
	return s
}
