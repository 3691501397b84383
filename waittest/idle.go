package waittest

import (
	"bytes"
	"os"
	"path/filepath"
	"time"
)

// A virtual run has no cause to be idle: once all its goroutines are blocked, its
// clock jumps. So if the whole process sleeps, the run waits for something real.
// That tells C code that waits from C code that computes, which a trace cannot.

// idleInterval is the real time between two looks at the process.
const idleInterval = 5 * time.Millisecond

// idleLooks is how many must find the process asleep during one call.
// The first may have begun before the call did.
const idleLooks = 2

// markIdle notes in the trace whether the process sleeps.
func markIdle() {
	if othersSleep() {
		mark(processIdle)
	}
}

// othersSleep reports whether every thread but the caller's sleeps. One that
// waits for a processor or a disk does not, so a busy machine makes no difference.
// Only Linux tells.
func othersSleep() bool {
	threads, _ := filepath.Glob("/proc/self/task/*/stat") // the pattern is well formed
	awake := 0
	for _, name := range threads {
		stat, _ := os.ReadFile(name) // a thread that has just ended counts as awake
		// The state follows the thread's name: 71 (app.test) S 1 ...
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		if !bytes.HasPrefix(afterName, []byte(" S ")) {
			awake++
		}
		if awake > 1 {
			return false
		}
	}
	return awake == 1
}
