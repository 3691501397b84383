package recording

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/trace"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitbench/waitbench/internal/callsite"
)

// record returns an execution trace of this process while it runs f.
func record(t testing.TB, f func()) []byte {
	t.Helper()
	awaitOthers()
	var data bytes.Buffer
	if err := trace.Start(&data); err != nil {
		t.Skip("cannot record beside another trace:", err)
	}
	func() {
		defer trace.Stop()
		f()
		awaitOthers()
	}()
	return data.Bytes()
}

// awaitOthers returns when every other goroutine is blocked or has ended. One that
// has said that it is done may not have ended, and would pass for one that goes on.
func awaitOthers() {
	awaitGoroutines(func(dump []byte) bool { return !bytes.Contains(dump, []byte(" [runnable")) })
}

// awaitGoroutines returns when ready accepts the stacks of all the goroutines.
func awaitGoroutines(ready func(dump []byte) bool) {
	dump := make([]byte, 1<<20)
	for !ready(dump[:runtime.Stack(dump, true)]) {
		runtime.Gosched()
	}
}

func readTrace(t *testing.T, data []byte) Recording {
	t.Helper()
	var r Reader
	if err := r.Read("test.trace", bytes.NewReader(data)); err != nil {
		t.Fatal(err)
	}
	return r.Recording()
}

// naps makes a task of n sleeps.
func naps(t testing.TB, name string, n int) {
	_, task := trace.NewTask(t.Context(), name)
	defer task.End()
	for range n {
		time.Sleep(time.Millisecond)
	}
}

func saysCutOff(r Recording) bool {
	return r.Damaged && strings.Contains(strings.Join(r.Notes, "\n"), "cut off")
}

func TestTracesPastedTogether(t *testing.T) {
	first := record(t, func() { naps(t, "job", 3) })
	second := record(t, func() { naps(t, "job", 4) })
	both := slices.Concat(first, second)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write(both)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}

	inputs := map[string]io.Reader{
		"plain":        bytes.NewReader(both),
		"gzip":         &zipped,
		"byte by byte": iotest.OneByteReader(bytes.NewReader(both)),
	}
	for name, in := range inputs {
		var r Reader
		if err := r.Read(name, in); err != nil {
			t.Fatal(err)
		}
		wantWaits(t, r.Recording(), "job", "3 sleep in naps", "4 sleep in naps")
		if saysCutOff(r.Recording()) {
			t.Errorf("%s: notes = %q", name, r.Recording().Notes)
		}
	}

	r := readTrace(t, slices.Concat(first[:len(traceHeaderStart+"26"+traceHeaderEnd)+40], second))
	wantWaits(t, r, "job", "4 sleep in naps")
	if !saysCutOff(r) {
		t.Errorf("after a trace that is cut off, notes = %q", r.Notes)
	}
}

// inTwoParts returns a trace with the task "early" in one part and "late" in the last.
func inTwoParts(t *testing.T) []byte {
	return record(t, func() {
		naps(t, "early", 3)
		flight := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
		if err := flight.Start(); err != nil {
			t.Fatal(err)
		}
		defer flight.Stop()
		if _, err := flight.WriteTo(io.Discard); err != nil { // this ends a part
			t.Fatal(err)
		}
		naps(t, "late", 3)
	})
}

func TestTraceCutOff(t *testing.T) {
	data := inTwoParts(t)
	r := readTrace(t, data[:len(data)-10])
	wantWaits(t, r, "early", "3 sleep in naps")
	if !saysCutOff(r) {
		t.Errorf("notes = %q", r.Notes)
	}

	for _, size := range []int{traceHeaderSize, traceHeaderSize + 1, 100} {
		if _, err := readExecutionTrace(bytes.NewReader(data[:size])); !errors.Is(err, errCutOffEarly) {
			t.Errorf("the first %d bytes gave the error %v", size, err)
		}
	}
}

// TestLongTrace has many batches of events. With -race, it checks that they may be followed as others are decoded.
func TestLongTrace(t *testing.T) {
	const tasks = 20_000
	r := readTrace(t, record(t, func() {
		for i := range tasks {
			ctx, task := trace.NewTask(t.Context(), strconv.Itoa(i))
			done := make(chan struct{})
			go trace.WithRegion(ctx, "close", func() { close(done) })
			<-done
			task.End()
		}
	}))
	r.Requests = slices.DeleteFunc(r.Requests, func(r Request) bool { return len(r.Waits) > 0 }) // of earlier tests
	if len(r.Requests) != tasks {
		t.Fatalf("got %d requests, want %d", len(r.Requests), tasks)
	}
	for i, req := range r.Requests {
		if req.Kind != strconv.Itoa(i) {
			t.Fatalf("request %d is of the kind %q", i, req.Kind)
		}
	}
}

func TestDamageAfterAPart(t *testing.T) {
	first := record(t, func() { naps(t, "job", 3) })
	second := record(t, func() { naps(t, "job", 4) })
	r := readTrace(t, slices.Concat(first, bytes.Repeat([]byte("\n"), 100_000), second))
	wantWaits(t, r, "job", "3 sleep in naps", "4 sleep in naps")
	if !r.Damaged || !strings.Contains(r.Notes[0], "damaged") {
		t.Errorf("Damaged = %t, notes = %q", r.Damaged, r.Notes)
	}
}

func TestUnreadableTrace(t *testing.T) {
	data := record(t, func() { naps(t, "job", 3) })
	tests := map[string]io.Reader{
		"go 1.99. If a newer Go": strings.NewReader("go 1.99" + traceHeaderEnd + string(data[traceHeaderSize:])),
		"damaged":                strings.NewReader(string(data[:traceHeaderSize]) + strings.Repeat("\xff", 100)),
		"the disk is on fire": io.MultiReader(bytes.NewReader(data[:100]),
			iotest.ErrReader(errors.New("the disk is on fire"))),
	}
	for want, in := range tests {
		if _, err := readExecutionTrace(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
}

// checkAnyTrace checks what must hold whatever the bytes are.
func checkAnyTrace(t *testing.T, data []byte) {
	r, err := readExecutionTrace(bytes.NewReader(data))
	if err != nil && strings.Contains(err.Error(), "\n") {
		t.Errorf("error of several lines: %v", err)
	}
	checkTimelines(t, r)
}

func checkTimelines(t *testing.T, r Recording) {
	t.Helper()
	for _, req := range r.Requests {
		var previous time.Duration
		for _, w := range req.Waits {
			if w.Start < previous || w.End < w.Start || w.End > req.Elapsed {
				t.Fatalf("%s, of %v: after a wait at %v comes %+v", req.Kind, req.Elapsed, previous, w)
			}
			previous = w.Start
		}
	}
}

func TestTraceWithWrongBytes(t *testing.T) {
	data := record(t, func() { naps(t, "job", 3) })
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		wrong := slices.Clone(data)
		wrong[traceHeaderSize+random.IntN(len(data)-traceHeaderSize)] = byte(random.Uint32())
		checkAnyTrace(t, wrong)
	}
}

func FuzzExecutionTrace(f *testing.F) {
	f.Add(record(f, func() { naps(f, "job", 3) }))
	f.Fuzz(checkAnyTrace)
}

func TestTraceOfGo121(t *testing.T) {
	const name = "../../../shared/traces/fgprof-go1.21.trace"
	data, err := os.ReadFile(name)
	if err != nil {
		t.Skip("there is no", name)
	}
	r := readTrace(t, data)
	wantWaits(t, r, "main.main", "30 HTTP in main.slowNetworkRequest, 29 sleep in main.weirdFunction")
	wantKinds(t, r, "main.main", "main.sleepHandler")
}

func TestOriginInATrace(t *testing.T) {
	type frame struct {
		function, file string
		want           callsite.Origin
	}
	const plumbing, library, user = callsite.Plumbing, callsite.Library, callsite.User
	builds := map[string][]frame{
		"plain": {
			{"net/http.Get", "/usr/local/go/src/net/http/client.go", plumbing},
			{"main.main.StripPrefix.func1", "/usr/local/go/src/net/http/server.go", plumbing},
			{"github.com/lib/pq.(*conn).query", "/home/a/go/pkg/mod/github.com/lib/pq@v1.12.3/conn.go", library},
			{"shop/internal/store.User", "/src/internal/store/user.go", user},
			{"shop/vendor.List", "/home/a@vienna/shop/vendor/list.go", user},
			{"main.main", "_testmain.go", plumbing},
		},
		"a toolchain from the module cache": {
			{"net.Dial", "C:/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.27.3.windows-amd64/src/net/dial.go", plumbing},
		},
		"-trimpath": {
			{"net/http.Get", "net/http/client.go", plumbing},
			{"github.com/lib/pq.(*conn).query", "github.com/lib/pq@v1.12.3/conn.go", library},
			{"shop/store.User", "shop/store/user.go", user},
			{"main.main", "./main.go", user},
		},
		"vendored": {
			{"net/http.Get", "/usr/local/go/src/net/http/client.go", plumbing},
			{"gopkg.in/redis%2ev5.Get", "/src/vendor/gopkg.in/redis.v5/redis.go", library},
			{"shop/store.User", "/src/store/user.go", user},
		},
		"go install at a version": {
			{"main.main", "/go/pkg/mod/example.com/shop@v1.2.0/cmd/shop/main.go", user},
			{"example.com/shop/store.User", "/go/pkg/mod/example.com/shop@v1.2.0/store/user.go", user},
			{"github.com/lib/pq.(*conn).query", "/go/pkg/mod/github.com/lib/pq@v1.12.3/conn.go", library},
		},
	}
	for name, frames := range builds {
		var layout sourceLayout
		var got, want []callsite.Origin
		for _, f := range frames {
			layout.learn(runtime.Frame{Function: f.function, File: f.file})
		}
		for _, f := range frames {
			got = append(got, layout.originOf(runtime.Frame{Function: f.function, File: f.file}))
			want = append(want, f.want)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
