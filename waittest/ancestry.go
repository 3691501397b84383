package waittest

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/waitbench/waitbench/internal/callsite"
)

// An ancestry finds the user's line for a wait on a goroutine that a library
// started. The goroutine that started it is often still in the user's call.
type ancestry struct {
	mu      sync.Mutex
	entries map[int]string // of the last dump, by goroutine
	taken   time.Time
	dumped  int // goroutines, over all dumps

	// outlived holds the goroutines that went on after the user had left the library.
	// A later call into it, such as a read beside a listing, is not theirs.
	outlived sync.Map
}

// maxDumped bounds the cost of a run's dumps, each of which stops the world.
const maxDumped = 20_000

// placeOf returns the lines of the nearest ancestor of c that runs the user's
// code, if that code is calling a library that c runs. Any other line would say
// only where the ancestor has got to since.
func (a *ancestry) placeOf(c caller) place {
	if _, ok := a.outlived.Load(c.goroutine); ok {
		return c.place
	}
	entries := a.dumpWith(c.goroutine)
	libraries := make(map[string]bool)
	isLibrary := func(f runtime.Frame) bool { return libraries[callsite.Package(f.Function)] }
	isUsers := func(f runtime.Frame) bool { return originOf(f.Function) == callsite.User }

	for entry := c.entry; entry != ""; entry = entries[parentOf(entry)] {
		frames := framesOf(entry)
		if i := slices.IndexFunc(frames, isUsers); i >= 0 {
			if slices.ContainsFunc(frames[:i], isLibrary) {
				p := placeOf(frames)
				// This keeps the wait apart from those that the call makes itself.
				p.stack = c.stack + " < " + p.stack
				return p
			}
			a.outlived.Store(c.goroutine, true)
			break
		}
		for _, f := range frames {
			if originOf(f.Function) == callsite.Library {
				libraries[callsite.Package(f.Function)] = true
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
	for entry := range entriesOf(stackDump(true)) {
		if id := goroutineOf(entry); id != 0 {
			a.entries[id] = entry
		}
	}
	a.taken = time.Now()
	return a.entries
}
