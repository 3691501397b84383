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

// One goroutine begins all these waits, but they are ten chains of two.
func TestCallbacksOnALoop(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		err := loop.Run(e.Context(), func(t *loop.Task) error {
			call := func(d time.Duration, then func()) {
				end := e.Begin("call")
				t.SetTimeout(d, func() {
					end()
					then()
				})
			}
			t.SetTimeout(ms, func() {
				for i := range 10 {
					call(time.Duration(1+i)*10*ms, func() { call(5*ms, func() {}) })
				}
			})
			_, err := t.Loop.Sleep(110 * ms).Await(t)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
	checkShape(t, r, shape{110 * ms, 20, 2, 10})
}
