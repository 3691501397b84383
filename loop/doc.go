// Package loop is a single-threaded event loop with Node's ordering, typed
// promises and await.
//
//	err := loop.Run(ctx, func(t *loop.Task) error {
//		balance, rate := getBalance(t.Loop), getRate(t.Loop) // both start now
//		both, err := loop.All(t.Loop, balance, rate).Await(t)
//		...
//	})
//
// # One thread
//
// Callbacks and tasks run one at a time, each until it returns or awaits, so
// they share data without locks. For the same reason nothing in this package
// may be used from another goroutine. Work that blocks or computes is handed
// to [Go], whose result comes back as a promise.
//
// # Order
//
// The main task runs until it first awaits, and then come the timers that are
// due. After that, while anything keeps the loop alive, it polls for the
// results of [Go], runs immediates, and runs timers. After every callback come
// all ticks, then all microtasks, and again until both queues are empty; then
// rejections that have no handler are reported. Every operation on promises
// takes as many microtasks as it does in JavaScript.
//
// # Errors
//
// A promise is rejected with an error, and cancellation is a [context.Context].
// A panic is a bug, so it rejects nothing: like a rejection that nobody
// handles, it ends the run.
//
// # Time
//
// The loop reads time from package time alone. Inside a
// [testing/synctest] bubble it runs on the bubble's clock.
package loop
