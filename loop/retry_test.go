package loop_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	backoff7 "github.com/cenkalti/backoff/v7"

	"github.com/waitbench/waitbench/loop"
)

func TestRetry(t *testing.T) {
	for name, c := range map[string]struct {
		errs []error // of each try
		want string
	}{
		"succeeds": {[]error{errA, nil}, "try, try@10ms, 2@10ms"},
		"runs out": {[]error{errA, errA, errB}, "try, try@10ms, try@30ms, !B@30ms"},

		"Permanent":                  {[]error{errA, wrap(loop.Permanent(errB))}, "try, try@10ms, !get: B@10ms"},
		"backoff.Permanent":          {[]error{errA, backoff.Permanent(errB)}, "try, try@10ms, !B@10ms"},
		"backoff.Permanent, wrapped": {[]error{wrap(backoff.Permanent(errB))}, "try, !get: B"},
		"backoff.Permanent, joined":  {[]error{errors.Join(errA, backoff.Permanent(errB))}, "try, !A\nB"},
		"backoff.Permanent of v7":    {[]error{wrap(backoff7.Permanent(errB))}, "try, !get: B"},
		"a namesake of it":           {[]error{&PermanentError{errA}, nil}, "try, try@10ms, 2@10ms"},

		"RetryAfter":       {[]error{wrap(backoff.RetryAfter(2)), errA, nil}, "try, try@2s, try@2.01s, 3@2.01s"},
		"v7.RetryAfter":    {[]error{backoff7.RetryAfter(3*ms, errA), nil}, "try, try@3ms, 2@3ms"},
		"RetryAfter, past": {[]error{backoff.RetryAfter(-1), nil}, "try, try, 2"},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, c.want, func(t *loop.Task, tr *trace) { retry(t.Context(), t, tr, doubling(), c.errs...) })
		})
	}
}

// A PermanentError has the name of backoff's, and means nothing to Retry.
type PermanentError struct{ error }

func wrap(err error) error { return fmt.Errorf("get: %w", err) }

func doubling() loop.Backoff {
	return &backoff.ExponentialBackOff{InitialInterval: 10 * ms, Multiplier: 2, MaxInterval: time.Second}
}

// retry traces up to three tries, which end with errs in turn, and the outcome.
func retry(ctx context.Context, t *loop.Task, tr *trace, pauses loop.Backoff, errs ...error) {
	tries := 0
	tr.outcome(loop.Retry(ctx, t.Loop, 3, pauses, func(*loop.Task) (int, error) {
		tr.add("try")
		tries++
		return tries, errs[tries-1]
	}).Await(t))
}

func TestRetryStopsWithItsPolicy(t *testing.T) {
	run(t, "try, !A, try, !retry after 1s", func(t *loop.Task, tr *trace) {
		retry(t.Context(), t, tr, &backoff.StopBackOff{}, errA)
		retry(t.Context(), t, tr, &backoff.StopBackOff{}, backoff.RetryAfter(1))
	})
}

func TestRetryResetsAPolicyThatWasUsedBefore(t *testing.T) {
	run(t, "try, try@10ms, 2@10ms, try@10ms, try@20ms, 2@20ms", func(t *loop.Task, tr *trace) {
		pauses := doubling()
		retry(t.Context(), t, tr, pauses, errA, nil)
		retry(t.Context(), t, tr, pauses, errA, nil)
	})
}

func TestRetryTimesOut(t *testing.T) {
	for timeout, want := range map[time.Duration]string{
		0:       "!context deadline exceeded",
		15 * ms: "try, try@10ms, !context deadline exceeded; the last try failed: B@15ms",
	} {
		run(t, want, func(t *loop.Task, tr *trace) {
			ctx, cancel := t.WithTimeout(t.Context(), timeout)
			defer cancel()
			retry(ctx, t, tr, doubling(), errA, errB)
		})
	}
}

func TestRetryDoesNotTryOnceItsContextHasEnded(t *testing.T) {
	tries := 0
	err := try(t, func(t *loop.Task) error {
		ctx, cancel := context.WithCancel(t.Context())
		t.SetTimeout(ms, cancel) // the pause ends next, before the loop polls
		_, err := loop.Retry(ctx, t.Loop, 3, backoff.NewConstantBackOff(ms), func(*loop.Task) (int, error) {
			tries++
			return 0, errA
		}).Await(t)
		return err
	})
	if tries != 1 || !errors.Is(err, context.Canceled) || !errors.Is(err, errA) {
		t.Errorf("%d tries, error %v", tries, err)
	}
}

func TestPermanent(t *testing.T) {
	if err := loop.Permanent(nil); err != nil {
		t.Errorf("Permanent(nil) is %v", err)
	}
	if err := loop.Permanent(errA); !errors.Is(err, errA) {
		t.Errorf("Permanent(A) is %v, which does not wrap A", err)
	}
}
