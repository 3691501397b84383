package scenarios

import (
	"context"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var operations = &Topic{
	Title: "What each operation costs",
	Suite: "cost",
	Advice: "Next to a wait of a millisecond, all of these are free. In a hot path, " +
		"call a plain function that takes the task rather than starting a new one with Async.",
	Peers: true,
	order: 10,
}

func init() { register(operations, cost()) }

// group is the length of a chain of thens, and the size of an All.
const group = 1000

func cost() *Scenario {
	return &Scenario{
		Name:     "Cost",
		Question: "What does one operation of an event loop cost?",
		Meaning: "A task on loop has a real stack, so suspending it costs a switch that a JavaScript compiler avoids: that is the price of call. " +
			"Where the task would run next anyway (await, generator) there is no switch.",
		Busy: true, RealOnly: true, NoIdeal: true, InTurns: true, PerOp: true, Benchtime: "200ms",
		Params: Params{"group": group},
		Styles: []Style{
			{Name: "await", Loop: awaitSettled},
			{Name: "call", Loop: callAsync},
			{Name: "then", Loop: chainThens},
			{Name: "all", Loop: allSettledAlready},
			{Name: "microtask", Loop: renew((*loop.Loop).QueueMicrotask)},
			{Name: "immediate", Loop: renew(immediately)},
			{Name: "timer", Loop: setAndClear, Go: setAndStop},
			{Name: "generator", Loop: generate},
			{Name: "switch", Loop: alternate, Go: pingPong},
		},
	}
}

// awaitOnes awaits a settled promise n times, and adds up its values.
func awaitOnes(t *loop.Task, n int) (sum int, _ error) {
	one := loop.Resolve(t.Loop, 1)
	for range n {
		v, err := one.Await(t)
		if err != nil {
			return sum, err
		}
		sum += v
	}
	return sum, nil
}

func awaitSettled(e *Env, t *loop.Task) (any, error) { return awaitOnes(t, e.N) }

func alternate(e *Env, t *loop.Task) (any, error) {
	both, err := loop.All2(
		loop.Async(t.Loop, func(t *loop.Task) (int, error) { return awaitOnes(t, e.N/2) }),
		loop.Async(t.Loop, func(t *loop.Task) (int, error) { return awaitOnes(t, e.N-e.N/2) }),
	).Await(t)
	return both.First + both.Second, err
}

func callAsync(e *Env, t *loop.Task) (any, error) {
	inner, sum := loop.Resolve(t.Loop, 1).Await, 0
	for range e.N {
		v, err := loop.Async(t.Loop, inner).Await(t)
		if err != nil {
			return nil, err
		}
		sum += v
	}
	return sum, nil
}

func chainThens(e *Env, t *loop.Task) (any, error) {
	increment := func(v int) (int, error) { return v + 1, nil }
	sum := 0
	for left := e.N; left > 0; left -= group {
		p := loop.Resolve(t.Loop, 0)
		for range min(left, group) {
			p = loop.Then(p, increment)
		}
		v, err := p.Await(t)
		if err != nil {
			return nil, err
		}
		sum += v
	}
	return sum, nil
}

func allSettledAlready(e *Env, t *loop.Task) (any, error) {
	sum := 0
	for left := e.N; left > 0; left -= group {
		promises := make([]*loop.Promise[int], min(left, group))
		for i := range promises {
			promises[i] = loop.Resolve(t.Loop, i)
		}
		values, err := loop.All(t.Loop, promises...).Await(t)
		if err != nil {
			return nil, err
		}
		sum += values[len(values)-1] + 1
	}
	return sum, nil
}

// renew runs a chain of callbacks, each of which queues the next.
func renew(later scheduler) LoopStyle {
	return func(e *Env, t *loop.Task) (any, error) {
		return loop.New(t.Loop, func(r loop.Resolver[int]) {
			ran := 0
			var next func()
			next = func() {
				if ran++; ran < e.N {
					later(t.Loop, next)
				} else {
					r.Resolve(ran)
				}
			}
			later(t.Loop, next)
		}).Await(t)
	}
}

func setAndClear(e *Env, t *loop.Task) (any, error) {
	cleared := 0
	fire := func() { cleared-- }
	for range e.N {
		t.SetTimeout(time.Second, fire).Clear()
		cleared++
	}
	return cleared, nil
}

func generate(e *Env, t *loop.Task) (any, error) {
	ones := loop.Generator[int](func(_ *loop.Task, yield func(int) bool) error {
		for i := 0; i < e.N && yield(1); i++ {
			continue
		}
		return nil
	})
	sum := 0
	for v, err := range ones.All(t) {
		if err != nil {
			return nil, err
		}
		sum += v
	}
	return sum, nil
}

func setAndStop(_ context.Context, e *Env) (any, error) {
	stopped := 0
	for range e.N {
		if time.AfterFunc(time.Minute, func() {}).Stop() {
			stopped++
		}
	}
	return stopped, nil
}

// pingPong has two goroutines take turns: each pass of the ball is a switch.
func pingPong(_ context.Context, e *Env) (any, error) {
	ball, result := make(chan int), make(chan int)
	play := func() {
		for passes := range ball {
			if passes == e.N {
				close(ball)
				result <- passes
				return
			}
			ball <- passes + 1
		}
	}
	go play()
	go play()
	ball <- 0
	return <-result, nil
}
