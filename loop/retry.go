package loop

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A Backoff gives the pause before each further try of [Retry]. Zero means at
// once, and a negative pause means no more tries. The policies of
// github.com/cenkalti/backoff satisfy it.
type Backoff interface {
	NextBackOff() time.Duration
}

// Retry calls f until it succeeds, at most tries times, and returns a promise of
// its value or its last error. It gives up at once on an error marked by
// [Permanent]. If ctx ends first, the error holds both the context's cause and
// f's last error.
func Retry[T any](ctx context.Context, l *Loop, tries int, pauses Backoff, f func(*Task) (T, error)) *Promise[T] {
	if tries < 1 {
		panic("loop: Retry needs at least one try")
	}
	return Async(l, func(t *Task) (none T, _ error) {
		if ctx.Err() != nil {
			return none, context.Cause(ctx)
		}
		for try := 1; ; try++ {
			v, err := f(t)
			if _, final := errors.AsType[permanent](err); err == nil || final || try == tries {
				return v, err
			}
			pause := pauses.NextBackOff()
			if pause < 0 {
				return none, err
			}
			if pause > 0 {
				_, _ = l.SleepContext(ctx, pause).Await(t) // it can end before the loop notices that ctx did
			}
			if ctx.Err() != nil {
				return none, fmt.Errorf("%w; the last try failed: %w", context.Cause(ctx), err)
			}
		}
	})
}

// Permanent marks err as one that [Retry] must not try again after. It returns
// nil for nil.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanent{err}
}

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }
