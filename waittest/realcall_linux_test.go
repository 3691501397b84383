package waittest_test

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/waitbench/waitbench/waittest"
)

// rawSocket returns a socket of the kernel's, and the address of a server for it.
func rawSocket(t *testing.T) (fd int, server netip.AddrPort) {
	fd = must(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))
	t.Cleanup(func() { syscall.Close(fd) })
	return fd, netip.MustParseAddrPort(listenEcho(t))
}

func TestSystemCalls(t *testing.T) {
	self, args := must(os.Executable()), []string{"test", "-test.list=^$"}
	fd, server := rawSocket(t)
	var pid int
	// In order: each goes on with what the last has left.
	tests := []struct {
		did  string
		call func() error
	}{
		{"used a real socket", func() error {
			return syscall.Connect(fd, &syscall.SockaddrInet4{Addr: server.Addr().As4(), Port: int(server.Port())})
		}},
		{"used a real socket", func() error { return unix.Sendto(fd, []byte("a"), 0, nil) }},
		{"ran a subprocess", func() (err error) {
			pid, _, err = syscall.StartProcess(self, args, nil)
			return err
		}},
		{"ran a subprocess", func() error {
			_, err := syscall.Wait4(pid, nil, 0, nil)
			return err
		}},
		{"ran a subprocess", func() error {
			p, err := os.StartProcess(self, args, new(os.ProcAttr))
			t.Cleanup(func() { must(p.Wait()) })
			return err
		}},
		{"blocked in C or a system call", func() error { return syscall.Nanosleep(&syscall.Timespec{Nsec: 1}, nil) }},
		{"blocked in C or a system call", func() error {
			_, err := unix.Poll(nil, 1)
			return err
		}},
	}
	for i, tt := range tests {
		spy := &fatalSpy{T: t}
		waittest.Run(spy, func(*waittest.Env) {
			if err := tt.call(); err != nil && !errors.Is(err, syscall.EINTR) {
				t.Errorf("call %d: %v", i, err)
			}
		})
		if want := tt.did + " at realcall_linux_test.go:"; !strings.Contains(spy.message, want) {
			t.Errorf("call %d: want a failure with %q, got %q", i, want, spy.message)
		}
	}
}

// blockingPipe returns descriptors like standard input and output, on which a goroutine cannot park.
func blockingPipe(t *testing.T) (r, w *os.File) {
	var fds [2]int
	if err := syscall.Pipe2(fds[:], syscall.O_CLOEXEC); err != nil {
		t.Fatal(err)
	}
	return os.NewFile(uintptr(fds[0]), "r"), os.NewFile(uintptr(fds[1]), "w")
}

// slowPipe returns a blocking descriptor that gives a byte four times a second.
func slowPipe(t *testing.T) *os.File {
	r, w := blockingPipe(t)
	t.Cleanup(func() { r.Close() })
	go func() {
		defer w.Close()
		for {
			time.Sleep(250 * ms)
			if _, err := w.WriteString("a"); err != nil {
				return
			}
		}
	}()
	return r
}

func TestBlockingReads(t *testing.T) {
	tests := []struct {
		name    string
		want    string
		prepare func(t *testing.T, read func()) (call func())
	}{
		{"own", "blocked in C or a system call at realcall_linux_test.go:",
			func(_ *testing.T, read func()) func() { return read }},
		{"servant", "which blocked in C or a system call", startServant},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			pipe, spy := slowPipe(t), &fatalSpy{T: t}
			call := tt.prepare(t, func() { must(pipe.Read(make([]byte, 100))) })
			waittest.Run(spy, func(*waittest.Env) {
				for range 5 { // on a busy machine, some find their byte soon
					call()
				}
			})
			if !strings.Contains(spy.message, tt.want) || !strings.Contains(spy.message, "waittest.RealClock") {
				t.Errorf("want a failure with %q, got %q", tt.want, spy.message)
			}
		})
	}
}

// Libraries that make unique ids ask for the interfaces, which takes a socket.
func TestListingInterfacesIsNotRealIO(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		_, _ = net.Interfaces() // a sandbox may refuse
		wait(e, "a", ms)
	})
	checkShape(t, r, shape{ms, 1, 1, 1})
}
