package waittest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

func ExampleRun() {
	t := new(testing.T) // a test passes its own

	r := waittest.Run(t, func(e *waittest.Env) {
		for _, key := range []string{"balance", "rate", "limits"} {
			if err := e.Wait(e.Context(), "cache get "+key, 500*time.Millisecond); err != nil {
				t.Fatal(err)
			}
		}
	})
	fmt.Println(r.Elapsed, "in", r.Rounds, "rounds")
	// Output: 1.5s in 3 rounds
}
