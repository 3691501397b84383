package scenarios

import (
	"context"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var operations = &Topic{
	Title: "What each operation costs",
	Suite: "cost",
	Advice: "Next to a wait of a millisecond, all of these cost little. In a hot path, " +
		"call a plain function that takes the task rather than starting a new one with Async.",
	Peers: true,
	order: 10,
}

func init() { register(operations, cost) }

// group is the length of a chain of thens, and the size of an All.
const group = 1000

var cost = &Scenario{
	Name:     "Cost",
	Question: "What does one operation of an event loop cost?",
	Meaning: "The operations are unlike, so no mean of them says which engine is faster. A task on loop has a real " +
		"stack, and suspending it takes a switch of stacks that a JavaScript compiler avoids: call and switch pay " +
		"for that. Both await and generator time one shortcut, which skips the switch, and immediate sets a few " +
		"atomic loads against a poll for I/O.",
	Busy: true, RealOnly: true, NoIdeal: true, InTurns: true, PerOp: true,
	Params: Params{"group": group},
	Claims: []Claim{
		{Style: "await", Is: atMost(0.1), Of: "switch", Engines: []Engine{Loop}},
		{Style: "generator", Is: atMost(0.2), Of: "switch", Engines: []Engine{Loop}},
		{Style: "call", Is: atLeast(1.4), Of: "await"},
		{Style: "immediate", Is: atLeast(1.4), Of: "microtask"},
	},
	Styles: []Style{{
		Name: "await", Loop: costAwait,
		Note: "An await of a settled promise. With no other microtask queued, a task on loop would run next " +
			"anyway, so it just goes on: nothing is queued and nothing switches.",
	}, {
		Name: "call", Loop: costCall,
		Note: "A call of an async function that awaits once. On loop it switches to the function's stack and " +
			"back twice; JavaScript saves a frame and stays on one stack.",
	}, {
		Name: "then", Loop: costThen,
		Note: "A link of a chain, built and run. It allocates a promise, and Go's collector, unlike those of Node " +
			"and Bun, has no young generation for objects that die soon.",
	}, {
		Name: "all", Loop: costAll,
		Note: "An item of All over fresh settled promises. Each is an allocation, as in then, " +
			"but loop queues one microtask for all of them.",
	}, {
		Name: "microtask", Loop: costMicrotask,
		Note: "A microtask that queues the next. On loop that is a push and a pop, with no allocation; " +
			"Node also makes an AsyncResource for each.",
	}, {
		Name: "immediate", Loop: costImmediate,
		Note: "An immediate that queues the next, which is not like for like. Between two of them Node and Bun " +
			"ask the system for I/O; loop leaves I/O to goroutines, and only loads a few atomic flags.",
	}, {
		Name: "timer", Loop: costTimer, Go: costTimerGo,
		Note: "A timer, set and cleared. On loop it is a small struct in a list for its delay, " +
			"with no lock; Go's timers are safe to use from any thread.",
	}, {
		Name: "generator", Loop: costGenerator,
		Note: "An item of an async generator. On loop that is the shortcut of await, taken twice, " +
			"since the generator runs on its reader's stack.",
	}, {
		Name: "switch", Loop: costSwitch, Go: costSwitchGo,
		Note: "An await in one of two tasks that take turns, so there is no shortcut. On loop each is a switch " +
			"of stacks, and in Go a handover on a channel.",
	}},
}

func costAwait(e *Env, t *loop.Task) (any, error) {
	one := loop.Resolve(t.Loop, 1)
	sum := 0
	for range e.N {
		v, err := one.Await(t)
		if err != nil {
			return nil, err
		}
		sum += v
	}
	return sum, nil
}

func costCall(e *Env, t *loop.Task) (any, error) {
	one := loop.Resolve(t.Loop, 1)
	inner := func(t *loop.Task) (int, error) { return one.Await(t) }
	sum := 0
	for range e.N {
		v, err := loop.Async(t.Loop, inner).Await(t)
		if err != nil {
			return nil, err
		}
		sum += v
	}
	return sum, nil
}

func costThen(e *Env, t *loop.Task) (any, error) {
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

func costAll(e *Env, t *loop.Task) (any, error) {
	sum := 0
	for left := e.N; left > 0; left -= group {
		promises := make([]*loop.Promise[int], min(left, group))
		for i := range promises {
			promises[i] = loop.Resolve(t.Loop, i+1)
		}
		values, err := loop.All(t.Loop, promises...).Await(t)
		if err != nil {
			return nil, err
		}
		sum += values[len(values)-1]
	}
	return sum, nil
}

func costMicrotask(e *Env, t *loop.Task) (any, error) {
	return loop.New(t.Loop, func(r loop.Resolver[int]) {
		ran := 0
		var next func()
		next = func() {
			ran++
			if ran < e.N {
				t.QueueMicrotask(next)
			} else {
				r.Resolve(ran)
			}
		}
		t.QueueMicrotask(next)
	}).Await(t)
}

func costImmediate(e *Env, t *loop.Task) (any, error) {
	return loop.New(t.Loop, func(r loop.Resolver[int]) {
		ran := 0
		var next func()
		next = func() {
			ran++
			if ran < e.N {
				t.SetImmediate(next)
			} else {
				r.Resolve(ran)
			}
		}
		t.SetImmediate(next)
	}).Await(t)
}

func costTimer(e *Env, t *loop.Task) (any, error) {
	cleared := 0
	fire := func() { cleared-- }
	for range e.N {
		t.SetTimeout(time.Millisecond, fire).Clear()
		cleared++
	}
	e.StopClock()

	_, err := t.Sleep(time.Millisecond).Await(t) // a timer that is still set fires first
	return cleared, err
}

func costGenerator(e *Env, t *loop.Task) (any, error) {
	ones := loop.Generator[int](func(_ *loop.Task, yield func(int) bool) error {
		for range e.N {
			if !yield(1) {
				break
			}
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

func costSwitch(e *Env, t *loop.Task) (any, error) {
	settled := loop.Resolve(t.Loop, 0)
	turns := 0
	start := func(player int) *loop.Promise[int] {
		return loop.Async(t.Loop, func(t *loop.Task) (int, error) {
			for turn := player; turn < e.N; turn += 2 {
				if _, err := settled.Await(t); err != nil {
					return 0, err
				}
				if turns == turn { // counts only if the other has had its turn
					turns++
				}
			}
			return 0, nil
		})
	}
	_, err := loop.All(t.Loop, start(0), start(1)).Await(t)
	return turns, err
}

func costTimerGo(_ context.Context, e *Env) (any, error) {
	stopped := 0
	for range e.N {
		if time.AfterFunc(time.Minute, func() {}).Stop() {
			stopped++
		}
	}
	return stopped, nil
}

func costSwitchGo(_ context.Context, e *Env) (any, error) {
	ball := make(chan int) // carries the number of passes that are left
	play := func() (passes int) {
		for left := range ball {
			if left == 0 {
				close(ball)
				break
			}
			ball <- left - 1 // to the other player
			passes++
		}
		return passes
	}
	go func() { ball <- e.N }()
	return sumOfGoroutines(2, play), nil
}
