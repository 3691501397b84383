package waittest_test

import (
	"sync"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

// Each program is run with its calls in a row and together, and the first run must predict the second.
func TestSavingPredictsTheChangedProgram(t *testing.T) {
	items := func(e *waittest.Env, together bool) {
		var wg sync.WaitGroup
		for range 10 {
			wg.Go(func() { wait(e, "item", 100*ms) })
			if !together {
				wg.Wait()
			}
		}
		wg.Wait()
	}
	programs := map[string]func(e *waittest.Env, together bool){
		"a goroutine for each": items,
		"beside a heartbeat": func(e *waittest.Env, together bool) {
			stop := make(chan struct{})
			defer close(stop)
			go func() {
				for tick := time.Tick(30 * ms); ; {
					select {
					case <-tick:
						wait(e, "ping", 2*ms)
					case <-stop:
						return
					}
				}
			}()
			items(e, together)
		},
		"at a lock": func(e *waittest.Env, together bool) {
			places := 1
			if together {
				places = 10
			}
			lock := make(chan struct{}, places)
			var wg sync.WaitGroup
			for range 10 {
				wg.Go(func() {
					wait(e, "fetch", 50*ms)
					lock <- struct{}{}
					wait(e, "item", 100*ms)
					<-lock
				})
			}
			wg.Wait()
		},
	}
	for name, program := range programs {
		before := waittest.Run(t, func(e *waittest.Env) { program(e, false) })
		after := waittest.Run(t, func(e *waittest.Env) { program(e, true) })
		want := before.Elapsed - after.Elapsed
		if s := before.Series; len(s) == 0 || s[0].Label != "item" || s[0].Saving != want {
			t.Errorf("%s: got the series %v, want items that save %v", name, s, want)
		}
	}
}

func TestCallsThatAreApartByChanceAreNoSeries(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		var wg sync.WaitGroup
		for _, latency := range []time.Duration{20 * ms, 40 * ms, 60 * ms} {
			wg.Go(func() {
				wait(e, "fetch", latency)
				wait(e, "save", 5*ms)
			})
		}
		wg.Wait()
	})
	if len(r.Series) > 0 {
		t.Errorf("got the series %v, want none", r.Series)
	}
}
