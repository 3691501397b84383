package waittest

import (
	"context"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// measureReal calls f on the real clock.
func measureReal(f func(*Env)) (Result, []goroutine, error) {
	e := &Env{realClock: true, hurry: make(chan struct{})}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.recorder = timeline.NewRecorder()
	await := func(done <-chan struct{}) bool {
		<-done
		return true
	}

	start := time.Now()
	await(e.spawn("the function", func() { f(e) }))
	result := newResult(time.Since(start), e.recorder.Waits())
	e.cancel()
	close(e.hurry)
	e.cleanUp(await)
	e.close()
	return result, nil, e.failure()
}
