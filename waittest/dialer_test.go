package waittest_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

// serve calls handle for each connection to l, and then closes it.
func serve(l net.Listener, handle func(net.Conn)) {
	go func() {
		for {
			c, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				defer c.Close()
				handle(c)
			}()
		}
	}()
}

// echoLines sends each line back, once it is whole.
func echoLines(c net.Conn) {
	for lines := bufio.NewScanner(c); lines.Scan(); {
		fmt.Fprintln(c, lines.Text())
	}
}

// dial connects to handle, in memory and with a latency of 50ms.
func dial(e *waittest.Env, handle func(net.Conn)) net.Conn {
	d := e.Dialer(50 * ms)
	serve(d.Listen(), handle)
	return must(d.Dial("tcp", "db.test:1"))
}

func send(c net.Conn, pieces ...string) {
	for _, piece := range pieces {
		must(io.WriteString(c, piece))
	}
}

func expect(t *testing.T, c io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(c, got); err != nil || string(got) != want {
		t.Errorf("read %q, %v; want %q", got, err, want)
	}
}

func TestDialerShapes(t *testing.T) {
	trickle := func(c net.Conn) {
		must(c.Read(make([]byte, 1)))
		for range 3 {
			send(c, "x")
			time.Sleep(10 * ms)
		}
	}
	tests := map[string]struct {
		f    func(*testing.T, *waittest.Env)
		want shape
	}{
		"in a row": {func(t *testing.T, e *waittest.Env) {
			c := dial(e, echoLines)
			for range 10 {
				send(c, "a\n")
				expect(t, c, "a\n")
			}
		}, shape{500 * ms, 10, 10, 1}},
		"a request in pieces": {func(t *testing.T, e *waittest.Env) {
			c := dial(e, echoLines)
			send(c, "a", "b", "c\n")
			expect(t, c, "abc\n")
		}, shape{50 * ms, 1, 1, 1}},
		"another wait after a message that wants no reply": {func(t *testing.T, e *waittest.Env) {
			c := dial(e, echoLines)
			send(c, "close ")
			wait(e, "cache", 10*ms)
			send(c, "a\n")
			expect(t, c, "close a\n")
		}, shape{60 * ms, 2, 2, 1}},
		"a pipeline": {func(t *testing.T, e *waittest.Env) {
			c := dial(e, echoLines)
			send(c, slices.Repeat([]string{"a\n"}, 1000)...)
			expect(t, c, strings.Repeat("a\n", 1000))
		}, shape{50 * ms, 1, 1, 1}},
		"sent on two connections, then read": {func(t *testing.T, e *waittest.Env) {
			a, b := dial(e, echoLines), dial(e, echoLines)
			send(a, "a\n")
			send(b, "b\n")
			expect(t, a, "a\n")
			expect(t, b, "b\n")
		}, shape{50 * ms, 2, 1, 2}},
		"the rest of a reply, read late": {func(t *testing.T, e *waittest.Env) {
			c := dial(e, echoLines)
			send(c, "abc\n")
			for _, piece := range []string{"a", "b", "c\n"} {
				expect(t, c, piece)
				wait(e, "for each row", 10*ms)
			}
		}, shape{80 * ms, 4, 4, 1}},
		"a slow reply, beside another wait": {func(t *testing.T, e *waittest.Env) {
			c := dial(e, trickle)
			time.AfterFunc(65*ms, func() { wait(e, "other", ms) })
			send(c, "?")
			expect(t, c, "xxx")
		}, shape{70 * ms, 2, 1, 2}},
		"a greeting and a farewell": {func(t *testing.T, e *waittest.Env) {
			c := dial(e, func(c net.Conn) { send(c, "hello") })
			expect(t, c, "hello")
			send(c, "bye")
			c.Close()
		}, shape{}},
		"a background reader": {func(t *testing.T, e *waittest.Env) {
			c := dial(e, echoLines)
			defer c.Close()
			replies := make(chan string)
			go func() {
				for lines := bufio.NewScanner(c); lines.Scan(); {
					replies <- lines.Text()
				}
			}()
			for range 3 {
				time.Sleep(time.Second)
				send(c, "a\n")
				if got := <-replies; got != "a" {
					t.Errorf("got the reply %q", got)
				}
			}
		}, shape{3150 * ms, 3, 3, 1}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			checkShape(t, waittest.Run(t, func(e *waittest.Env) { test.f(t, e) }), test.want)
		})
	}
}

func TestDialerStartsAWaitAtItsRequest(t *testing.T) {
	var site string
	r := waittest.Run(t, func(e *waittest.Env) {
		c := dial(e, echoLines)
		send(c, "needs no reply")
		time.Sleep(time.Second)
		site = nextLine()
		fmt.Fprintln(c)
		time.Sleep(10 * ms)
		expect(t, c, "needs no reply\n")
	})
	checkShape(t, r, shape{1050 * ms, 1, 1, 1})
	if w := r.Timeline[0]; w.Start != time.Second || w.Host != "db.test:1" || !strings.HasPrefix(w.Site, site) {
		t.Errorf("want a wait from 1s at %s, got %+v", site, w)
	}
}

func TestDialerDeadlines(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		c := dial(e, echoLines)
		send(c, "a\n")
		time.AfterFunc(20*ms, func() { _ = c.SetDeadline(time.Now()) }) // as pgx cancels
		if _, err := c.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("Read returned %v", err)
		}
		if _, err := c.Write([]byte("b\n")); !os.IsTimeout(err) {
			t.Errorf("Write returned %v", err)
		}
		time.Sleep(time.Second)
		_ = c.SetDeadline(time.Time{})
		expect(t, c, "a\n") // was on its way
	})
	if r.Waits != 1 || !r.Timeline[0].Unfinished || r.Timeline[0].End != 20*ms {
		t.Errorf("want one wait, given up at 20ms; got %v", r)
	}
}

func TestDialerWriteBlocksWhenNobodyReads(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		c := dial(e, func(net.Conn) { <-e.Context().Done() })
		_ = c.SetWriteDeadline(time.Now().Add(time.Minute))
		chunk := make([]byte, 1<<20)
		for range 100 {
			if _, err := c.Write(chunk); errors.Is(err, os.ErrDeadlineExceeded) {
				return
			}
		}
		t.Error("100 MB were buffered")
	})
	checkShape(t, r, shape{elapsed: time.Minute})
}

func TestDialerClose(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		received := make(chan []byte)
		c := dial(e, func(c net.Conn) { received <- must(io.ReadAll(c)) })
		send(c, "last ", "words")
		time.AfterFunc(10*ms, func() { c.Close() })
		if _, err := c.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
			t.Errorf("Read returned %v", err)
		}
		if _, err := c.Write([]byte("more")); !errors.Is(err, net.ErrClosed) {
			t.Errorf("Write returned %v", err)
		}
		if got := string(<-received); got != "last words" {
			t.Errorf("the server got %q", got)
		}
	})
	if r.Elapsed != 50*ms || r.Waits != 1 || !r.Timeline[0].Unfinished || r.Timeline[0].End != 10*ms {
		t.Errorf("want one wait, given up at 10ms; got %v", r)
	}
}

func TestDialerLabelsHoldNoSecrets(t *testing.T) {
	const startup = "\x00\x00\x00\x08\x00\x03\x00\x00"
	for want, requests := range map[string][]string{
		"AUTH":            {"*2\r\n$4\r\nAUTH\r\n$6\r\nsecret\r\n"},
		"request request": {"AUTH secret\r\n", "$6\r\nsecret\r\n"},
		"GET":             {"GET /?token=secret HTTP/1.1\r\n"},
		"startup authenticate query": {
			startup, "p\x00\x00\x00\x0bsecret\x00", "Q\x00\x00\x00\x14SELECT 'secret'\x00",
		},
		"request": {"p\x00\x00\x00\x03" + strings.Repeat("x", 'p'-1)}, // MySQL's, by its length
	} {
		r := waittest.Run(t, func(e *waittest.Env) {
			c := dial(e, func(c net.Conn) { _, _ = io.Copy(c, c) })
			for _, request := range requests {
				send(c, request)
				expect(t, c, request)
			}
		})
		var labels []string
		for _, w := range r.Timeline {
			labels = append(labels, w.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%q: got the labels %q, want %q", requests, got, want)
		}
	}
}

// httpOver returns a client that speaks protocols to handler through a Dialer.
// With a config, they go over TLS.
func httpOver(e *waittest.Env, protocols *http.Protocols, config *tls.Config, handler http.Handler) *http.Client {
	d := e.Dialer(50 * ms)
	l := d.Listen()
	if config != nil {
		l = tls.NewListener(l, config)
	}
	server := &http.Server{Handler: handler, Protocols: protocols}
	go server.Serve(l) //nolint:errcheck // always ErrServerClosed
	e.Cleanup(func() { server.Close() })
	return &http.Client{Transport: &http.Transport{
		DialContext:     d.DialContext,
		Protocols:       protocols,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}}
}

func TestDialerKeepsBackgroundCallsOffTheFunction(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		client := httpOver(e, nil, nil, echo)
		go func() {
			for range 3 {
				get(t, client, "http://api.test/")
			}
		}()
		wait(e, "search", time.Second)
		wait(e, "rank", time.Second)
	})
	checkShape(t, r, shape{2 * time.Second, 5, 3, 2})
}

func TestDialerTLS(t *testing.T) {
	withCertificate := httptest.NewTLSServer(nil)
	withCertificate.Close()
	for version, handshake := range map[uint16]int{tls.VersionTLS12: 2, tls.VersionTLS13: 1} {
		config := &tls.Config{Certificates: withCertificate.TLS.Certificates, MaxVersion: version}
		r := waittest.Run(t, func(e *waittest.Env) {
			client := httpOver(e, nil, config, echo)
			for range 3 {
				get(t, client, "https://api.test/")
			}
			client.CloseIdleConnections()
		})
		n := handshake + 3
		checkShape(t, r, shape{time.Duration(n) * 50 * ms, n, n, 1})
		if w := r.Timeline[0]; w.Label != "TLS handshake" || !strings.HasPrefix(w.Site, "dialer_test.go:") {
			t.Errorf("want a handshake with the Dialer's line, got %+v", w)
		}
	}
}

func TestDialerHTTP2(t *testing.T) {
	var h2c http.Protocols
	h2c.SetUnencryptedHTTP2(true)
	r := waittest.Run(t, func(e *waittest.Env) {
		client := httpOver(e, &h2c, nil, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			must(w.Write(make([]byte, 100_000)))
		}))
		get(t, client, "http://api.test/") // so that all share one connection
		together(10, func(i int) {
			time.Sleep(time.Duration(i) * ms)
			get(t, client, "http://api.test/")
		})
		ctx, cancel := context.WithTimeout(e.Context(), 5*ms)
		defer cancel()
		resp, err := client.Do(must(http.NewRequestWithContext(ctx, "GET", "http://api.test/", nil)))
		if err == nil {
			resp.Body.Close()
		}
		time.Sleep(time.Second)
	})
	checkShape(t, r, shape{1114 * ms, 12, 3, 10})
	if last := r.Timeline[11]; !last.Unfinished || last.End != 114*ms {
		t.Errorf("want the last stream given up at 114ms, got %+v", last)
	}
}

func TestDialerOnARealSocket(t *testing.T) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	hungUp := make(chan struct{})
	serve(l, func(c net.Conn) {
		echoLines(c)
		close(hungUp)
	})
	r := waittest.Run(t, func(e *waittest.Env) {
		c := must(e.Dialer(10*ms).DialTimeout("tcp", l.Addr().String(), time.Minute))
		for range 3 {
			send(c, "a", "\n")
			expect(t, c, "a\n")
		}
		if err := must(c.(syscall.Conn).SyscallConn()).Read(func(uintptr) bool { return true }); err != nil {
			t.Errorf("a pool cannot peek at the socket: %v", err)
		}
	}, waittest.RealClock)
	if r.Waits != 3 || r.Rounds != 3 || r.Elapsed < 30*ms {
		t.Errorf("want 3 waits of 10ms in a row, got %v", r)
	}
	<-hungUp // the end of the run closes the connection
}

// A fatalSpy is a test whose Fatalf only keeps the message.
type fatalSpy struct {
	*testing.T
	message string
}

func (s *fatalSpy) Fatalf(format string, args ...any) { s.message = fmt.Sprintf(format, args...) }

func TestClientDiagnoses(t *testing.T) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	tests := map[string]struct {
		f    func(*waittest.Env)
		opts []waittest.Option
	}{
		"Pass waittest.RealClock, or run the server inside": {f: func(e *waittest.Env) {
			_, _ = e.Dialer(ms).Dial("tcp", l.Addr().String())
		}},
		"writes straight to the socket": {f: func(e *waittest.Env) {
			c := must(e.Dialer(ms).Dial("tcp", l.Addr().String()))
			_ = must(c.(syscall.Conn).SyscallConn()).Write(func(uintptr) bool { return true })
		}, opts: []waittest.Option{waittest.RealClock}},
		"Unwrap() driver.Conn": {f: func(e *waittest.Env) {
			c := must(e.DB("old", "", ms).Conn(e.Context()))
			_ = c.Raw(func(raw any) error { return raw.(oldConn).Close() })
		}},
	}
	for want, test := range tests {
		spy := &fatalSpy{T: t}
		waittest.Run(spy, test.f, test.opts...)
		if !strings.Contains(spy.message, want) {
			t.Errorf("want a failure with %q, got %q", want, spy.message)
		}
	}
}
