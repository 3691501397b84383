package waittest

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"time"

	exptrace "golang.org/x/exp/trace"

	"github.com/waitbench/waitbench/internal/callsite"
)

const (
	usedSocket = "used a real socket"
	ranProcess = "ran a subprocess"
	blocked    = "blocked in C or a system call"
)

var (
	socketCalls  = []string{"Connect", "Accept", "Recvfrom", "Recvmsg", "Sendto", "Sendmsg"}
	waitingCalls = []string{"Nanosleep", "ClockNanosleep", "Select", "Pselect", "Poll", "Ppoll", "EpollWait", "Kevent"}
)

// realCalls are the functions that do real I/O. A name may go on, as Accept4 does.
//
// They are told by name and not by how long they take, since on a busy machine
// the read of a file can take as long as a request.
var realCalls = []struct {
	owner string
	names []string
	did   string
}{
	{"net.(*netFD).", []string{"Read", "read", "Write", "write", "dial", "accept"}, usedSocket},
	{"net.(*rawConn).", []string{"Read", "Write"}, usedSocket},
	{"net.", []string{"sendFile", "splice"}, usedSocket},
	{"os.", []string{"StartProcess", "(*Process).Wait"}, ranProcess},
	{"syscall.", socketCalls, usedSocket},
	{"syscall.", []string{"forkExec", "StartProcess", "Wait4"}, ranProcess},
	{"syscall.", waitingCalls, blocked},
	{"golang.org/x/sys/unix.", socketCalls, usedSocket},
	{"golang.org/x/sys/unix.", []string{"Wait4", "Waitid"}, ranProcess},
	{"golang.org/x/sys/unix.", waitingCalls, blocked},
}

// localCalls open a socket only to ask the kernel for its interfaces or routes.
var localCalls = []string{"syscall.NetlinkRIB", "net.srcAddrs"}

// fileRead is real I/O if it parks, as on the pipe of a subprocess from
// before the run. A read of a file on disk never does.
const fileRead = "os.(*File).read"

// slowCalls are over at once on a file, but may wait for another process: on
// standard input, a raw socket, a lock or a name server. Only their length tells.
var slowCalls = []string{
	"syscall.Read", "syscall.Flock", "syscall.FcntlFlock",
	"golang.org/x/sys/unix.Read", "golang.org/x/sys/unix.Flock", "golang.org/x/sys/unix.FcntlFlock",
	"net.cgoLookupHostIP",
}

// tooSlow is the length at which one of slowCalls has waited.
const tooSlow = 100 * time.Millisecond

// longStall is more than a busy machine or a CPU quota holds up a read.
const longStall = time.Second

// fileLoads read from a disk, however long that takes.
var fileLoads = []string{"os.ReadFile", "time.read"}

// A callTimer judges the system calls of one goroutine by their length.
type callTimer struct {
	slowRead bool // its last read of a file took tooSlow
}

// waited reports whether a call waited for another process, given whether this
// one idled meanwhile. Its frames are slow to get, and most calls are too quick
// to need them.
func (t *callTimer) waited(took time.Duration, idled bool, frames func() []runtime.Frame) bool {
	slow := took >= tooSlow
	if !slow && !idled && !t.slowRead {
		return false
	}
	g := goroutine{frames: frames()}
	switch {
	case slices.ContainsFunc(fileLoads, g.calls):
		return false
	case g.calls(fileRead):
		// A run may spend much of its time reading files, so a stall of the machine
		// will now and then fall in a read. It hardly falls in the next one too.
		again := t.slowRead
		t.slowRead = slow
		return slow && (again || idled) || took >= longStall
	case slices.ContainsFunc(g.frames, inPackageOS):
		return false // a file on a shared folder, or a log that is read slowly
	}
	return idled || slow && slices.ContainsFunc(slowCalls, g.calls)
}

func inPackageOS(f runtime.Frame) bool { return callsite.Package(f.Function) == "os" }

// realCall says what real I/O event is, or returns "".
func realCall(event exptrace.Event) (did string) {
	if logs(event, requestRefused) {
		return "made a real HTTP request"
	}
	_, from, to := transition(event)
	parks := to == exptrace.GoWaiting && event.StateTransition().Reason == "network"
	if from != exptrace.GoRunning || to != exptrace.GoSyscall && !parks {
		return ""
	}
	for f := range event.Stack().Frames() {
		switch {
		case slices.Contains(localCalls, f.Func):
			return ""
		case parks && f.Func == fileRead:
			did = "waited on a real pipe"
		}
		did = cmp.Or(whatCallDoes(f.Func), did) // the outermost says the most
	}
	return did
}

// whatCallDoes returns what real I/O a function does, or "".
func whatCallDoes(function string) string {
	for _, calls := range realCalls {
		name, ok := strings.CutPrefix(function, calls.owner)
		begins := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if ok && slices.ContainsFunc(calls.names, begins) {
			return calls.did
		}
	}
	return ""
}
