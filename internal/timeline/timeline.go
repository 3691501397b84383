// Package timeline records labelled waits and describes their shape: how many
// follow one another, how many are in flight at once, which decide the elapsed
// time, which are a series and what overlapping them would save, and a text
// waterfall. Waits may be flat, or nested as spans are.
//
// It reads the time from package time, so it works on the real clock and,
// unchanged, on the virtual clock of a testing/synctest bubble.
package timeline

import "time"

// A Wait is a span of time spent waiting for one thing.
type Wait struct {
	// Label says what was waited for.
	Label string
	// Start and End are offsets from the start of the recording.
	Start, End time.Duration
	// Site is the code that started the wait, if known: "file.go:12",
	// followed by its nearest callers.
	Site string
	// Unfinished reports that the wait was canceled at End, or is Open.
	Unfinished bool
	// Open reports that the wait still went on when the recording was read at End.
	Open bool
	// Host is the server that was waited for, if known.
	Host string
	// Stack is like Site, and goes on to the outermost caller.
	Stack string
	// Paths is like Stack, with the whole path of each file. Only an execution trace has it.
	Paths string
	// Goroutine tells apart the goroutines that began waits. It is 0 if unknown.
	Goroutine int
	// Starter is the goroutine that started Goroutine. It is 0 if unknown.
	Starter int
	// Late is the part of the wait by which a real timer overran, if known.
	Late time.Duration
	// Parent is 1 + the index of the wait that this one is part of, or 0 if there
	// is none. A parent comes before its parts, and they lie within it.
	Parent int
	// Query reports that the wait is a read from a database or a cache, or a call
	// of a method for that, where the statement is unknown.
	Query bool
	// Service is the program that waited, if known.
	Service string
}

// A Timeline is the waits of one piece of work.
type Timeline struct {
	// Waits are in order of start. Those that one goroutine began at the same
	// instant are in the order in which it began them.
	Waits []Wait
	// Elapsed is when the work ended.
	Elapsed time.Duration
	// Main is the Goroutine that began and ended the work.
	Main int
	// Slack is the longest delay that is put down to scheduling: zero on a
	// virtual clock, and RealSlack on a real one.
	Slack time.Duration
}

// RealSlack is the Slack of a real clock. It is well above the time that a
// goroutine takes to wake, and well below a latency of tens of milliseconds.
const RealSlack = 5 * time.Millisecond

// UnitLines declare, in the Go benchmark format, how to judge rounds and the number of waits.
const UnitLines = `Unit rounds/op assume=exact better=lower
Unit waits assume=exact better=lower threshold=100%
`

// none is the index of no wait.
const none = -1
