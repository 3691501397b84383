package scenarios

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/waitbench/waitbench/loop"
)

// A call is a request to a made-up service: it takes a while, and then gives
// its answer or fails.
type call struct {
	label  string
	takes  time.Duration
	answer int
	err    error
}

// numbered returns n calls, "label 1" and so on, whose answers are 100, 200...
func numbered(label string, n int, takes time.Duration) (calls []call, answers []int) {
	for id := 1; id <= n; id++ {
		calls = append(calls, call{label: fmt.Sprint(label, " ", id), takes: takes, answer: 100 * id})
		answers = append(answers, 100*id)
	}
	return calls, answers
}

// of returns c as asked about the answer of an earlier call.
func (c call) of(key int) call {
	c.label = fmt.Sprint(c.label, " of ", key)
	return c
}

// request makes the call on the loop.
func (e *env) request(c call) *loop.Promise[int] {
	return loop.New(e.loop, func(r loop.Resolver[int]) { e.requestThen(c, r.Settle) })
}

// requestThen is request with a callback in place of a promise.
func (e *env) requestThen(c call, done func(int, error)) {
	end := e.begin(c.label)
	respond := func() {
		end()
		done(c.answer, c.err)
	}
	if c.takes == 0 {
		respond()
	} else {
		e.loop.SetTimeout(c.takes, respond)
	}
}

// requestContext is a request that ctx can stop.
func (e *env) requestContext(ctx context.Context, c call) *loop.Promise[int] {
	end := e.begin(c.label)
	waited := e.loop.SleepContext(ctx, c.takes).Finally(func() error { end(); return nil })
	return loop.Then(waited, func(struct{}) (int, error) { return c.answer, c.err })
}

// requestEach starts all the calls, as calls.map(request) does.
func (e *env) requestEach(calls []call) []*loop.Promise[int] {
	promises := make([]*loop.Promise[int], len(calls))
	for i, c := range calls {
		promises[i] = e.request(c)
	}
	return promises
}

// fetch makes the call on the engine go: it blocks.
func (e *env) fetch(ctx context.Context, c call) (int, error) {
	defer e.begin(c.label)()
	select {
	case <-time.After(c.takes):
		return c.answer, c.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// A reply is what a call on a goroutine sends back.
type reply struct {
	answer int
	err    error
}

// fetchAsync makes the call on a goroutine.
func (e *env) fetchAsync(ctx context.Context, c call) <-chan reply {
	replies := make(chan reply, 1)
	go func() {
		answer, err := e.fetch(ctx, c)
		replies <- reply{answer, err}
	}()
	return replies
}

// params are the arguments of a JavaScript twin. Durations reach it in
// milliseconds.
type params map[string]any

func (p params) MarshalJSON() ([]byte, error) {
	plain := make(map[string]any, len(p))
	for name, v := range p {
		switch v := v.(type) {
		case time.Duration:
			plain[name] = float64(v) / float64(ms)
		case error:
			plain[name] = v.Error()
		default:
			plain[name] = v
		}
	}
	return json.Marshal(plain)
}

func (c call) MarshalJSON() ([]byte, error) {
	return params{"label": c.label, "takes": c.takes, "answer": c.answer, "error": c.err}.MarshalJSON()
}
