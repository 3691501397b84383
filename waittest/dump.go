package waittest

import (
	"fmt"
	"iter"
	"regexp"
	"runtime"
	"strconv"
	"strings"
)

// A stack dump is the only place where the runtime tells what goroutines are
// doing. It has an entry for each: a header, then two lines a frame.

var (
	// goroutine 7 [chan receive (durable), 2 minutes, synctest bubble 3]:
	// Profiler labels may come before or after the closing bracket.
	headerRE = regexp.MustCompile(`^goroutine \d+ [^\[]*\[([^,\]]+?)` +
		`(?:, [^,\]]+?)*?(?:, synctest bubble (\d+))?` +
		`(?: labels:\{.*\})?\](?: \{.*\})?:$`)
	// created by main.main in goroutine 1
	parentRE = regexp.MustCompile(`\ncreated by .* in goroutine (\d+)\n`)
)

// stackDump returns the stack of the calling goroutine, or those of all.
func stackDump(all bool) string {
	size := 2 << 10
	if all {
		size *= runtime.NumGoroutine()
	}
	for ; ; size *= 4 {
		buf := make([]byte, size)
		if n := runtime.Stack(buf, all); n < size {
			return string(buf[:n])
		}
	}
}

func entriesOf(dump string) iter.Seq[string] {
	return strings.SplitSeq(strings.TrimSpace(dump), "\n\n")
}

// goroutinesIn returns the goroutines of a bubble.
func goroutinesIn(bubble string) ([]goroutine, error) {
	return parseDump(stackDump(true), bubble)
}

// parseDump returns the goroutines of a bubble that is known to have some. It
// skips nothing that it cannot read, since that might be a leak.
func parseDump(dump, bubble string) ([]goroutine, error) {
	var gs []goroutine
	for entry := range entriesOf(dump) {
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
		return nil, errNoGoroutines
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
	header, stack, _ := strings.Cut(entry, "\n")
	m := headerRE.FindStringSubmatch(header)
	if m == nil {
		return goroutine{}, dumpError(fmt.Sprintf("the header %.80q", header))
	}
	return goroutine{state: m[1], bubble: m[2], stack: stack, frames: framesOf(entry)}, nil
}

// framesOf reads the frames of an entry. The last is the go statement.
func framesOf(entry string) []runtime.Frame {
	// With GODEBUG=tracebackancestors, the stacks of other goroutines follow.
	entry, _, _ = strings.Cut(entry, "\n[originating from")
	var frames []runtime.Frame
	var function string
	for line := range strings.SplitSeq(entry, "\n") {
		location, indented := strings.CutPrefix(line, "\t")
		if !indented {
			function = functionOf(line)
			continue
		}
		location, _, _ = strings.Cut(location, " +0x")
		if colon := strings.LastIndexByte(location, ':'); colon >= 0 {
			number, _ := strconv.Atoi(location[colon+1:])
			frames = append(frames, runtime.Frame{Function: function, File: location[:colon], Line: number})
		}
	}
	return frames
}

// functionOf returns the name in the first line of a frame.
func functionOf(line string) string {
	if creator, ok := strings.CutPrefix(line, "created by "); ok {
		name, _, _ := strings.Cut(creator, " in goroutine ")
		return name
	}
	if arguments := strings.LastIndexByte(line, '('); arguments >= 0 {
		return line[:arguments]
	}
	return line
}

// parentOf returns the goroutine that started that of an entry, or 0.
func parentOf(entry string) int {
	m := parentRE.FindStringSubmatch(entry)
	if m == nil {
		return 0
	}
	id, _ := strconv.Atoi(m[1])
	return id
}

var errNoGoroutines = dumpError("it shows no goroutine of the run")

func dumpError(detail string) error {
	return fmt.Errorf("cannot understand the stack dump of %s: %s.\n"+
		"Without it a leak would pass. Update waittest, or pass waittest.RealClock", runtime.Version(), detail)
}
