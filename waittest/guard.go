package waittest

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
)

// errExited is what t.Fatal and t.Skip look like from outside.
var errExited = errors.New("the function or a handler called runtime.Goexit, or Fatal or Skip on another test's t")

// spawn calls f under guard on a new goroutine, whose end closes the channel.
func (e *Env) spawn(what string, f func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		if e.realClock {
			pprof.SetGoroutineLabels(e.ctx)
		}
		e.guard(what, f)
	}()
	return done
}

// guard calls f, the user's code, and voids the run if f does not return.
func (e *Env) guard(what string, f func()) {
	returned := false
	defer func() {
		if p := recover(); p != nil {
			e.fail(panicError(what, p))
		} else if !returned {
			e.fail(errExited)
		}
	}()
	f()
	returned = true
}

// panicError describes the panic that is being recovered.
func panicError(what string, p any) error {
	const maxFrames = 16
	g, _ := thisGoroutine() // the value is worth telling even with no stack
	named := func(function string) func(runtime.Frame) bool {
		return func(f runtime.Frame) bool { return f.Function == function }
	}
	g.frames = g.frames[slices.IndexFunc(g.frames, named("panic"))+1:]
	if i := slices.IndexFunc(g.frames, named(thisPackage+".(*Env).guard")); i >= 0 {
		g.frames = g.frames[:i]
	}
	shown := g.frames[:min(len(g.frames), maxFrames)]
	return fmt.Errorf("%s panicked: %v%s%s\n%s", what, p, at(g), rawAdvice(p), printFrames(shown))
}
