package flow

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// A Summary is what a caller needs to know of a function. It can be encoded by package gob.
type Summary struct {
	Wait wait.Wait
	// Promise is what awaiting the result means, if that is a promise.
	Promise promise
	// Pause is Sleeps if a call takes its time on purpose, and Asks if it may ask a person.
	Pause Pause
	// Effect is the greatest that it has when all goes well.
	Effect Effect
	// Clues are those that the function puts into its results.
	Clues wait.Clues
	// Invokes has the func values that it calls before it returns.
	Invokes []Ref
	// Delegates has the methods of its parameters in which it waits, if it waits nowhere else.
	Delegates []Method
	// Results has what its first result points to.
	Results []Result
	// Query has what its queries are made from.
	Query Query[Ref]

	// Followed reports that Reads and Writes are known. If not, Writes has only what may race.
	Followed      bool
	Reads, Writes []Ref
}

// A Ref is a place as a caller can name it.
type Ref struct {
	Param int // the index of a parameter, receiver or outside
	Path  []string
	Mode  Mode // of a write

	local *types.Var // the variable that a closure captured
}

const (
	receiver = -1
	outside  = -2 // a package's variable, or a captured one
)

func (r Ref) place() Place { return Place{r.local, r.Path} }

func (r Ref) covers(other Ref) bool { return r.Param == other.Param && r.place().covers(other.place()) }

// Limits keep the summaries of functions that call much from growing without bound.
const (
	maxDepth = 4
	maxRefs  = 48
)

// Summary sums up a declared function.
func (f *Func) Summary() *Summary { return f.summarize(nil) }

// summarize sums up f, which is the literal lit unless that is nil.
func (f *Func) summarize(lit *ast.FuncLit) *Summary {
	s := &Summary{Promise: f.promised, Clues: f.results &^ wait.Transaction, Followed: true}
	guards := f.memoGuards()
	s.Wait, s.Delegates = f.wait(guards), f.delegates(lit)
	for _, l := range f.links {
		if r, ok := f.ref(l.to, lit); ok && !isCopy(l.to, r) {
			s.Results = addResult(s.Results, Result{l.part, r})
		}
	}
	s.Query.Values = f.refs(f.origins(func(step *Step) []Place { return step.query.Values }), lit)
	s.Query.Pools = f.refs(f.origins(func(step *Step) []Place { return step.query.Pools }), lit)
	s.Query.Texts = f.refs(f.origins(func(step *Step) []Place { return step.query.Texts }), lit)
	var used []Ref // the reads so far, but for those that only copy a pointer
	for _, step := range f.Steps {
		s.Pause = max(s.Pause, f.pauseOutside(step, s.Wait))
		s.Effect = max(s.Effect, f.effectOutside(step))
		for _, v := range step.invokes {
			if r, ok := f.ref(Place{Root: v}, lit); ok {
				s.Invokes = addRef(s.Invokes, r)
			}
		}
		for _, place := range step.Reads {
			if r, ok := f.ref(place, lit); ok {
				s.Reads = addRef(s.Reads, r)
				if !step.aliases {
					used = addRef(used, r)
				}
			}
		}
		fills := slices.ContainsFunc(guards, func(g memoGuard) bool { return g.skips(step) })
		if fills && step.locked {
			continue // what is filled in under a lock is no race, and no call needs another to do it
		}
		for _, w := range step.Writes {
			r, ok := f.ref(w.Place, lit)
			if ok && (w.Indirect || r.local != nil) {
				r.Mode = f.modeOutside(step, w, r, used, fills)
				s.Writes = addRef(s.Writes, r)
			}
		}
	}
	s.Reads, s.Writes = shorten(s.Reads), shorten(s.Writes)
	return s
}

// ref returns place as a caller can name it, if one can.
func (f *Func) ref(place Place, lit *ast.FuncLit) (Ref, bool) {
	r := Ref{Param: outside, Path: place.Path[:min(len(place.Path), maxDepth)]}
	switch v := place.Root; {
	case v == nil:
		return r, true
	case v == f.signature.Recv():
		r.Param = receiver
		return r, true
	case lit != nil && (v.Pos() < lit.Pos() || v.Pos() >= lit.End()):
		r.local = v
		return r, true
	}
	for i := range f.signature.Params().Len() {
		if f.signature.Params().At(i) == place.Root {
			r.Param = i
			return r, true
		}
	}
	return Ref{}, false
}

// refs returns those of the places that a caller can name.
func (f *Func) refs(places []Place, lit *ast.FuncLit) []Ref {
	var refs []Ref
	for _, place := range places {
		if r, ok := f.ref(place, lit); ok {
			refs = append(refs, r)
		}
	}
	return addRefs(nil, refs)
}

// modeOutside returns how the write w of step looks to a caller, given what the function has read so far,
// and whether step only fills in what is missing.
func (f *Func) modeOutside(step *Step, w Write, r Ref, reads []Ref, fills bool) Mode {
	wasRead := slices.ContainsFunc(reads, func(read Ref) bool { return read.covers(r) || r.covers(read) })
	// Code that takes care to lock is trusted with what it calls, though not with its own assignments outside the lock.
	_, isCall := step.Node.(*ast.CallExpr)
	switch {
	case w.Mode == Kept, step.locked, isCall && f.locks && r.Param < 0:
		return Kept
	case w.Mode == Private:
		return Private
	case fills:
		return Memo
	case w.Mode != Replace && w.Mode != Reset:
		return w.Mode
	case step.Block == f.Body && len(r.Path) == len(w.Path) && (w.Mode == Reset || !wasRead):
		return Reset
	}
	return Update
}

func addRef(refs []Ref, r Ref) []Ref {
	implies := func(old Ref) bool { return old.covers(r) && (old.Mode == r.Mode || old.Mode == Reset) }
	if slices.ContainsFunc(refs, implies) {
		return refs
	}
	return append(refs, r)
}

// addRefs adds more to refs, and keeps them within the limit.
func addRefs(refs, more []Ref) []Ref {
	for _, r := range more {
		refs = addRef(refs, r)
	}
	return shorten(refs)
}

// shorten makes refs coarser until there are few enough.
func shorten(refs []Ref) []Ref {
	for depth := maxDepth - 1; len(refs) > maxRefs && depth > 0; depth-- {
		var shorter []Ref
		for _, r := range refs {
			if len(r.Path) > depth {
				r.Path = r.Path[:depth]
				if r.Mode == Reset {
					r.Mode = Update
				}
			}
			shorter = addRef(shorter, r)
		}
		refs = shorter
	}
	return refs[:min(len(refs), 2*maxRefs)]
}

// Opaque returns s, which sums up fn, without what that does to memory, but for
// what it writes with no lock in a client or during a request. That is unsafe to share.
func (s *Summary) Opaque(fn *types.Func) *Summary {
	opaque := &Summary{Wait: s.Wait, Promise: s.Promise, Clues: s.Clues, Invokes: s.Invokes}
	// Most of what does not wait is called once, to set things up.
	matters := s.Wait.Waits() || !fn.Exported() || wait.FirstWord(fn.Name()) == "set"
	for _, r := range s.Writes {
		mode, races := r.unlocked()
		if races && (isClient(fn, r.Param) && (matters || mode == Memo) || s.Wait.Waits()) {
			opaque.Writes = addRef(opaque.Writes, Ref{Param: r.Param, Path: r.Path, Mode: mode})
		}
	}
	if handsOnClient(fn.Signature()) {
		opaque.Results = s.Results
	}
	return opaque
}

// RacyFields returns the paths in its receiver that the function writes with no lock.
func (s *Summary) RacyFields() []string {
	var fields []string
	for _, r := range s.Writes {
		if _, races := r.unlocked(); races && r.Param == receiver {
			fields = append(fields, strings.Join(r.Path, ""))
		}
	}
	return fields
}

// unlocked returns the mode of the write r for a caller that does not follow the code, and whether it may race.
func (r Ref) unlocked() (Mode, bool) {
	if r.Mode == Memo {
		return Memo, true
	}
	return Private, Write{Mode: r.Mode}.MayRace()
}

// isClient reports whether param is the receiver of fn, or has a type such as *Client.
func isClient(fn *types.Func, param int) bool {
	if param < 0 {
		return param == receiver
	}
	return holdsClient(fn.Signature().Params().At(param))
}

// handsOnClient reports a function such as c.Users() or NewService(c), whose result may lead back to a client.
func handsOnClient(sig *types.Signature) bool {
	return sig.Recv() != nil && holdsClient(sig.Recv()) ||
		sig.Results().Len() > 0 && holdsClient(sig.Results().At(0)) ||
		slices.ContainsFunc(slices.Collect(sig.Params().Variables()), holdsClient)
}

func holdsClient(v *types.Var) bool {
	_, name := wait.TypeName(v.Type())
	return strings.HasSuffix(name, "Client")
}

// RunsAnything reports whether the function waits for a subprocess whose program is its caller's to choose.
func (s *Summary) RunsAnything() bool {
	isParameter := func(r Ref) bool { return r.Param >= 0 && len(r.Path) == 0 }
	return s.Wait.Service == wait.Subprocess && slices.ContainsFunc(s.Query.Texts, isParameter)
}

// IsEmpty reports whether s says no more than having no summary does.
func (s *Summary) IsEmpty() bool {
	waits := s.Wait.Waits() || s.Promise.Wait.Waits()
	return !s.Followed && !waits && s.Clues == 0 && len(s.Invokes)+len(s.Writes)+len(s.Results) == 0
}

// Add makes s also stand for the named function, which other sums up.
func (s *Summary) Add(other *Summary, name string) {
	s.Wait = s.Wait.And(other.Wait.Through(name))
	s.Promise = s.Promise.and(other.Promise)
	s.Pause = max(s.Pause, other.Pause)
	s.Effect = max(s.Effect, other.Effect)
	s.Followed = s.Followed && other.Followed
	s.Invokes = addRefs(s.Invokes, other.Invokes)
	for _, r := range other.Results {
		s.Results = addResult(s.Results, r)
	}
	s.Query.Values = addRefs(s.Query.Values, other.Query.Values)
	s.Query.Pools = addRefs(s.Query.Pools, other.Query.Pools)
	s.Query.Texts = addRefs(s.Query.Texts, other.Query.Texts)
	s.Reads, s.Writes = addRefs(s.Reads, other.Reads), addRefs(s.Writes, other.Writes)
}
