package scenarios

import (
	"context"
	"fmt"
	"time"

	"github.com/waitbench/waitbench/loop"
)

// A call is a request to a made-up service: it takes a while, and then gives
// its answer or fails.
type call struct {
	label  string
	takes  time.Duration
	key    int // what it must be asked about, if it depends on an earlier answer
	answer int
	err    error
}

// numbered returns n calls, "label 1" and so on, whose answers are 100, 200...
func numbered(label string, n int, takes time.Duration) []call {
	var calls []call
	for id := 1; id <= n; id++ {
		calls = append(calls, call{label: fmt.Sprint(label, " ", id), takes: takes, answer: 100 * id})
	}
	return calls
}

func answersOf(calls []call) []int {
	var answers []int
	for _, c := range calls {
		answers = append(answers, c.answer)
	}
	return answers
}

// of returns c as asked about the answer of an earlier call. It fails if that
// is not the answer that it depends on.
func (c call) of(key int) call {
	c.label = fmt.Sprint(c.label, " of ", key)
	if key != c.key {
		c.err = fmt.Errorf("there is no %s", c.label)
	}
	return c
}

// Request makes the call on the loop.
func (e *Env) Request(c call) *loop.Promise[int] {
	return loop.New(e.Loop, func(r loop.Resolver[int]) { e.RequestThen(c, r.Settle) })
}

// RequestThen is Request with a callback in place of a promise.
func (e *Env) RequestThen(c call, done func(int, error)) {
	end := e.Begin(c.label)
	respond := func() {
		end()
		done(c.answer, c.err)
	}
	if c.takes == 0 {
		respond()
	} else {
		e.Loop.SetTimeout(c.takes, respond)
	}
}

// RequestContext is a Request that ctx can stop.
func (e *Env) RequestContext(ctx context.Context, c call) *loop.Promise[int] {
	end := e.Begin(c.label)
	waited := e.Loop.SleepContext(ctx, c.takes).Finally(func() error {
		end()
		return nil
	})
	return loop.Then(waited, func(struct{}) (int, error) { return c.answer, c.err })
}

// RequestEach starts all the calls, as calls.map(request) does.
func (e *Env) RequestEach(calls []call) []*loop.Promise[int] {
	promises := make([]*loop.Promise[int], len(calls))
	for i, c := range calls {
		promises[i] = e.Request(c)
	}
	return promises
}

// Fetch makes the call on the engine go: it blocks.
func (e *Env) Fetch(ctx context.Context, c call) (int, error) {
	defer e.Begin(c.label)()
	select {
	case <-time.After(c.takes):
		return c.answer, c.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// A Reply is what a call on a goroutine sends back.
type Reply struct {
	answer int
	err    error
}

// FetchAsync makes the call on a goroutine.
func (e *Env) FetchAsync(ctx context.Context, c call) <-chan Reply {
	replies := make(chan Reply, 1)
	go func() {
		answer, err := e.Fetch(ctx, c)
		replies <- Reply{answer, err}
	}()
	return replies
}

func (c call) MarshalJSON() ([]byte, error) {
	return Params{"label": c.label, "takes": c.takes, "key": c.key, "answer": c.answer, "error": c.err}.MarshalJSON()
}
