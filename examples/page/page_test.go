package page_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitbench/waitbench/examples/page"
	"github.com/waitbench/waitbench/waittest"
)

// load returns a function to measure, which loads the page and checks it.
func load(t testing.TB, method func(page.Loader, context.Context) (page.Page, error)) func(*waittest.Env) {
	return func(e *waittest.Env) {
		loader := page.Loader{
			Client: e.HTTPClient(fakeAPI(), 100*time.Millisecond),
			DB:     e.DB("shop", "", 5*time.Millisecond),
		}
		got, err := method(loader, e.Context())
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(wantPage(), got); diff != "" {
			t.Errorf("wrong page (-want +got):\n%s", diff)
		}
	}
}

// TestFast is the test to copy: it fails if anyone adds a round.
func TestFast(t *testing.T) {
	r := waittest.Run(t, load(t, page.Loader.Fast))
	t.Log(r)
	if r.Rounds > 2 {
		t.Errorf("only the user should be waited for alone:\n%v", r)
	}
}

func TestSlow(t *testing.T) {
	r := waittest.Run(t, load(t, page.Loader.Slow))
	t.Log(r)
	if r.Rounds != 45 || r.Elapsed != 605*time.Millisecond {
		t.Errorf("want 4 requests and 41 queries in a row:\n%v", r)
	}
	guide, err := os.ReadFile("../../docs/waittest.md")
	if err != nil || !strings.Contains(string(guide), r.String()) {
		t.Errorf("the guide does not show this waterfall (%v)", err)
	}
}

func BenchmarkPage(b *testing.B) {
	b.Run("style=slow", func(b *testing.B) { waittest.Benchmark(b, load(b, page.Loader.Slow)) })
	b.Run("style=fast", func(b *testing.B) { waittest.Benchmark(b, load(b, page.Loader.Fast)) })
}
