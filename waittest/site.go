package waittest

import (
	"encoding/binary"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/waitbench/waitbench/internal/callsite"
)

// A caller is the goroutine that starts a wait, and the code that it runs.
type caller struct {
	place
	goroutine int    // 0 if onMain
	starter   int    // the goroutine that started it, unless onMain
	entry     string // its stack dump, if only its ancestors can name a line of the user's
}

// A place is the lines of code that led somewhere, innermost first.
type place struct {
	site   string // the first few
	stack  string // all
	users  int    // how many frames were the user's
	onMain bool   // the frames are of the measured function's own goroutine
}

// isUsers reports whether the lines are the user's, and not a library's or none.
func (p place) isUsers() bool { return p.users > 0 }

// callSite describes the calling goroutine and the user's code that it runs.
func callSite() caller {
	c := caller{place: currentPlace()}
	if c.onMain {
		return c // asking for the goroutine would cost more than all the rest of a wait
	}
	entry := stackDump(false)
	c.goroutine, c.starter = goroutineOf(entry), parentOf(entry)
	if c.isUsers() {
		return c
	}
	// Only a dump tells which line started the goroutine.
	c.place = placeOf(framesOf(entry))
	if !c.isUsers() && c.site != "" {
		c.entry = entry
	}
	return c
}

// currentGoroutine returns the runtime's number for the calling goroutine.
func currentGoroutine() int {
	var header [32]byte
	return goroutineOf(string(header[:runtime.Stack(header[:], false)]))
}

// goroutineOf reads the header of an entry of a stack dump, such as
// "goroutine 7 [running]:". It returns 0 for anything else.
func goroutineOf(entry string) int {
	number, _, _ := strings.Cut(strings.TrimPrefix(entry, "goroutine "), " ")
	id, _ := strconv.Atoi(number)
	return id
}

// currentPlace reads the stack as far as it takes to get well into the user's
// code. A library of any depth is crossed, but not the user's own recursion.
func currentPlace() place {
	const enough = 16 // frames of the user's
	var first [48]uintptr
	for pcs := first[:]; ; pcs = make([]uintptr, 4*len(pcs)) {
		n := runtime.Callers(3, pcs)
		if p := cachedPlace(pcs[:n]); n < len(pcs) || p.users >= enough {
			return p
		}
	}
}

// places remembers the place of each stack, which is slow to work out.
var places = struct {
	sync.Mutex
	byStack map[string]place
}{byStack: make(map[string]place)}

func cachedPlace(pcs []uintptr) place {
	key := make([]byte, 0, 192)
	for _, pc := range pcs {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	places.Lock()
	defer places.Unlock()
	if p, ok := places.byStack[string(key)]; ok {
		return p
	}

	var frames []runtime.Frame
	callers := runtime.CallersFrames(slices.Clone(pcs)) // the copy lets pcs stay off the heap
	for more := true; more; {
		var f runtime.Frame
		f, more = callers.Next()
		frames = append(frames, f)
	}
	p := placeOf(frames)
	places.byStack[string(key)] = p
	return p
}

// placeOf names the lines of the module under test.
func placeOf(frames []runtime.Frame) place {
	p := callsite.Of(frames, func(f runtime.Frame) callsite.Origin { return originOf(f.Function) })
	onMain := slices.ContainsFunc(frames, func(f runtime.Frame) bool { return f.Function == mainFrame })
	return place{site: p.Site, stack: p.Stack, users: p.Users, onMain: onMain}
}
