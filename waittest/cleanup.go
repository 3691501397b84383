package waittest

import (
	"context"
	"testing"
)

// Cleanup registers f to be called when the measured function has returned and
// [Env.Context] is canceled. The last registered is called first. Its waits are
// not recorded.
//
// Use it in place of t.Cleanup for whatever the function starts. It calls f
// inside the run, and Go ends the process if a channel or timer of the virtual
// clock is used outside.
func (e *Env) Cleanup(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.cleanups = append(e.cleanups, f)
}

// cleanUp calls the cleanups, and reports whether await saw each of them end.
func (e *Env) cleanUp(await func(done <-chan struct{}) bool) bool {
	for {
		f, ok := e.popCleanup()
		if !ok {
			return true
		}
		if !await(e.spawn("a cleanup", f)) {
			return false
		}
	}
}

func (e *Env) popCleanup() (f func(), ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	last := len(e.cleanups) - 1
	if last < 0 {
		return nil, false
	}
	f = e.cleanups[last]
	e.cleanups = e.cleanups[:last]
	return f, true
}

// TB returns t with the Cleanup and Context of the run, to hand to a helper that
// takes a [testing.TB] and is called inside the function.
func (e *Env) TB(t testing.TB) testing.TB { return runTB{t, e} }

type runTB struct {
	testing.TB
	e *Env
}

func (t runTB) Cleanup(f func())         { t.e.Cleanup(f) }
func (t runTB) Context() context.Context { return t.e.Context() }
