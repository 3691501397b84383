package waittest

import (
	"context"
	"time"
)

// measureReal calls f on the real clock.
func measureReal(f func(*Env)) (Result, []goroutine, error) {
	e := &Env{realClock: true, hurry: make(chan struct{})}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.recorder = e.newRecorder()
	await := func(done <-chan struct{}) bool {
		<-done
		return true
	}

	start := time.Now()
	await(e.spawnFunction(f))
	result := e.result(time.Since(start))
	e.cancel()
	close(e.hurry)
	e.cleanUp(await)
	e.close()
	return result, nil, e.failure()
}
