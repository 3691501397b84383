package waittest

import (
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// An ancestry finds the user's line for a wait on a goroutine that a library
// started. The goroutine that started it is often still in the user's call.
type ancestry struct {
	mu      sync.Mutex
	entries map[int]string // of the last dump, by goroutine
	taken   time.Time
	dumped  int // goroutines, over all dumps
}

// maxDumped bounds the cost of a run's dumps, each of which stops the world.
const maxDumped = 20_000

// placeOf returns the lines of the nearest ancestor of c that runs the user's
// code, if that code is calling a library that c runs. Any other line would say
// only where the ancestor has got to since.
func (a *ancestry) placeOf(c caller) place {
	entries := a.dumpWith(c.goroutine)
	libraries := make(map[string]bool)
	isLibrary := func(f runtime.Frame) bool { return libraries[packageOf(f.Function)] }
	isUsers := func(f runtime.Frame) bool { return originOf(f.Function) == userCode }

	for entry := c.entry; entry != ""; entry = entries[parentOf(entry)] {
		frames := framesOf(entry)
		if i := slices.IndexFunc(frames, isUsers); i >= 0 {
			if slices.ContainsFunc(frames[:i], isLibrary) {
				p := placeOf(frames)
				// This keeps the wait apart from those that the call makes itself.
				p.stack = c.stack + " < " + p.stack
				return p
			}
			break
		}
		for _, f := range frames {
			if originOf(f.Function) == libraryCode {
				libraries[packageOf(f.Function)] = true
			}
		}
	}
	return c.place
}

// dumpWith returns the entries of a fresh dump that holds the goroutine, or nil
// if that would cost too much. Goroutines that start together share one.
func (a *ancestry) dumpWith(goroutine int) map[int]string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.entries[goroutine] != "" && time.Since(a.taken) < 100*time.Microsecond {
		return a.entries
	}
	a.dumped += runtime.NumGoroutine()
	if a.dumped > maxDumped {
		return nil
	}
	a.entries = make(map[int]string)
	for entry := range strings.SplitSeq(stackDump(true), "\n\n") {
		if id := goroutineOf([]byte(entry)); id != 0 {
			a.entries[id] = entry
		}
	}
	a.taken = time.Now()
	return a.entries
}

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

// framesOf reads the frames of an entry of a dump. The last is the go statement.
func framesOf(entry string) []runtime.Frame {
	var frames []runtime.Frame
	var function string
	for line := range strings.Lines(entry) {
		location, indented := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "\t")
		if !indented {
			function = strings.TrimPrefix(location, "created by ")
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

var parentRE = regexp.MustCompile(`\ncreated by .* in goroutine (\d+)\n`)

// parentOf returns the goroutine that started that of an entry, or 0.
func parentOf(entry string) int {
	m := parentRE.FindStringSubmatch(entry)
	if m == nil {
		return 0
	}
	id, _ := strconv.Atoi(m[1])
	return id
}
