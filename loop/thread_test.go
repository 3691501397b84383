package loop_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waitbench/waitbench/loop"
)

// handles are what a goroutine might capture from a task.
type handles struct {
	task         *loop.Task
	promise      *loop.Promise[int]
	resolver     loop.Resolver[int]
	timer        *loop.Timer
	immediate    *loop.Immediate
	cancel, stop func()
}

// newHandles returns handles that keep nothing alive.
func newHandles(t *loop.Task) *handles {
	h := &handles{task: t}
	h.promise = loop.New(t.Loop, func(r loop.Resolver[int]) { h.resolver = r })
	h.timer = t.SetTimeout(time.Hour, func() {})
	h.timer.Unref()
	h.immediate = t.SetImmediate(func() {})
	h.immediate.Unref()
	ctx, cancel := t.WithCancel(t.Context())
	h.cancel = cancel
	h.stop = t.AfterFunc(ctx, func() {})
	return h
}

// cleanupCalls are allowed once the run has ended.
var cleanupCalls = map[string]func(*handles){
	"Timer.Clear":     func(h *handles) { h.timer.Clear() },
	"Timer.Unref":     func(h *handles) { h.timer.Unref() },
	"Immediate.Clear": func(h *handles) { h.immediate.Clear() },
	"Immediate.Unref": func(h *handles) { h.immediate.Unref() },
	"cancel":          func(h *handles) { h.cancel() },
	"stop":            func(h *handles) { h.stop() },
	"Monitor":         func(h *handles) { h.task.Monitor() },
	"OnUnhandled":     func(h *handles) { h.task.OnUnhandled(nil) },
}

var otherCalls = map[string]func(*handles){
	"Resolver.Resolve": func(h *handles) { h.resolver.Resolve(1) },
	"Resolver.Reject":  func(h *handles) { h.resolver.Reject(errA) },
	"Resolver.Adopt":   func(h *handles) { h.resolver.Adopt(h.promise) },
	"Await":            func(h *handles) { wait(h.task, h.promise) },
	"Resolve":          func(h *handles) { loop.Resolve(h.task.Loop, 1) },
	"New":              func(h *handles) { never(h.task.Loop) },
	"Async":            func(h *handles) { spawn(h.task.Loop, func(*loop.Task) {}) },
	"Go":               func(h *handles) { loop.Go(h.task.Loop, panicWith[context.Context]) },
	"Then":             func(h *handles) { loop.Then(h.promise, panicWith) },
	"Catch":            func(h *handles) { h.promise.Catch(panicWith) },
	"All":              func(h *handles) { loop.All(h.task.Loop, h.promise) },
	"Sleep":            func(h *handles) { h.task.Sleep(ms) },
	"SetTimeout":       func(h *handles) { h.task.SetTimeout(ms, panicA) },
	"SetImmediate":     func(h *handles) { h.task.SetImmediate(panicA) },
	"NextTick":         func(h *handles) { h.task.NextTick(panicA) },
	"QueueMicrotask":   func(h *handles) { h.task.QueueMicrotask(panicA) },
	"WithCancel":       func(h *handles) { h.task.WithCancel(context.Background()) },
	"AfterFunc":        func(h *handles) { h.task.AfterFunc(context.Background(), panicA) },
}

// panicOf returns the text of call's panic, or "" if it has none.
func panicOf(call func(*handles), h *handles) (text string) {
	defer func() {
		if v := recover(); v != nil {
			text = fmt.Sprint(v)
		}
	}()
	call(h)
	return ""
}

func TestACallFromAGoroutinePointsToGo(t *testing.T) {
	for _, calls := range []map[string]func(*handles){cleanupCalls, otherCalls} {
		for name, call := range calls {
			var text string
			run(t, "", func(t *loop.Task, _ *trace) {
				h := newHandles(t)
				text, _ = loop.Go(t.Loop, func(context.Context) (string, error) {
					synctest.Wait() // until the loop sleeps
					return panicOf(call, h), nil
				}).Await(t)
			})
			if !strings.Contains(text, "from another goroutine") || !strings.Contains(text, "loop.Go") {
				t.Errorf("%s: the panic is %q", name, text)
			}
		}
	}
}

func TestCallsAfterTheRun(t *testing.T) {
	var h *handles
	run(t, "", func(t *loop.Task, _ *trace) { h = newHandles(t) })
	for name, call := range cleanupCalls {
		if text := panicOf(call, h); text != "" {
			t.Errorf("%s: the panic is %q, want none", name, text)
		}
	}
	for name, call := range otherCalls {
		text := panicOf(call, h)
		if !strings.Contains(text, "after its run ended") || !strings.Contains(text, "loop.Go") {
			t.Errorf("%s: the panic is %q", name, text)
		}
	}
}

// A goroutine that is to resolve the promise usually comes too late to panic: the
// run has nothing to wait for, and ends first.
func TestADeadlockPointsToGo(t *testing.T) {
	err := try(t, func(t *loop.Task) error {
		_, err := never(t.Loop).Await(t)
		return err
	})
	if !errors.Is(err, loop.ErrDeadlock) || !strings.Contains(err.Error(), "loop.Go") {
		t.Errorf("Run: %v", err)
	}
}
