package waittest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/waittest"
)

func fetch(e *waittest.Env, l *loop.Loop, label string) *loop.Promise[struct{}] {
	return loop.Async(l, func(t *loop.Task) (struct{}, error) {
		defer e.Begin(label)()
		return l.Sleep(500 * ms).Await(t)
	})
}

func TestTasksOnALoop(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		err := loop.Run(e.Context(), func(t *loop.Task) error {
			must(fetch(e, t.Loop, "user").Await(t))
			_, err := loop.All(t.Loop, fetch(e, t.Loop, "balance"), fetch(e, t.Loop, "rate")).Await(t)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
	checkShape(t, r, shape{time.Second, 3, 2, 2})
	if site := r.Timeline[0].Site; !strings.HasPrefix(site, "loop_test.go:") {
		t.Errorf("Site = %q, want a line of this file", site)
	}
}
