package waittest

import (
	"fmt"
	"regexp"
	"runtime"
	"strings"
)

var (
	// goroutine 7 [chan receive (durable), 2 minutes, synctest bubble 3]:
	// Profiler labels may come before or after the closing bracket.
	headerRE = regexp.MustCompile(`^goroutine \d+ [^\[]*\[([^,\]]+?)` +
		`(?:, [^,\]]+?)*?(?:, synctest bubble (\d+))?` +
		`(?: labels:\{.*\})?\](?: \{.*\})?:$`)
	// What follows the name of a function: its arguments, or who created the goroutine.
	afterNameRE = regexp.MustCompile(`\([^()]*\)$| in goroutine \d+$`)
)

// goroutinesIn returns the goroutines of a bubble. A stack dump is the only
// place where the runtime tells what they are doing.
func goroutinesIn(bubble string) ([]goroutine, error) {
	return parseDump(stackDump(true), bubble)
}

// parseDump returns the goroutines of a bubble that is known to have some. It
// skips nothing that it cannot read, since that might be a leak.
func parseDump(dump, bubble string) ([]goroutine, error) {
	var gs []goroutine
	for entry := range strings.SplitSeq(strings.TrimSpace(dump), "\n\n") {
		g, err := parseEntry(entry)
		if err != nil {
			return nil, err
		}
		if g.bubble != bubble {
			continue
		}
		if len(g.frames) == 0 {
			return nil, dumpError(fmt.Sprintf("no frames in %.80q", entry))
		}
		gs = append(gs, g)
	}
	if len(gs) == 0 {
		return nil, dumpError("it shows no goroutine of the run")
	}
	return gs, nil
}

// thisGoroutine describes the caller.
func thisGoroutine() (goroutine, error) { return parseEntry(stackDump(false)) }

// currentBubble returns the number of the caller's bubble, or "" if it is in none.
func currentBubble() string {
	g, _ := thisGoroutine() // a run that cannot find its own bubble fails
	return g.bubble
}

func parseEntry(entry string) (goroutine, error) {
	// With GODEBUG=tracebackancestors, the stacks of other goroutines follow.
	entry, _, _ = strings.Cut(entry, "\n[originating from")
	header, stack, _ := strings.Cut(entry, "\n")
	m := headerRE.FindStringSubmatch(header)
	if m == nil {
		return goroutine{}, dumpError(fmt.Sprintf("the header %.80q", header))
	}
	frames := framesOf(stack)
	for i, f := range frames {
		frames[i].Function = afterNameRE.ReplaceAllString(f.Function, "")
	}
	return goroutine{state: m[1], bubble: m[2], stack: stack, frames: frames}, nil
}

func dumpError(detail string) error {
	return fmt.Errorf("cannot understand the stack dump of %s: %s.\n"+
		"Without it a leak would pass. Update waittest, or pass waittest.RealClock", runtime.Version(), detail)
}
