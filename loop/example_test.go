package loop_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/waitbench/waitbench/loop"
)

// Both waits start before either is awaited, so they overlap.
func Example() {
	err := loop.Run(context.Background(), func(t *loop.Task) error {
		balance := loop.Delay(t.Loop, 5*time.Millisecond, 100)
		rate := loop.Delay(t.Loop, 5*time.Millisecond, 1.25)
		both, err := loop.All2(balance, rate).Await(t)
		if err != nil {
			return err
		}
		fmt.Println(float64(both.First) * both.Second)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 125
}

// demo runs main, and prints the error of the run if there is one.
func demo(main func(*loop.Task) error) {
	if err := loop.Run(context.Background(), main); err != nil {
		fmt.Println("Run:", err)
	}
}

func say(text string) func() { return func() { fmt.Println(text) } }

// A timeout of zero still waits for the running code, its ticks and its
// microtasks.
func Example_queues() {
	demo(func(t *loop.Task) error {
		t.SetTimeout(0, say("timeout"))
		t.QueueMicrotask(func() {
			fmt.Println("microtask")
			t.NextTick(say("tick from a microtask"))
			t.QueueMicrotask(say("microtask from a microtask"))
		})
		t.NextTick(say("tick"))
		fmt.Println("main")
		return nil
	})
	// Output:
	// main
	// tick
	// microtask
	// microtask from a microtask
	// tick from a microtask
	// timeout
}

// An async function runs at once, and gives way at its first await even if
// there is nothing to wait for.
func Example_awaitGivesWay() {
	demo(func(t *loop.Task) error {
		loop.Async(t.Loop, func(t *loop.Task) (int, error) {
			fmt.Println("before await")
			defer fmt.Println("after await")
			return loop.Resolve(t.Loop, 1).Await(t)
		})
		fmt.Println("caller")
		return nil
	})
	// Output:
	// before await
	// caller
	// after await
}

// Chains advance in step, but a handler that returns a promise costs its chain
// two more microtasks.
func Example_adoption() {
	next := func(n int) (int, error) {
		fmt.Print(n, " ")
		return n + 1, nil
	}
	demo(func(t *loop.Task) error {
		adopted := loop.ThenPromise(loop.Resolve(t.Loop, 0), func(n int) *loop.Promise[int] {
			fmt.Print(n, " ")
			return loop.Resolve(t.Loop, 100)
		})
		loop.Then(adopted, next)

		chain := loop.Resolve(t.Loop, 1)
		for range 5 {
			chain = loop.Then(chain, next)
		}
		return nil
	})
	// Output: 0 1 2 3 100 4 5
}

// The check phase follows the poll phase, so after I/O an immediate always
// comes before a timeout.
func Example_immediateAfterIO() {
	demo(func(t *loop.Task) error {
		_, err := loop.Go(t.Loop, func(context.Context) (string, error) { return "data", nil }).Await(t)
		t.SetTimeout(0, say("timeout"))
		t.SetImmediate(say("immediate"))
		return err
	})
	// Output:
	// immediate
	// timeout
}

func ExampleNew() {
	demo(func(t *loop.Task) error {
		lookUp := func(done func(string, error)) { t.SetImmediate(func() { done("found", nil) }) }
		fmt.Println(loop.New(t.Loop, func(r loop.Resolver[string]) { lookUp(r.Settle) }).Await(t))
		return nil
	})
	// Output: found <nil>
}

func ExampleAny() {
	demo(func(t *loop.Task) error {
		down := loop.Reject[string](t.Loop, errors.New("primary is down"))
		mirror := loop.Delay(t.Loop, time.Millisecond, "mirror")
		fmt.Println(loop.Any(t.Loop, down, mirror).Await(t))
		fmt.Println(loop.AllSettled(t.Loop, down, mirror).Await(t))
		return nil
	})
	// Output:
	// mirror <nil>
	// [{ primary is down} {mirror <nil>}] <nil>
}

func ExampleMap() {
	demo(func(t *loop.Task) error {
		fmt.Println(loop.Map(t.Loop, []string{"a", "b", "c"}, 2, func(t *loop.Task, s string) (string, error) {
			return loop.Delay(t.Loop, time.Millisecond, strings.ToUpper(s)).Await(t)
		}).Await(t))
		return nil
	})
	// Output: [A B C] <nil>
}

func ExampleLoop_WithTimeout() {
	demo(func(t *loop.Task) error {
		ctx, cancel := t.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := t.SleepContext(ctx, time.Hour).Await(t)
		return err
	})
	// Output: Run: context deadline exceeded
}

func ExampleRetry() {
	demo(func(t *loop.Task) error {
		tries := 0
		pauses := backoff.NewConstantBackOff(time.Millisecond)
		fmt.Println(loop.Retry(t.Context(), t.Loop, 5, pauses, func(*loop.Task) (int, error) {
			tries++
			if tries < 3 {
				return 0, errors.New("busy")
			}
			return tries, nil
		}).Await(t))
		return nil
	})
	// Output: 3 <nil>
}

func ExampleGenerator() {
	var pages loop.Generator[int] = func(t *loop.Task, yield func(int) bool) error {
		defer fmt.Println("closed")
		for n := 1; ; n++ {
			page, err := loop.Delay(t.Loop, time.Millisecond, n).Await(t)
			if err != nil || !yield(page) {
				return err
			}
		}
	}
	demo(func(t *loop.Task) error {
		for page, err := range pages.All(t) {
			if err != nil {
				return err
			}
			fmt.Println("page", page)
			if page == 2 {
				break
			}
		}
		return nil
	})
	// Output:
	// page 1
	// page 2
	// closed
}

func ExampleLoop_OnUnhandled() {
	demo(func(t *loop.Task) error {
		t.OnUnhandled(func(err error) { fmt.Println(err) })
		loop.Reject[int](t.Loop, errors.New("forgotten"))
		t.SetImmediate(say("still running"))
		return nil
	})
	// Output:
	// loop: unhandled rejection: forgotten
	// still running
}
