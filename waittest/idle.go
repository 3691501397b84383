package waittest

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"time"
)

// A virtual run has no cause to be idle: once all its goroutines are blocked, its
// clock jumps. So if the whole process sleeps, the run waits for something real.
// That tells C code that waits from C code that computes, which a trace cannot.

// firstLook is the real time before the first look. On a virtual machine a nearer
// timer makes each switch of threads dearer, and a small run a fifth slower.
const firstLook = 20 * time.Millisecond

// idleInterval is the real time between two looks at the process.
const idleInterval = 5 * time.Millisecond

// idleLooks is how many must find the process asleep during one call.
// The first may have begun before the call did.
const idleLooks = 2

// idleScans is how many scans of the threads must agree in one look. They are
// read one by one, so two that hand work to each other can both be found asleep.
// On a busy machine that misleads about one scan in twenty.
const idleScans = 5

// processSleeps takes a look. It is a variable for tests: on an overloaded machine
// the runtime's own threads mostly wait for a processor, and it seldom finds sleep.
var processSleeps = func() bool {
	runtime.LockOSThread() // so that the caller is found awake, and only once
	defer runtime.UnlockOSThread()
	return othersSleep(scanThreads)
}

// othersSleep reports whether every thread but the caller's sleeps.
func othersSleep(scan func() threads) bool {
	first := scan()
	if len(first.awake) != 1 {
		return false
	}
	for range idleScans - 1 {
		next := scan()
		if !slices.Equal(next.awake, first.awake) || !slices.Equal(next.asleep, first.asleep) {
			return false
		}
	}
	return true
}

// threads holds the ids of a process's threads. One that waits for a processor
// or a disk is awake.
type threads struct{ awake, asleep []string }

// scanThreads returns the threads of this process. Only Linux tells.
func scanThreads() threads {
	const dir = "/proc/self/task/"
	entries, _ := os.ReadDir(dir)
	var ts threads
	for _, entry := range entries {
		id := entry.Name()
		stat, _ := os.ReadFile(dir + id + "/stat") // a thread that has just ended counts as awake
		// The state follows the thread's name: 71 (app.test) S 1 ...
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		if bytes.HasPrefix(afterName, []byte(" S ")) {
			ts.asleep = append(ts.asleep, id)
		} else {
			ts.awake = append(ts.awake, id)
		}
	}
	return ts
}
