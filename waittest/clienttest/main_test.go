package clienttest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

const ms = time.Millisecond

var needServers = flag.Bool("need-servers", false, "fail, instead of skipping, a test whose server is not given")

// needServer returns the URL in the environment variable name.
func needServer(t *testing.T, name string) string {
	t.Helper()
	url := os.Getenv(name)
	if url == "" {
		stop := t.Skipf
		if *needServers {
			stop = t.Fatalf
		}
		stop("set %s to the URL of a server for tests, as .ci/servers.sh does", name)
	}
	return url
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

// together calls f n times at once.
func together(n int, f func()) {
	var wg sync.WaitGroup
	for range n {
		wg.Go(f)
	}
	wg.Wait()
}

// checkLabels compares the labels of the waits with want.
func checkLabels(t *testing.T, r waittest.Result, want ...string) {
	t.Helper()
	var got []string
	for _, w := range r.Timeline {
		got = append(got, w.Label)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got waits %q, want %q\n%v", got, want, r)
	}
}

// checkSites checks that every wait finished, and began in the given file.
func checkSites(t *testing.T, r waittest.Result, file string) {
	t.Helper()
	for _, w := range r.Timeline {
		if w.Unfinished || !strings.HasPrefix(w.Site, file+":") {
			t.Errorf("want a finished wait from %s, got %+v", file, w)
		}
	}
}

// TestManual checks that each block of Go in the manual is in this package's tests.
func TestManual(t *testing.T) {
	var source strings.Builder
	for _, name := range must(filepath.Glob("*_test.go")) {
		source.Write(must(os.ReadFile(name)))
	}
	unindent := func(code string) string { return regexp.MustCompile(`(?m)^\t+`).ReplaceAllString(code, "") }
	tested := unindent(source.String())

	page := string(must(os.ReadFile("../../docs/clients.md")))
	blocks := regexp.MustCompile("(?ms)^```go\n(.*?)^```").FindAllStringSubmatch(page, -1)
	if len(blocks) == 0 {
		t.Fatal("the manual has no Go")
	}
	for _, block := range blocks {
		if !strings.Contains(tested, unindent(block[1])) {
			t.Errorf("no test has this code of the manual:\n%s", block[1])
		}
	}
}
