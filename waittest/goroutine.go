package waittest

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/callsite"
)

// A goroutine is what one goroutine was doing at some moment.
type goroutine struct {
	state  string          // "running", "IO wait", "sleep (durable)"
	bubble string          // its number, if any
	stack  string          // as dumped, with arguments
	frames []runtime.Frame // innermost first; the last may be the go statement
}

// idle reports whether g lets the virtual clock advance.
func (g goroutine) idle() bool { return strings.Contains(g.state, "(durable)") }

// locking reports whether g waits for a mutex.
func (g goroutine) locking() bool { return strings.Contains(g.state, "Mutex") }

// polling reports whether g waits for a real socket or pipe.
func (g goroutine) polling() bool { return strings.HasPrefix(g.state, "IO wait") }

// stopsClock reports whether g is blocked on something outside the bubble.
// A system call does not count, as it may be C code that is computing.
func (g goroutine) stopsClock() bool {
	onChannel := strings.HasPrefix(g.state, "chan ") || strings.HasPrefix(g.state, "select")
	return !g.idle() && (g.locking() || g.polling() || onChannel || strings.HasPrefix(g.state, "sync."))
}

// busy reports whether g is making progress, or could be.
func (g goroutine) busy() bool { return !g.idle() && !g.stopsClock() }

// readsHTTP reports whether g is the reader of an HTTP client's connection.
// The package and type that read HTTP/2 differ between releases of Go.
func (g goroutine) readsHTTP() bool {
	return slices.ContainsFunc(g.frames, func(f runtime.Frame) bool {
		return strings.HasPrefix(f.Function, "net/http") && strings.HasSuffix(f.Function, "Conn).readLoop")
	})
}

func (g goroutine) calls(function string) bool {
	return slices.ContainsFunc(g.frames, func(f runtime.Frame) bool { return f.Function == function })
}

func (g goroutine) same(h goroutine) bool { return g.state == h.state && g.stack == h.stack }

// origin returns the origin of the code on g's stack that is nearest the user.
func (g goroutine) origin() callsite.Origin {
	nearest := callsite.Plumbing
	for _, f := range g.frames {
		nearest = max(nearest, originOf(f.Function))
	}
	return nearest
}

func (g goroutine) runsUserCode() bool { return g.origin() == callsite.User }

func filter(gs []goroutine, keep func(goroutine) bool) []goroutine {
	return slices.DeleteFunc(slices.Clone(gs), func(g goroutine) bool { return !keep(g) })
}

// at names the user's line in the first of gs that has one, as " at page.go:12".
func at(gs ...goroutine) string {
	i := slices.IndexFunc(gs, goroutine.runsUserCode)
	if i < 0 {
		return ""
	}
	return " at " + placeOf(gs[i].frames).site
}

// maxStacks keeps a diagnosis within a screen.
const maxStacks = 3

// describe prints at most limit stacks, the user's first, with identical ones
// folded. Those that run only plumbing are left out if there are others.
func describe(gs []goroutine, limit int) string {
	if own := filter(gs, func(g goroutine) bool { return g.origin() != callsite.Plumbing }); len(own) > 0 {
		gs = own
	}
	type stack struct {
		state, text string
		origin      callsite.Origin
	}
	counts := make(map[stack]int)
	var distinct []stack
	for _, g := range gs {
		s := stack{g.state, g.excerpt(), g.origin()}
		counts[s]++
		if counts[s] == 1 {
			distinct = append(distinct, s)
		}
	}
	slices.SortStableFunc(distinct, func(a, b stack) int { return cmp.Compare(b.origin, a.origin) })

	var b strings.Builder
	for i, s := range distinct {
		if i == limit {
			fmt.Fprintf(&b, "\n… and %s", count(len(distinct)-i, "other stack"))
			break
		}
		fmt.Fprintf(&b, "\n%s [%s]:%s", count(counts[s], "goroutine"), s.state, s.text)
	}
	return b.String()
}

// excerpt prints the few frames that tell the most, a line each: the innermost
// of a library, the one that the user called, and the user's own.
func (g goroutine) excerpt() string {
	const maxLines = 4
	innermost := func(o callsite.Origin) int {
		return slices.IndexFunc(g.frames, func(f runtime.Frame) bool { return originOf(f.Function) == o })
	}
	nearest := g.origin()
	library, callee := innermost(callsite.Library), innermost(nearest)-1
	var shown []runtime.Frame
	for i, f := range g.frames {
		if len(shown) < maxLines && (i == library || i == callee || originOf(f.Function) == nearest) {
			shown = append(shown, f)
		}
	}
	return printFrames(shown)
}

func printFrames(frames []runtime.Frame) string {
	var b strings.Builder
	for _, f := range frames {
		fmt.Fprintf(&b, "\n    %s  %s:%d", path.Base(f.Function), f.File, f.Line)
	}
	return b.String()
}
