package waittest

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A goroutine is one entry of a stack dump, which is the only place where the
// runtime tells what the goroutines of a bubble are doing.
type goroutine struct {
	state string // "running", "IO wait", "sleep (durable)"
	stack string // without the header
}

var (
	headerRE = regexp.MustCompile(`^goroutine \d+ [^\[\n]*\[([^,\]\n]+)[^\n]*?, synctest bubble (\d+)`)
	noiseRE  = regexp.MustCompile(`(?m)\([^()\n]*\)$| \+0x[0-9a-f]+.*$| in goroutine \d+$`)
)

// currentBubble returns the number of the caller's bubble.
func currentBubble() string {
	var buf [160]byte
	_, rest, _ := strings.Cut(string(buf[:runtime.Stack(buf[:], false)]), "synctest bubble ")
	return rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
}

// goroutinesIn returns the goroutines of a bubble.
func goroutinesIn(bubble string) []goroutine {
	for size := 1 << 20; ; size *= 4 {
		buf := make([]byte, size)
		if n := runtime.Stack(buf, true); n < size {
			return parseDump(string(buf[:n]), bubble)
		}
	}
}

func parseDump(dump, bubble string) []goroutine {
	var gs []goroutine
	for entry := range strings.SplitSeq(dump, "\n\n") {
		header, stack, _ := strings.Cut(entry, "\n")
		if m := headerRE.FindStringSubmatch(header); m != nil && m[2] == bubble {
			gs = append(gs, goroutine{m[1], strings.TrimSpace(stack)})
		}
	}
	return gs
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
func (g goroutine) readsHTTP() bool {
	return g.calls("net/http.(*persistConn).readLoop") || g.calls("net/http.(*http2ClientConn).readLoop")
}

func (g goroutine) calls(function string) bool {
	return strings.Contains("\n"+g.stack, "\n"+function+"(")
}

// origin returns the origin of the code on g's stack that is nearest the user.
func (g goroutine) origin() origin {
	nearest := plumbing
	for line := range strings.Lines(tidy(g.stack)) {
		if !strings.HasPrefix(line, "\t") {
			function, _, _ := strings.Cut(strings.TrimPrefix(line, "created by "), "[")
			nearest = max(nearest, originOf(function))
		}
	}
	return nearest
}

// tidy drops arguments, offsets and the frames that called the user's function.
func tidy(stack string) string {
	stack, _, _ = strings.Cut(stack, "\n"+thisPackage+".(*Env).run.func")
	stack, _, _ = strings.Cut(stack, "\n"+thisPackage+".(*Env).guard(")
	return noiseRE.ReplaceAllString(stack, "")
}

func filter(gs []goroutine, keep func(goroutine) bool) []goroutine {
	return slices.DeleteFunc(slices.Clone(gs), func(g goroutine) bool { return !keep(g) })
}

// describe prints a few stacks, with identical ones folded. If any runs the
// user's code or a library's, those that run only plumbing are left out.
func describe(gs []goroutine) string {
	const maxStacks = 5
	counts := make(map[goroutine]int)
	var distinct []goroutine
	for _, g := range gs {
		g.stack = tidy(g.stack)
		if counts[g]++; counts[g] == 1 {
			distinct = append(distinct, g)
		}
	}
	if own := filter(distinct, func(g goroutine) bool { return g.origin() != plumbing }); len(own) > 0 {
		distinct = own
	}

	var b strings.Builder
	for i, g := range distinct {
		if i == maxStacks {
			fmt.Fprintf(&b, "\n\n… and %s", count(len(distinct)-i, "other stack"))
			break
		}
		fmt.Fprintf(&b, "\n\n%s [%s]:\n%s", count(counts[g], "goroutine"), g.state, g.stack)
	}
	return b.String()
}
