package waittest_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/trace"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

// request makes a request that may fail.
func request(ctx context.Context, client *http.Client, url string) {
	if resp, err := client.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil))); err == nil {
		_, _ = io.Copy(io.Discard, resp.Body)
		resp.Body.Close()
	}
}

func runSubprocess() { must(exec.Command(must(os.Executable()), "-test.list=^$").Output()) }

func newHTTP2Server() *httptest.Server {
	srv := httptest.NewUnstartedServer(echo)
	srv.EnableHTTP2 = true
	srv.StartTLS()
	return srv
}

// listenEcho returns the address of a server that sends back what it is sent.
func listenEcho(t *testing.T) string {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { l.Close() })
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				_, _ = io.Copy(conn, conn)
			}()
		}
	}()
	return l.Addr().String()
}

// connected calls f in a run, with a connection from before it.
func connected(f func(*waittest.Env, net.Conn)) func(*testing.T) {
	return func(t *testing.T) {
		conn := must(net.Dial("tcp", listenEcho(t)))
		defer conn.Close()
		waittest.Run(t, func(e *waittest.Env) { f(e, conn) })
	}
}

// requesting makes a request with the run's context, after some before the run.
func requesting(newServer func() *httptest.Server, before int) func(*testing.T) {
	return func(t *testing.T) {
		srv := newServer()
		defer srv.Close()
		for range before {
			get(t, srv.Client(), srv.URL)
		}
		waittest.Run(t, func(e *waittest.Env) { request(e.Context(), srv.Client(), srv.URL) })
	}
}

// usingDefault makes a request with the default client, after some before the run.
func usingDefault(newServer func() *httptest.Server, before int) func(*testing.T) {
	return func(t *testing.T) {
		srv := newServer()
		defer srv.Close()
		http.DefaultTransport.(*http.Transport).TLSClientConfig = srv.Client().Transport.(*http.Transport).TLSClientConfig
		for range before {
			get(t, http.DefaultClient, srv.URL)
		}
		waittest.Run(t, func(*waittest.Env) { request(context.Background(), http.DefaultClient, srv.URL) })
	}
}

func newServer() *httptest.Server { return httptest.NewServer(echo) }

var (
	wantSocket  = []string{"used a real socket at realio_test.go:"}
	wantRequest = []string{"made a real HTTP request at realio_test.go:"}
)

var realIOFailures = []failure{
	{"one-write", connected(func(_ *waittest.Env, conn net.Conn) { must(conn.Write([]byte("a"))) }), wantSocket},
	{"in-begin", connected(func(e *waittest.Env, conn net.Conn) {
		defer e.Begin("echo")()
		must(conn.Write([]byte("a")))
		must(conn.Read(make([]byte, 1)))
	}), wantSocket},
	{"in-timer", connected(func(_ *waittest.Env, conn net.Conn) {
		time.AfterFunc(ms, func() { must(conn.Write([]byte("a"))) })
		time.Sleep(2 * ms)
	}), wantSocket},
	{"in-handler", connected(func(e *waittest.Env, conn net.Conn) {
		handler := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { must(conn.Write([]byte("a"))) })
		request(e.Context(), e.HTTPClient(handler, ms), "http://api.test/")
	}), wantSocket},
	{"socket-inside", running(func(*testing.T, *waittest.Env) {
		srv := httptest.NewServer(echo)
		defer srv.Close()
		time.Sleep(ms)
	}), wantSocket},
	{"no-keep-alive", func(t *testing.T) {
		srv := httptest.NewServer(echo)
		defer srv.Close()
		client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		waittest.Run(t, func(*waittest.Env) { request(context.Background(), client, srv.URL) })
	}, wantSocket},
	{"socket-outside", requesting(newServer, 0), wantSocket},
	{"socket-http2", requesting(newHTTP2Server, 0), wantSocket},
	{"used-client", requesting(newServer, 1), wantRequest},
	{"used-client-http2", requesting(newHTTP2Server, 1), wantRequest},
	{"default-client", usingDefault(newServer, 0), wantRequest},
	{"used-default-client", usingDefault(newServer, 1), wantRequest},
	{"used-default-client-http2", usingDefault(newHTTP2Server, 1), wantRequest},
	{"subprocess", running(func(_ *testing.T, e *waittest.Env) {
		defer e.Begin("child")()
		runSubprocess()
	}), []string{"ran a subprocess at realio_test.go:"}},
	{"earlier-subprocess", func(t *testing.T) {
		cmd := exec.Command(must(os.Executable()), "-child", "-test.run=^TestChildEchoes$")
		in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		defer cmd.Wait() //nolint:errcheck // only to reap it
		defer in.Close()
		waittest.Run(t, func(*waittest.Env) {
			for range 40 { // so that some answer is not there yet
				must(in.Write([]byte("a")))
				must(out.Read(make([]byte, 1)))
			}
		})
	}, []string{"waited on a real pipe at realio_test.go:"}},
	{"other-database", func(t *testing.T) {
		address := listenEcho(t)
		other := must(sql.Open("remote", address))
		defer other.Close()
		must(other.Exec("a"))
		waittest.Run(t, func(e *waittest.Env) {
			must(e.DB("remote", address, ms).Exec("a"))
			must(other.Exec("a"))
		})
	}, wantSocket},
	{"raw-connection", func(t *testing.T) {
		other := must(sql.Open("remote", listenEcho(t)))
		defer other.Close()
		conn := must(other.Conn(context.Background()))
		defer conn.Close()
		waittest.Run(t, func(*waittest.Env) {
			_ = conn.Raw(func(c any) error { // the write cannot fail
				_, err := c.(remote).socket.Write([]byte("a"))
				return err
			})
		})
	}, wantSocket},
	{"flight-recorder", func(t *testing.T) {
		startFlightRecorder(t)
		waittest.Run(t, func(*waittest.Env) {})
		waittest.Run(t, func(*waittest.Env) { runSubprocess() })
	}, []string{"ran a subprocess at realio_test.go:"}},
	{"flight-recorder-and-trace", func(t *testing.T) {
		startFlightRecorder(t)
		if err := trace.Start(io.Discard); err != nil {
			t.Fatal(err)
		}
		defer trace.Stop()
		waittest.Run(t, func(*waittest.Env) {})
	}, []string{"cannot watch for real I/O"}},
	{"trace-stopped", running(func(*testing.T, *waittest.Env) {
		trace.Stop()
		runSubprocess()
	}), []string{"cannot rule out real I/O"}},
}

func TestChildEchoes(t *testing.T) {
	if !*child {
		t.Skip("plays a subprocess; TestFailures runs it")
	}
	for b := make([]byte, 1); ; must(os.Stdout.Write(b)) {
		if _, err := os.Stdin.Read(b); err != nil {
			return
		}
		time.Sleep(5 * ms) // or it may take the writer's core, and answer before the read
	}
}

func startFlightRecorder(t *testing.T) {
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
	if err := recorder.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(recorder.Stop)
}

// remote is a driver that talks to an echo server: in statements, in rows, on
// closing and from a goroutine of its own.
type remote struct {
	driver.Conn
	socket net.Conn
}

func init() { sql.Register("remote", remote{}) }

func (remote) Open(address string) (driver.Conn, error) {
	socket, err := net.Dial("tcp", address)
	return remote{socket: socket}, err
}

func (r remote) ExecContext(context.Context, string, []driver.NamedValue) (driver.Result, error) {
	var wg sync.WaitGroup
	wg.Go(func() { must(r.socket.Write([]byte("a"))) })
	wg.Wait()
	_, err := r.socket.Read(make([]byte, 1))
	return driver.ResultNoRows, err
}

func (r remote) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	_, err := r.socket.Write([]byte("a"))
	return remoteRows(r), err
}

func (r remote) Close() error {
	_, _ = r.socket.Write([]byte("goodbye"))
	return r.socket.Close()
}

type remoteRows remote

func (remoteRows) Columns() []string { return []string{"letter"} }
func (remoteRows) Close() error      { return nil }

func (r remoteRows) Next(row []driver.Value) error {
	letter := make([]byte, 1)
	_, err := r.socket.Read(letter)
	row[0] = letter
	return err
}

func TestRealServerBehindDBIsExempt(t *testing.T) {
	address := listenEcho(t)
	r := waittest.Run(t, func(e *waittest.Env) {
		db := e.DB("remote", address, 5*ms)
		must(db.Exec("a"))
		var letter string
		if err := db.QueryRow("b").Scan(&letter); err != nil || letter != "a" {
			t.Errorf("got %q, %v", letter, err)
		}
	})
	checkShape(t, r, shape{10 * ms, 2, 2, 1})
}

// layered is a driver on top of another database, as those are that roll back each test.
type layered struct {
	driver.Conn
	db *sql.DB
}

func init() { sql.Register("layered", layered{}) }

func (layered) Open(address string) (driver.Conn, error) {
	db, err := sql.Open("remote", address)
	return layered{db: db}, err
}

func (l layered) ExecContext(ctx context.Context, query string, _ []driver.NamedValue) (driver.Result, error) {
	return l.db.ExecContext(ctx, query)
}

func (l layered) Close() error { return l.db.Close() }

func TestDriverOnAnotherDatabaseIsExempt(t *testing.T) {
	address := listenEcho(t)
	r := waittest.Run(t, func(e *waittest.Env) { must(e.DB("layered", address, 5*ms).Exec("a")) })
	checkShape(t, r, shape{5 * ms, 1, 1, 1})
}

func TestFilesAndLogsAreNotRealIO(t *testing.T) {
	name := filepath.Join(t.TempDir(), "log")
	r := waittest.Run(t, func(e *waittest.Env) {
		file := must(os.Create(name))
		defer file.Close()
		slog.New(slog.NewTextHandler(file, nil)).Info("started")
		t.Log(len(must(os.ReadFile(name))), "bytes")
		wait(e, "a", ms)
	})
	checkShape(t, r, shape{ms, 1, 1, 1})
}

func TestRealIOOfAnotherTestIsNotTheRuns(t *testing.T) {
	srv := httptest.NewServer(echo)
	defer srv.Close()
	started := make(chan struct{})
	var logger sync.Mutex // that the two share
	logger.Lock()
	go func() {
		defer logger.Unlock()
		<-started
		get(t, http.DefaultClient, srv.URL)
	}()
	r := waittest.Run(t, func(e *waittest.Env) {
		close(started)
		logger.Lock()
		defer logger.Unlock()
		wait(e, "a", ms)
	})
	checkShape(t, r, shape{ms, 1, 1, 1})
}

func TestCloneOfDefaultTransportMayDialInMemory(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		clone := http.DefaultTransport.(*http.Transport).Clone()
		clone.DialContext = e.HTTPClient(echo, ms).Transport.(*http.Transport).DialContext
		get(t, &http.Client{Transport: clone}, "http://127.0.0.1/")
	})
	checkShape(t, r, shape{ms, 1, 1, 1})
}

func TestRealIOIsFoundBesideProfilers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	out, _ := runChild(t, "-test.v", "-test.run=^TestChild$/^(one-write|next)$", "-test.outputdir="+dir,
		"-test.trace=trace", "-test.cpuprofile=cpu", "-test.blockprofile=block")
	if !strings.Contains(out, wantSocket[0]) || !strings.Contains(out, "--- PASS: TestChild/next") {
		t.Errorf("got:\n%s", out)
	}
	// The last test ran after a recorder had come and gone.
	if !strings.Contains(string(must(os.ReadFile(filepath.Join(dir, "trace")))), "waittest.(*Env).Wait") {
		t.Error("the trace of go test stops early")
	}
}
