package scenarios

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/waitbench/waitbench/loop"
)

var together = &Topic{
	Title: "Waiting together",
	Suite: "waiting",
	Advice: "Wait in a row only where one step needs another's answer. Where a service cannot take " +
		"everything at once, set a limit rather than going back to one at a time. Always wait for what you start.",
	order: 2,
}

func init() { register(together, wallet(), dependent(), manyItems(), forEach()) }

func wallet() *Scenario {
	const takes = 500 * ms
	s := &Scenario{
		Name:     "Wallet",
		Question: "How does the time grow with the number of independent requests?",
		Meaning:  "In a row, each further request adds its whole time. Together, it adds nothing.",
		Claims:   []Claim{{Text: "all takes at most a third of the time of sequential", Style: "all", AtMost: 1.0 / 3, Of: "sequential"}},
	}
	for _, n := range []int{3, 5} {
		calls, want := numbered("request", n, takes)
		outcome := fmt.Sprint(n, " answers")
		s.Params = Params{"calls": calls} // the twin takes the first n of the longest
		s.Styles = append(s.Styles, Style{
			Name: "sequential", N: n, Ideal: time.Duration(n) * takes, Want: want, Outcome: outcome,
			Loop: requestInTurn(calls...), Go: fetchInTurn(calls...),
		}, Style{
			Name: "all", N: n, Ideal: takes, Want: want, Outcome: outcome,
			Loop: requestTogether(calls...), Go: fetchTogether(noLimit, calls...),
		})
	}
	return s
}

func dependent() *Scenario {
	address := call{label: "address", takes: 200 * ms, answer: 7}
	balance := call{label: "balance", takes: 200 * ms, answer: 1500}
	rate := call{label: "rate", takes: 200 * ms, answer: 92}

	requestBalance := func(e *Env) *loop.Promise[int] {
		return loop.Async(e.Loop, func(t *loop.Task) (int, error) {
			a, err := e.Request(address).Await(t)
			if err != nil {
				return 0, err
			}
			return e.Request(balance.of(a)).Await(t)
		})
	}
	fetchBalance := func(ctx context.Context, e *Env) (int, error) {
		a, err := e.Fetch(ctx, address)
		if err != nil {
			return 0, err
		}
		return e.Fetch(ctx, balance.of(a))
	}
	return &Scenario{
		Name:     "Dependent",
		Question: "What can overlap when one request needs another's answer?",
		Meaning:  "The balance must wait for the address, but the rate need wait for neither. The longest chain sets the time.",
		Params:   Params{"address": address, "balance": balance, "rate": rate},
		Claims:   []Claim{{Text: "graph saves one wait of three", Style: "graph", AtMost: 2.0 / 3, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 600 * ms, Want: 138000, Outcome: "138000",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				b, err := requestBalance(e).Await(t)
				if err != nil {
					return nil, err
				}
				r, err := e.Request(rate).Await(t)
				return b * r, err
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				b, err := fetchBalance(ctx, e)
				if err != nil {
					return nil, err
				}
				r, err := e.Fetch(ctx, rate)
				return b * r, err
			},
		}, {
			Name: "graph", Ideal: 400 * ms, Want: 138000, Outcome: "138000",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				both, err := loop.All2(requestBalance(e), e.Request(rate)).Await(t)
				return both.First * both.Second, err
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				var b, r int
				g, ctx := errgroup.WithContext(ctx)
				g.Go(func() (err error) { b, err = fetchBalance(ctx, e); return err })
				g.Go(func() (err error) { r, err = e.Fetch(ctx, rate); return err })
				err := g.Wait()
				return b * r, err
			},
		}},
	}
}

func manyItems() *Scenario {
	const limit = 10
	items, want := numbered("item", 100, 10*ms)
	return &Scenario{
		Name:     "ManyItems",
		Question: "What does a limit on concurrency cost?",
		Meaning:  "A limit divides the time by its size, and spares the service a burst. The answers keep their order.",
		Params:   Params{"calls": items, "limit": limit},
		Claims:   []Claim{{Text: "ten at a time takes a tenth of the time", Style: "limited", AtMost: 0.1, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 1000 * ms, Want: want, Outcome: "100 answers", Limit: 1,
			Loop: requestInTurn(items...), Go: fetchInTurn(items...),
		}, {
			Name: "limited", Ideal: 100 * ms, Want: want, Outcome: "100 answers", Limit: limit,
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return loop.Map(t.Loop, items, limit, func(t *loop.Task, item call) (int, error) {
					return e.Request(item).Await(t)
				}).Await(t)
			},
			Go: fetchTogether(limit, items...),
		}, {
			Name: "all", Ideal: 10 * ms, Want: want, Outcome: "100 answers",
			Loop: requestTogether(items...), Go: fetchTogether(noLimit, items...),
		}},
	}
}

func forEach() *Scenario {
	const later = 400 * ms
	items, _ := numbered("item", 4, 200*ms)
	return &Scenario{
		Name:     "ForEach",
		Question: "What happens when nobody waits for the tasks?",
		Meaning:  "It looks instant because it returns with nothing. The answers come later, when the caller has moved on.",
		Params:   Params{"calls": items, "later": later},
		Styles: []Style{{
			Name: "unawaited", Ideal: 0, Want: []int{0, 4}, Outcome: "0 now, 4 later",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				var answers []int
				for _, item := range items {
					loop.Async(t.Loop, func(t *loop.Task) (int, error) {
						answer, err := e.Request(item).Await(t)
						answers = append(answers, answer)
						return answer, err
					})
				}
				onReturn := len(answers)
				e.StopClock()
				_, err := t.Sleep(later).Await(t)
				return []int{onReturn, len(answers)}, err
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				answers := make(chan int, len(items))
				for _, item := range items {
					go func() {
						if answer, err := e.Fetch(ctx, item); err == nil {
							answers <- answer
						}
					}()
				}
				onReturn := len(answers)
				e.StopClock()
				time.Sleep(later)
				return []int{onReturn, len(answers)}, nil
			},
		}},
	}
}
