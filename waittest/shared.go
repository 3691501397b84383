package waittest

import (
	"context"
	"net"
	"runtime"
	"sync"
	"testing"
	"weak"
)

// Channels and timers belong to the bubble that made them. One from outside
// stops the clock, and one of the bubble's ends the process if it is used
// elsewhere. So they must not pass through what the whole process shares.

// A turnTaken says who had the turn, and when.
type turnTaken struct {
	test     context.Context
	realRuns int64
}

var lastTurn turnTaken

// prepareFor readies the process for a virtual run of t, which has the turn.
func prepareFor(t testing.TB) {
	// A context makes its channel on first use, and the test's is canceled outside.
	ctx := t.Context()
	if ctx != nil {
		ctx.Done()
	}
	startResolver()
	closeDefaultHTTPS()
	// Every virtual run empties the pools after itself. To do so before as well
	// is dear, so it is for when another test or a real run may have filled them.
	now := turnTaken{ctx, realRuns.Load()}
	if now != lastTurn {
		lastTurn = now
		emptyPools()
	}
}

// emptyPools empties every sync.Pool, where libraries keep timers and channels.
// What is in a pool survives one collection, but not two.
func emptyPools() {
	b := ballast.Value()
	if b == nil {
		b = new([ballastSize]byte)
		ballast = weak.Make(b)
	}
	runtime.GC()
	runtime.GC()
	runtime.KeepAlive(b)
}

// ballast keeps the heap from looking empty to those collections. The runtime
// would hand back its memory, only to fetch it again for the 2.4 MB that the next
// trace allocates, and collect once more. Any other collection frees it.
var ballast weak.Pointer[[ballastSize]byte]

const ballastSize = 4 << 20

// startResolver has package net make the global channels that it would make on
// the first lookup, which go-redis does even with a dialer of the test's.
// Nothing is sent.
var startResolver = sync.OnceFunc(func() {
	offline := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, net.ErrClosed
	}}
	_, _ = offline.LookupHost(context.Background(), "localhost")
	_, _ = net.LookupPort("tcp", "http") // the C library's resolver has its own
})
