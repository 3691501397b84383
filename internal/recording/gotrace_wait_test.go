package recording

import (
	"bufio"
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/rpc"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/conc/iter"
	"github.com/sourcegraph/conc/panics"

	"github.com/waitbench/waitbench/internal/timeline"
)

func TestTracedHTTP(t *testing.T) {
	for _, protocol := range protocols {
		for _, path := range []string{"/empty", "/pieces", "/close"} {
			t.Run(protocol+path, func(t *testing.T) {
				s := startServer(t, protocol, serveFiles)
				var inner, outer string
				r := readTrace(t, record(t, func() {
					for range 5 {
						outer = lineBelow()
						inner = get(s.Client(), s.URL+path)
					}
				}))
				for _, w := range wantOwnWaits(t, r, "5 HTTP in get").Waits {
					if !strings.HasPrefix(w.Site, inner+" < "+outer) || w.Unfinished || w.Query {
						t.Errorf("got %+v, want a finished wait at %s < %s", w, inner, outer)
					}
				}
				wantKinds(t, r, "TestTracedHTTP.func1", "serveFiles")
			})
		}
	}
}

// A wrapper is a RoundTripper of the user's.
type wrapper struct{ next http.RoundTripper }

func (w wrapper) RoundTrip(r *http.Request) (*http.Response, error) { return w.next.RoundTrip(r) }

func TestCallsThroughARoundTripper(t *testing.T) {
	for _, protocol := range protocols {
		s := startServer(t, protocol, serveFiles)
		client := &http.Client{Transport: wrapper{wrapper{s.Client().Transport}}}
		var site string
		r := readTrace(t, record(t, func() {
			site = get(client, s.URL)
			getOrGiveUp(t.Context(), client, s.URL)
		}))
		if w := wantOwnWaits(t, r, "1 HTTP in get, 1 HTTP in getOrGiveUp").Waits[0]; !strings.HasPrefix(w.Site, site) {
			t.Errorf("%s: Site = %q, want %s", protocol, w.Site, site)
		}
	}
}

func getOrGiveUp(ctx context.Context, client *http.Client, url string) {
	if resp, err := client.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, url, nil))); err == nil {
		resp.Body.Close()
	}
}

func TestTracedHTTPGivenUp(t *testing.T) {
	for _, protocol := range protocols {
		cancels := make(chan context.CancelFunc, 1)
		s := startServer(t, protocol, func(_ http.ResponseWriter, r *http.Request) {
			awaitBlock("getOrGiveUp")
			cancel := <-cancels
			cancel()
			<-r.Context().Done()
		})
		r := readTrace(t, record(t, func() {
			for range 2 {
				ctx, cancel := context.WithCancel(t.Context())
				cancels <- cancel
				getOrGiveUp(ctx, s.Client(), s.URL)
			}
		}))
		wantOwnWaits(t, r, "2 HTTP in getOrGiveUp")
	}
}

// getForEachLine makes a request for each line of a reply that is still coming.
func getForEachLine(s *httptest.Server, got func()) {
	resp, err := s.Client().Get(s.URL + "/lines")
	must(0, err)
	defer resp.Body.Close()
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		get(s.Client(), s.URL)
		got()
	}
}

func TestCallsWithinAReply(t *testing.T) {
	next := make(chan struct{}, 1)
	s := startServer(t, "HTTP1", func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < 3 && r.URL.Path == "/lines"; i++ {
			fmt.Fprintln(w)
			w.(http.Flusher).Flush()
			<-next
			time.Sleep(2 * timeline.RealSlack)
		}
	})
	r := readTrace(t, record(t, func() {
		getForEachLine(s, func() { next <- struct{}{} })
	}))
	waits := wantOwnWaits(t, r, "1 HTTP in getForEachLine, 3 HTTP in get").Waits
	for i := 2; i < len(waits); i++ {
		if gap := waits[i].Start - waits[i-1].End; gap < timeline.RealSlack {
			t.Errorf("call %d ends %v before the next, so it has the wait for the next line in it", i-1, gap)
		}
	}
}

func ask(conn net.Conn) (site string) {
	must(io.WriteString(conn, "a"))
	must(io.WriteString(conn, "\n"))
	site = lineBelow()
	must(io.ReadFull(conn, make([]byte, 6)))
	return site
}

func TestTracedSocket(t *testing.T) {
	address := listen(t, echo)
	var site string
	r := readTrace(t, record(t, func() {
		conn := dial(address)
		defer conn.Close()
		for range 10 {
			site = ask(conn)
		}
		must(io.WriteString(conn, "nobody waits for this"))
	}))
	if w := wantOwnWaits(t, r, "1 socket in dial, 10 socket in ask").Waits[1]; !strings.HasPrefix(w.Site, site) {
		t.Errorf("Site = %q, want %s", w.Site, site)
	}
	wantKinds(t, r, "TestTracedSocket") // the server is only ever idle
}

// askAhead reads each reply above where it writes the next request.
func askAhead(conn net.Conn, n int) {
	for i := 0; ; i++ {
		if i > 0 {
			must(io.ReadFull(conn, make([]byte, 6)))
		}
		if i == n {
			return
		}
		must(io.WriteString(conn, "a\n"))
	}
}

func TestClientThatReadsAboveItsWrite(t *testing.T) {
	address := listen(t, echo)
	r := readTrace(t, record(t, func() {
		conn := dial(address)
		defer conn.Close()
		askAhead(conn, 5)
	}))
	wantOwnWaits(t, r, "1 socket in dial, 5 socket in askAhead")
	wantKinds(t, r, "TestClientThatReadsAboveItsWrite")
}

func shakeHands(s *httptest.Server) {
	config := s.Client().Transport.(*http.Transport).TLSClientConfig
	must(tls.Dial("tcp", s.Listener.Addr().String(), config)).Close()
}

func TestTracedTLSDial(t *testing.T) {
	s := startServer(t, "TLS", serveFiles)
	r := readTrace(t, record(t, func() {
		for range 3 {
			shakeHands(s)
		}
	}))
	wantOwnWaits(t, r, "3 socket in shakeHands")
}

type Doubler struct{}

func (Doubler) Double(n int, twice *int) error {
	awaitBlock("double")
	*twice = 2 * n
	return nil
}

func double(client *rpc.Client) error { return client.Call("Doubler.Double", 1, new(int)) }

func TestTracedClientWithAReader(t *testing.T) {
	server := rpc.NewServer()
	if err := server.Register(Doubler{}); err != nil {
		t.Fatal(err)
	}
	client := rpc.NewClient(dial(listen(t, func(conn net.Conn) { server.ServeConn(conn) })))
	defer client.Close()
	r := readTrace(t, record(t, func() {
		for range 3 {
			if err := double(client); err != nil {
				t.Error(err)
			}
		}
	}))
	wantOwnWaits(t, r, "3 socket in double")
}

func runProcess() { must(exec.Command(os.Args[0], "-test.list=^$").Output()) }

func runProcessesTogether() {
	cmds := make([]*exec.Cmd, 4)
	for i := range cmds {
		cmds[i] = exec.Command(os.Args[0], "-test.list=^$")
		must(0, cmds[i].Start())
	}
	for _, cmd := range cmds {
		must(0, cmd.Wait())
	}
}

func TestTracedSubprocess(t *testing.T) {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	r := readTrace(t, record(t, func() {
		for range 3 {
			runProcess()
		}
		runProcessesTogether()
	}))
	wantOwnWaits(t, r, "3 subprocess in runProcess, 1 subprocess in runProcessesTogether")
	wantKinds(t, r, "TestTracedSubprocess")
}

func queryRows(db *sql.DB, each func()) {
	rows := must(db.Query("SELECT"))
	defer rows.Close()
	for rows.Next() {
		each()
	}
	must(0, rows.Err())
}

func update(db *sql.DB) { must(db.Exec("UPDATE")) }

// A wrappedConnector and its connections are the user's, around a library's driver.
type wrappedConnector struct{ driver.Connector }

func (c wrappedConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	return wrappedConn{conn}, err
}

type wrappedConn struct{ driver.Conn }

func (c wrappedConn) Prepare(query string) (driver.Stmt, error) { return c.Conn.Prepare(query) }

func TestCallsThroughAWrappedDriver(t *testing.T) {
	db := sql.OpenDB(wrappedConnector{&lineDriver{address: listen(t, echo)}})
	defer db.Close()
	r := readTrace(t, record(t, func() {
		update(db)
		queryRows(db, func() {})
	}))
	wantOwnWaits(t, r, "1 SQL in update, 1 SQL in queryRows")
}

func TestTracedSQL(t *testing.T) {
	db := sql.OpenDB(&lineDriver{address: listen(t, echo)})
	defer db.Close()
	r := readTrace(t, record(t, func() {
		for range 4 {
			queryRows(db, func() {})
		}
		queryRows(db, func() { update(db) })
	}))
	for _, w := range wantOwnWaits(t, r, "5 SQL in queryRows, 3 SQL in update").Waits {
		if w.Query != strings.HasSuffix(w.Label, "queryRows") {
			t.Errorf("%s: Query = %t", w.Label, w.Query)
		}
	}
}

func sleepInThreeWays(ctx context.Context) {
	time.Sleep(time.Millisecond)
	<-timerFor("sleepInThreeWays").C
	select {
	case <-timerFor("sleepInThreeWays").C:
	case <-ctx.Done():
	}
}

func TestTracedSleeps(t *testing.T) {
	r := readTrace(t, record(t, func() {
		done := make(chan struct{})
		go func() {
			defer close(done)
			sleepInThreeWays(t.Context())
		}()
		select {
		case <-done:
		case <-time.After(time.Hour):
		}
	}))
	wantOwnWaits(t, r, "3 sleep in sleepInThreeWays")
}

// addFrame is a variable so that it is not inlined.
var addFrame = sync.OnceFunc

func underDeepLibrary(s *httptest.Server) (site string) {
	f := getInLibrary(s.Client(), s.URL)
	for range 20 { // four frames each; a trace keeps 128
		f = addFrame(f)
	}
	site = lineBelow()
	panics.Try(f)
	return site
}

func onLibrarysGoroutines(s *httptest.Server) (site string) {
	each := getEachInLibrary(s.Client(), s.URL)
	site = lineBelow()
	iter.ForEach(make([]int, 3), each)
	return site
}

func TestTracedSiteUnderALibrary(t *testing.T) {
	s := startServer(t, "HTTP1", serveFiles)
	var deep, elsewhere string
	r := readTrace(t, record(t, func() {
		deep = underDeepLibrary(s)
		elsewhere = onLibrarysGoroutines(s)
	}))
	waits := wantOwnWaits(t, r, "1 HTTP in underDeepLibrary, 3 HTTP in onLibrarysGoroutines").Waits
	if !strings.HasPrefix(waits[0].Site, deep) || !strings.HasPrefix(waits[1].Site, elsewhere) {
		t.Errorf("sites = %q and %q, want %s and %s", waits[0].Site, waits[1].Site, deep, elsewhere)
	}
}

// The rest of this file is in the module cache, as far as a trace can tell.
//line /mod/example.com/library@v1.0.0/library.go:1

func getInLibrary(client *http.Client, url string) func() {
	return func() {
		resp, err := client.Get(url)
		must(0, err)
		must(0, resp.Body.Close())
	}
}

func getEachInLibrary(client *http.Client, url string) func(*int) {
	return func(*int) { getInLibrary(client, url)() }
}
