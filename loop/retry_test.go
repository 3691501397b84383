package loop_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/waitbench/waitbench/loop"
)

func TestRetry(t *testing.T) {
	for name, c := range map[string]struct {
		errs    []error // of each try
		pauses  loop.Backoff
		timeout time.Duration
		want    string
	}{
		"succeeds":  {[]error{errA, nil}, nil, time.Hour, "try, try@10ms, 2@10ms"},
		"runs out":  {[]error{errA, errA, errB}, nil, time.Hour, "try, try@10ms, try@30ms, !B@30ms"},
		"permanent": {[]error{errA, fmt.Errorf("get: %w", loop.Permanent(errB))}, nil, time.Hour, "try, try@10ms, !get: B@10ms"},
		"stopped":   {[]error{errA}, &backoff.StopBackOff{}, time.Hour, "try, !A"},
		"too late":  {nil, nil, 0, "!context deadline exceeded"},
		"times out": {[]error{errA, errB}, nil, 15 * ms, "try, try@10ms, !context deadline exceeded; the last try failed: B@15ms"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.pauses == nil {
				c.pauses = &backoff.ExponentialBackOff{InitialInterval: 10 * ms, Multiplier: 2, MaxInterval: time.Second}
			}
			run(t, c.want, func(t *loop.Task, tr *trace) {
				ctx, cancel := t.WithTimeout(t.Context(), c.timeout)
				defer cancel()
				tries := 0
				tr.outcome(loop.Retry(ctx, t.Loop, 3, c.pauses, func(*loop.Task) (int, error) {
					tr.add("try")
					tries++
					return tries, c.errs[tries-1]
				}).Await(t))
			})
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
	if none, marked := loop.Permanent(nil), loop.Permanent(errA); none != nil || !errors.Is(marked, errA) {
		t.Errorf("Permanent made %v of nil and %v of A", none, marked)
	}
}
