// Package wait says what a call waits for, and whether it changes anything there.
//
// It knows the calls of libraries at which waiting begins, and reads the clues
// that code gives on the way to them: HTTP methods, SQL verbs and the names of operations.
package wait

import "slices"

// A Service is what a call waits for. The slower ones are the greater.
type Service uint8

// The services.
const (
	None Service = iota
	Cache
	Database
	Subprocess
	Socket
	Promise // of package loop, with nothing more known
	RPC
	HTTP
)

// IsQuery reports whether calls to s are better batched than overlapped.
func (s Service) IsQuery() bool { return s == Cache || s == Database }

// An Access is what a call does to the service. The greater, the more its order matters.
type Access uint8

// The kinds of access.
const (
	Read Access = iota + 1
	Unknown
	Write
)

// A Wait describes the waiting of a call. Its zero value is a call that does not wait.
type Wait struct {
	Service Service
	Access  Access
	// Sure reports that Access is more than a guess from a name.
	Sure bool
	// Pinned reports that the call uses one transaction or connection, which its caller holds.
	Pinned bool
	// More is how many requests the call makes besides the first, at a guess.
	More int
	// Pages reports that the call goes through pages, each of which leads to the next, or asks for one by its OFFSET.
	Pages bool
	// Sometimes reports that the call waits only in some of its branches.
	Sometimes bool
	// Seldom reports that it waits only for what a cache lacks, or in a minority of an interface's implementations.
	Seldom bool
	// Unproven reports that two such calls may be unable to overlap: they hold a lock as they wait, or
	// they go through a func value, of which it is not known what it changes.
	Unproven bool
	// Direct reports requests that go through none of the program's own http.RoundTrippers.
	Direct bool
	// Behind is the method of an interface that was taken to send a request by its shape alone, if there is one.
	Behind Method
	// Path names the functions that lead to the wait, outermost first.
	Path []string
}

// A Method names one of an interface.
type Method struct{ Package, Interface, Name string }

// Waits reports whether there is a wait at all.
func (w Wait) Waits() bool { return w.Service != None }

// Through returns w as seen by a caller of the named function.
func (w Wait) Through(name string) Wait {
	if w.Waits() && name != "" && (len(w.Path) == 0 || w.Path[0] != name) {
		w.Path = slices.Concat([]string{name}, w.Path)
	}
	return w
}

// And returns the wait of code that does both w and v. It has the slower one's path.
func (w Wait) And(v Wait) Wait {
	if !w.Waits() {
		return v
	}
	if !v.Waits() {
		return w
	}
	both := w
	if v.Service > w.Service {
		both = v
	}
	both.Access = max(w.Access, v.Access)
	both.Sure = w.Sure && v.Sure || w.surelyWrites() || v.surelyWrites()
	both.Pinned = w.Pinned || v.Pinned
	both.More = max(w.More, v.More)
	both.Unproven = w.Unproven || v.Unproven
	both.Pages = w.Pages || v.Pages
	both.Sometimes = w.Sometimes && v.Sometimes
	both.Direct = w.Direct && v.Direct
	both.Seldom = w.Seldom && v.Seldom
	return both
}

func (w Wait) surelyWrites() bool { return w.Sure && w.Access == Write }

// Given returns w for a call whose arguments hold the clues.
func (w Wait) Given(c Clues) Wait {
	if w.Service == HTTP && w.Access != Read && c.has(rpcProtocol) {
		w = w.asRPC()
	}
	switch w.Service {
	case HTTP:
		w.decide(c.has(httpRead), c.has(httpWrite))
	case Database:
		w.decide(c.has(sqlRead), c.has(sqlWrite))
		w.Pages = w.Pages || c.has(sqlPage)
	case RPC:
		w.decide(c.has(graphRead), c.has(graphWrite))
		if w.Access == Unknown && c.has(operationRead) != c.has(operationWrite) {
			w.decide(c.has(operationRead), c.has(operationWrite))
		}
	case Subprocess, Cache:
		if !w.Sure {
			w.decide(c.has(operationRead), c.has(operationWrite))
		}
	}
	w.Pinned = w.Pinned || w.Service.IsQuery() && c.has(Transaction|carried)
	return w
}

// decide lets a write overrule a read, since a helper may have GET as its default.
func (w *Wait) decide(reads, writes bool) {
	switch {
	case writes:
		w.Access, w.Sure = Write, true
	case reads && !w.Sure:
		w.Access, w.Sure = Read, true
	}
}

// asRPC forgets the HTTP method, which is POST for every operation.
func (w Wait) asRPC() Wait {
	w.Service, w.Access, w.Sure = RPC, Unknown, false
	return w
}

// Inside returns w as the wait of a whole function, given its name and that of
// its package and receiver. Names decide only what no constant has.
func (w Wait) Inside(owner, function string) Wait {
	if w.Service == HTTP && w.Access != Read && namesRPC(owner+"."+function) {
		w = w.asRPC()
	}
	if !w.Waits() || w.Sure {
		return w
	}
	named := AccessOf(function)
	switch {
	case w.Service == Promise && FirstWord(function) == "start": // as every function does that makes a promise
	case w.Service == RPC && w.Access == Unknown:
		w.Access, w.Sure = named, named != Unknown
	case w.Access == Unknown, named == Write:
		w.Access = named
	case w.Service == Socket, w.Service == Subprocess:
		w.Access = named // who knows what was said, once connected
	}
	return w
}
