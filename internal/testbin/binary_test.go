package testbin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

var oddNames = []string{
	"x", "x/y", "x#01", "xx", "a+b(c", "[|]", `back\slash`, "$^.*", "µ=1", "n-2", "/lead", "trail/", "#00",
}

// BenchmarkFixture is what the tests in this file run, in a copy of this binary.
func BenchmarkFixture(b *testing.B) {
	switch os.Getenv("FIXTURE") {
	case "names":
		for _, name := range oddNames {
			b.Run(name, func(*testing.B) {})
		}
	case "fail":
		b.Fatal("out of cheese")
	case "hang":
		time.Sleep(time.Hour)
	case "parent":
		child := exec.Command(os.Args[0], os.Args[1:]...)
		child.Env = append(os.Environ(), "FIXTURE=child")
		b.Fatal(child.Run())
	case "child":
		conn, err := net.Dial("tcp", os.Getenv("FIXTURE_ADDR"))
		if err != nil {
			b.Fatal(err)
		}
		fmt.Fprintln(conn, "alive")
		_, _ = io.Copy(io.Discard, conn)
	default:
		b.Skip("a fixture")
	}
}

func fixture(t *testing.T, kind string, env ...string) Binary {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	env = append(env, "FIXTURE="+kind, "GORACE=atexit_sleep_ms=0")
	return Binary{Path: path, Env: env, Args: []string{"-test.cpu=1"}}
}

func TestRunSelectsExactlyOneName(t *testing.T) {
	for _, name := range oddNames {
		name = "BenchmarkFixture/" + name
		out, err := fixture(t, "names").Run(t.Context(), Request{Name: name, Benchtime: "3x", Count: 2})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for line := range strings.Lines(string(out)) {
			if strings.HasPrefix(line, "Benchmark") {
				got = append(got, strings.Fields(line)[:2]...)
			}
		}
		if want := []string{name, "3", name, "3"}; !slices.Equal(got, want) {
			t.Errorf("ran %q, want %q", got, want)
		}
	}
}

func TestRunReportsFailure(t *testing.T) {
	_, err := fixture(t, "fail").Run(t.Context(), Request{Name: "BenchmarkFixture"})
	if _, ok := errors.AsType[*RunError](err); !ok || !strings.Contains(err.Error(), "out of cheese") {
		t.Errorf("got %v, want a RunError with the output", err)
	}
}

func TestRunReportsHang(t *testing.T) {
	_, err := fixture(t, "hang").Run(t.Context(), Request{Name: "BenchmarkFixture", Timeout: 20 * time.Millisecond})
	if _, ok := errors.AsType[hangError](err); !ok {
		t.Errorf("got %v, want a hang", err)
	}
}

func TestCancelKillsGrandchildren(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	binary := fixture(t, "parent", "FIXTURE_ADDR="+listener.Addr().String())
	done := make(chan error, 1)
	go func() {
		_, err := binary.Run(ctx, Request{Name: "BenchmarkFixture"})
		listener.Close()
		done <- err
	}()
	conn, err := listener.Accept()
	if err != nil {
		t.Fatal(<-done)
	}
	defer conn.Close()
	grandchild := bufio.NewReader(conn)
	if _, err := grandchild.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	cancel()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
	// Only the death of the grandchild closes its end.
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := grandchild.ReadByte(); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the grandchild outlived the run")
	}
}
