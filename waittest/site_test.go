package waittest_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/conc"
	"github.com/sourcegraph/conc/iter"
	"github.com/sourcegraph/conc/panics"

	"github.com/waitbench/waitbench/waittest"
)

// addFrame is a variable so that it is not inlined, which would make its frames this package's.
var addFrame = sync.OnceFunc

// Package conc plays the library here. The waits that it is given to make have
// no frame of this package, which would be the user's.
func TestSiteUnderALibrary(t *testing.T) {
	tests := map[string]func(*waittest.Env) (site string){
		"deep": func(e *waittest.Env) (site string) {
			f := waittest.WaitAfter(e, 0)
			for range 500 {
				f = addFrame(f)
			}
			site = nextLine()
			panics.Try(f)
			return site
		},
		"on the library's goroutines": func(e *waittest.Env) (site string) {
			site = nextLine()
			iter.ForEach(make([]int, 5), waittest.WaitForItem(e))
			return site
		},
		"on a goroutine of the user's": func(e *waittest.Env) (site string) {
			site = nextLine()
			go panics.Try(waittest.WaitAfter(e, 0))
			return site
		},
		"when the user has gone on to other things": func(e *waittest.Env) string {
			var wg conc.WaitGroup
			wg.Go(waittest.WaitAfter(e, ms))
			time.Sleep(time.Second)
			return "panics.go:"
		},
		"when the user has come back for something else": func(e *waittest.Env) string {
			var first, second conc.WaitGroup
			first.Go(waittest.WaitTwice(e, 10*ms))
			time.Sleep(15 * ms)
			second.Go(func() { time.Sleep(time.Second) })
			second.Wait()
			return "panics.go:"
		},
	}
	for name, f := range tests {
		var want string
		r := waittest.Run(t, func(e *waittest.Env) { want = f(e) })
		if r.Waits == 0 {
			t.Errorf("%s: no waits", name)
		}
		for _, w := range r.Timeline {
			if !strings.HasPrefix(w.Site, want) {
				t.Errorf("%s: Site = %q, want %s", name, w.Site, want)
			}
		}
	}
}
