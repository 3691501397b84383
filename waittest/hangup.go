package waittest

import (
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"
	"unsafe"
)

// hangUp shuts down the real HTTP connections that goroutines of a stopped
// bubble are reading, so that they leave their transport's pool.
//
// Left there, they crash the process before the test's message is printed: a
// deferred httptest.Server.Close closes idle connections, whose channels belong
// to the bubble, and the runtime forbids that from outside. Nothing leads from
// a goroutine to its socket but the poll descriptor in its stack dump.
func hangUp(bubble string, done <-chan any) {
	// Once hung up on, the function may carry on and dial again.
	for try := range 100 {
		readers := filter(goroutinesIn(bubble), goroutine.readsHTTP)
		if try == 0 && !slices.ContainsFunc(readers, goroutine.polling) {
			return
		}
		for _, g := range readers {
			if m := pollWaitRE.FindStringSubmatch(g.stack); m != nil {
				if addr, err := strconv.ParseUint(m[1], 0, strconv.IntSize); err == nil {
					shutdown(syscall.Shutdown, socketOf(uintptr(addr)))
				}
			}
		}
		select {
		case <-done:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// pollWaitRE matches only an exact argument: a doubtful one ends in a question mark.
var pollWaitRE = regexp.MustCompile(`^internal/poll\.runtime_pollWait\((0x[0-9a-f]+),`)

// socketOf reads the second word of the runtime.pollDesc at addr. The runtime
// never moves or frees that memory. A test pins the layout.
func socketOf(addr uintptr) uintptr {
	type pollDesc struct{ _, fd uintptr }
	return (*(**pollDesc)(unsafe.Pointer(&addr))).fd
}

// shutdown hides that a socket is an int on Unix and a Handle on Windows.
func shutdown[Socket ~int | ~uintptr](call func(Socket, int) error, fd uintptr) {
	_ = call(Socket(fd), syscall.SHUT_RDWR) // it may have closed meanwhile
}
