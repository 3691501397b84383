package waittest_test

import (
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/waitbench/waitbench/waittest"
)

// nap sleeps as C code would: in a call that no name on the stack gives away.
func nap() {
	length := syscall.NsecToTimespec(int64(500 * ms))
	_, _, _ = syscall.Syscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&length)), 0, 0) // a signal may cut it short
}

// fillLaggingPipe returns a function that writes more than w holds, to a reader that starts late.
func fillLaggingPipe(t *testing.T, r, w *os.File) func() {
	t.Cleanup(func() { w.Close() })
	time.AfterFunc(500*ms, func() {
		defer r.Close()
		must(io.Copy(io.Discard, r))
	})
	return func() { must(w.Write(make([]byte, 1<<20))) }
}

func TestWaitsThatOnlyIdlenessShows(t *testing.T) {
	if !*child {
		t.Parallel()
		// A process of its own, in which no other test is taken to sleep.
		if out, status := runChild(t, "-test.run=^"+t.Name()+"$"); status != 0 {
			t.Error(out)
		}
		return
	}
	*waittest.ProcessSleeps = func() bool { return true }
	tests := []struct {
		name    string
		want    string // or "" to pass
		prepare func(*testing.T) (call func())
	}{
		{"nap", "blocked in C or a system call at idle_linux_test.go:", func(*testing.T) func() { return nap }},
		{"servant's nap", "which blocked in C or a system call", func(t *testing.T) func() { return startServant(t, nap) }},
		{"one read", "blocked in C or a system call at idle_linux_test.go:", func(t *testing.T) func() {
			r, w := blockingPipe(t)
			time.AfterFunc(500*ms, func() { w.Close() })
			return func() { must(io.ReadAll(r)) }
		}},
		{"full pipe", "waited at idle_linux_test.go:", func(t *testing.T) func() {
			r, w, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			return fillLaggingPipe(t, r, w)
		}},
		{"log that is read slowly", "", func(t *testing.T) func() {
			r, w := blockingPipe(t)
			return fillLaggingPipe(t, r, w)
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			// A machine that stalls for half a second may hide a wait once.
			spy := &fatalSpy{T: t}
			for range 5 {
				call := tt.prepare(t)
				waittest.Run(spy, func(*waittest.Env) { call() })
				if spy.message != "" || tt.want == "" {
					break
				}
			}
			if !strings.Contains(spy.message, tt.want) || tt.want == "" && spy.message != "" {
				t.Errorf("got failure %q, want %q", spy.message, tt.want)
			}
		})
	}
}

func TestComputingOutsideGoIsNoWait(t *testing.T) {
	waittest.Run(t, func(*waittest.Env) { must(unix.Getrandom(make([]byte, 30<<20), 0)) })
}

func TestScanTellsWhichThreadsSleep(t *testing.T) {
	lockThread := func() (id string) {
		runtime.LockOSThread()
		return strconv.Itoa(syscall.Gettid())
	}
	ids := make(chan string)
	go func() {
		ids <- lockThread()
		defer runtime.UnlockOSThread()
		<-t.Context().Done()
	}()
	sleeper, own := <-ids, lockThread()
	defer runtime.UnlockOSThread()

	for range 6000 { // the sleeper may not have lain down yet
		awake, asleep := waittest.ScanThreads()
		if slices.Contains(asleep, own) {
			t.Fatalf("the running thread %s is among those asleep, %q", own, asleep)
		}
		if slices.Contains(awake, own) && slices.Contains(asleep, sleeper) {
			return
		}
		time.Sleep(10 * ms)
	}
	t.Errorf("thread %s was never found asleep while %s was awake", sleeper, own)
}
