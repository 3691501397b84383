package scenarios

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var sequences = &Topic{
	Title: "Steps and streams",
	Suite: "waiting",
	Advice: "Choose between callbacks, then and await for clarity: the time is the same. " +
		"To read a stream faster, start its requests ahead of the reader.",
	order: 3,
}

func init() { register(sequences, steps(), interleave(), blocks(), interval()) }

func steps() *Scenario {
	address := call{label: "address", takes: 30 * ms, answer: 7}
	balance := call{label: "balance", takes: 30 * ms, answer: 1500}
	rate := call{label: "rate", takes: 30 * ms, answer: 92}
	const want = "138000 RUB"
	price := func(balance, rate int) string { return fmt.Sprint(balance*rate, " RUB") }

	// straight is the same code for await and for Go: only the waiting differs.
	straight := func(get func(call) (int, error)) (any, error) {
		a, err := get(address)
		if err != nil {
			return nil, err
		}
		b, err := get(balance.of(a))
		if err != nil {
			return nil, err
		}
		r, err := get(rate.of(b))
		return price(b, r), err
	}
	return &Scenario{
		Name:     "Steps",
		Question: "Are callbacks, then or await faster for three dependent steps?",
		Meaning:  "They are three spellings of the same waits, and take the same time.",
		Params:   Params{"address": address, "balance": balance, "rate": rate},
		Claims:   []Claim{{Text: "await is no slower than callbacks", Style: "await", AtMost: 1, Of: "callbacks"}},
		Styles: []Style{{
			Name: "callbacks", Ideal: 90 * ms, Want: want, Outcome: want,
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return loop.New(t.Loop, func(done loop.Resolver[string]) {
					e.RequestThen(address, func(a int, err error) {
						if err != nil {
							done.Reject(err)
							return
						}
						e.RequestThen(balance.of(a), func(b int, err error) {
							if err != nil {
								done.Reject(err)
								return
							}
							e.RequestThen(rate.of(b), func(r int, err error) { done.Settle(price(b, r), err) })
						})
					})
				}).Await(t)
			},
		}, {
			Name: "then", Ideal: 90 * ms, Want: want, Outcome: want,
			Loop: func(e *Env, t *loop.Task) (any, error) {
				funds := loop.ThenPromise(e.Request(address), func(a int) *loop.Promise[int] {
					return e.Request(balance.of(a))
				})
				return loop.ThenPromise(funds, func(b int) *loop.Promise[string] {
					return loop.Then(e.Request(rate.of(b)), func(r int) (string, error) { return price(b, r), nil })
				}).Await(t)
			},
		}, {
			Name: "await", Ideal: 90 * ms, Want: want, Outcome: want,
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return straight(func(c call) (int, error) { return e.Request(c).Await(t) })
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				return straight(func(c call) (int, error) { return e.Fetch(ctx, c) })
			},
		}},
	}
}

func interleave() *Scenario {
	const count, pause = 3, 10 * ms
	names := []string{"A", "B"}
	inTurn := []string{"A0", "A1", "A2", "B0", "B1", "B2"}

	worker := func(e *Env, name string, wait func(call) (int, error)) (int, error) {
		for i := range count {
			step := fmt.Sprint(name, i)
			e.Log(step)
			if _, err := wait(call{label: step, takes: pause}); err != nil {
				return i, err
			}
		}
		return count, nil
	}
	onLoop := func(atOnce int) LoopStyle {
		return func(e *Env, t *loop.Task) (any, error) {
			return loop.Map(t.Loop, names, atOnce, func(t *loop.Task, name string) (int, error) {
				return worker(e, name, func(c call) (int, error) { return e.Request(c).Await(t) })
			}).Await(t)
		}
	}
	onGo := func(atOnce int) GoStyle {
		return func(ctx context.Context, e *Env) (any, error) {
			return mapTogether(ctx, atOnce, names, func(ctx context.Context, name string) (int, error) {
				return worker(e, name, func(c call) (int, error) { return e.Fetch(ctx, c) })
			})
		}
	}
	return &Scenario{
		Name:     "Interleave",
		Question: "How do two workers share one thread?",
		Meaning: "Each await lets the other worker take a step, so their pauses overlap. " +
			"On a loop the order is always the same; goroutines promise none.",
		Params: Params{"names": names, "count": count, "pause": pause},
		Claims: []Claim{{Text: "all takes half the time of sequential", Style: "all", AtMost: 0.5, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 60 * ms, Want: []int{3, 3}, Events: inTurn, GoEvents: inTurn, Outcome: "A A A B B B",
			Loop: onLoop(1), Go: onGo(1),
		}, {
			Name: "all", Ideal: 30 * ms, Want: []int{3, 3}, Events: []string{"A0", "B0", "A1", "B1", "A2", "B2"},
			Outcome: "A B A B A B", GoOutcome: "any order",
			Loop: onLoop(2), Go: onGo(2),
		}},
	}
}

func blocks() *Scenario {
	want := []int{2, 0, 1, 2}
	var chain []call
	for i, transactions := range want {
		chain = append(chain, call{label: fmt.Sprint("block ", 101+i), takes: 50 * ms, answer: transactions})
	}

	// The generator takes each block from an iterator of promises, which may
	// start a request when it is reached or have started them all.
	onLoop := func(requests func(*Env) iter.Seq[*loop.Promise[int]]) LoopStyle {
		return func(e *Env, t *loop.Task) (any, error) {
			generator := loop.Generator[int](func(t *loop.Task, yield func(int) bool) error {
				for pending := range requests(e) {
					if block, err := pending.Await(t); err != nil || !yield(block) {
						return err
					}
				}
				return nil
			})
			return readAll(generator.All(t))
		}
	}
	return &Scenario{
		Name:     "Blocks",
		Question: "Does an async generator overlap its requests?",
		Meaning:  "No: it asks for the next block only when the reader does. Prefetching keeps the order and overlaps the waits.",
		Params:   Params{"chain": chain},
		Claims:   []Claim{{Text: "prefetch takes a quarter of the time", Style: "prefetch", AtMost: 0.25, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 200 * ms, Want: want, Outcome: "4 in order",
			Loop: onLoop(func(e *Env) iter.Seq[*loop.Promise[int]] {
				return func(yield func(*loop.Promise[int]) bool) {
					for _, block := range chain {
						if !yield(e.Request(block)) {
							return
						}
					}
				}
			}),
			Go: func(ctx context.Context, e *Env) (any, error) {
				return readAll(func(yield func(int, error) bool) {
					for _, block := range chain {
						if !yield(e.Fetch(ctx, block)) {
							return
						}
					}
				})
			},
		}, {
			Name: "prefetch", Ideal: 50 * ms, Want: want, Outcome: "4 in order",
			Loop: onLoop(func(e *Env) iter.Seq[*loop.Promise[int]] { return slices.Values(e.RequestEach(chain)) }),
			Go: func(ctx context.Context, e *Env) (any, error) {
				var pending []<-chan reply
				for _, block := range chain {
					pending = append(pending, e.FetchAsync(ctx, block))
				}
				return readAll(func(yield func(int, error) bool) {
					for _, replies := range pending {
						if r := <-replies; !yield(r.answer, r.err) {
							return
						}
					}
				})
			},
		}},
	}
}

func readAll(items iter.Seq2[int, error]) ([]int, error) {
	var read []int
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		read = append(read, item)
	}
	return read, nil
}

func interval() *Scenario {
	const count, period = 5, 20 * ms
	return &Scenario{
		Name:     "Interval",
		Question: "Does an interval keep time, and stop when it is cleared?",
		Meaning: "A loop counts each period from the start of the last tick, so its lateness adds up; " +
			"Go's Ticker keeps to the first schedule. No tick comes after clearing.",
		Params: Params{"count": count, "period": period},
		Styles: []Style{{
			Name: "interval", Ideal: 100 * ms, Want: count, Outcome: "5 ticks",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				ticks := 0
				cleared := loop.New(t.Loop, func(r loop.Resolver[int]) {
					var timer *loop.Timer
					end := e.Begin("tick")
					timer = t.SetInterval(period, func() {
						end()
						if ticks++; ticks < count {
							end = e.Begin("tick")
							return
						}
						timer.Clear()
						e.StopClock()
						r.Adopt(loop.Delay(t.Loop, 2*period, 0))
					})
				})
				_, err := cleared.Await(t)
				return ticks, err
			},
			Go: func(_ context.Context, e *Env) (any, error) {
				ticker := time.NewTicker(period)
				for range count {
					end := e.Begin("tick")
					<-ticker.C
					end()
				}
				ticker.Stop()
				e.StopClock()
				select {
				case <-ticker.C:
					return count + 1, nil
				case <-time.After(2 * period):
					return count, nil
				}
			},
		}},
	}
}
