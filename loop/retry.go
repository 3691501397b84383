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
//
// If it also has a method Reset(), as those do, Retry calls that before the
// first try. A policy with state serves one Retry at a time.
type Backoff interface {
	NextBackOff() time.Duration
}

// Retry calls f until it succeeds, at most tries times, and returns a promise of
// its value or its last error. If ctx ends first, the error holds both the
// context's cause and f's last error.
//
// It gives up at once on an error marked by [Permanent], or by Permanent of
// github.com/cenkalti/backoff. After that package's RetryAfter it pauses for as
// long as the error says, and resets the policy.
func Retry[T any](ctx context.Context, l *Loop, tries int, pauses Backoff, f func(*Task) (T, error)) *Promise[T] {
	if tries < 1 {
		panic("loop: Retry needs at least one try")
	}
	return Async(l, func(t *Task) (T, error) {
		var zero T
		if ctx.Err() != nil {
			return zero, context.Cause(ctx)
		}
		reset(pauses)
		for try := 1; ; try++ {
			v, err := f(t)
			if err == nil || try == tries || isPermanent(err) {
				return v, err
			}
			pause := pauses.NextBackOff()
			if pause < 0 {
				return zero, err
			}
			if asked, ok := retryAfter(err); ok {
				pause = asked
				reset(pauses)
			}
			if pause > 0 {
				// The sleep can end before the loop notices that ctx did,
				// so it is ctx that is asked, below.
				_, _ = l.SleepContext(ctx, pause).Await(t)
			}
			if ctx.Err() != nil {
				return zero, fmt.Errorf("%w; the last try failed: %w", context.Cause(ctx), err)
			}
		}
	})
}

func reset(pauses Backoff) {
	if policy, ok := pauses.(interface{ Reset() }); ok {
		policy.Reset()
	}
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

func isPermanent(err error) bool {
	_, ok := errors.AsType[permanent](err)
	return ok || isBackoffPermanent(err)
}
