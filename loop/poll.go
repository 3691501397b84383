package loop

import (
	"sync"
	"sync/atomic"
	"time"
)

// An inbox brings reactions from other goroutines to the loop.
type inbox struct {
	wake   chan struct{} // has room for one, so that a wake-up is never missed
	filled atomic.Bool   // spares the loop the lock while items is empty

	mu    sync.Mutex
	items []reaction
}

func (in *inbox) post(r reaction) {
	in.mu.Lock()
	in.items = append(in.items, r)
	in.filled.Store(true)
	in.mu.Unlock()
	in.notify()
}

// notify wakes the loop, now or when it next sleeps.
func (in *inbox) notify() {
	select {
	case in.wake <- struct{}{}:
	default:
	}
}

func (in *inbox) take() []reaction {
	in.mu.Lock()
	defer in.mu.Unlock()
	items := in.items
	in.items = nil
	in.filled.Store(false)
	return items
}

// poll sleeps until there is something to do, and runs what other goroutines
// have sent.
func (l *Loop) poll() {
	if l.immediateRefs == 0 && !l.inbox.filled.Load() {
		l.sleep()
	}
	if l.inbox.filled.Load() {
		l.deliver(l.inbox.take())
	}
}

// deliver gives each item a turn, until the run ends.
func (l *Loop) deliver(items []reaction) {
	// This is deferred because a turn can end the run by runtime.Goexit.
	defer func() { l.discard(items) }()
	for len(items) > 0 {
		l.noticeCancel()
		if l.stopped.Load() {
			return
		}
		r := items[0]
		items = items[1:]
		l.turn(phasePoll, r)
	}
}

// discard drops what came too late to run. Workers still report back, so that
// no panic is lost; the handlers of their promises never run.
func (l *Loop) discard(items []reaction) {
	for _, r := range items {
		if _, isWorker := r.(promise); isWorker {
			r.react(nil)
		}
	}
}

// sleep waits for the next timer, or for another goroutine.
func (l *Loop) sleep() {
	var due <-chan time.Time // with no timer it is nil, and never ready
	if expiry, ok := l.timers.nextExpiry(); ok {
		d := expiry - l.now()
		if d <= 0 {
			return
		}
		due = l.alarm.set(d)
	}
	l.microtasks.trim()
	l.ticks.trim()
	l.immediates.trim()

	l.status.Store(asleep)
	select {
	case <-due:
	case <-l.inbox.wake:
	}
	l.status.Store(busy)
}
