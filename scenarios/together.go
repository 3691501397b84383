package scenarios

import (
	"context"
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

func init() { register(together, wallet, dependent, manyItems, forEach) }

// mapTogether calls f for each item on a goroutine of its own. The first error
// cancels the others.
func mapTogether[T, U any](ctx context.Context, items []T, f func(context.Context, T) (U, error)) ([]U, error) {
	results := make([]U, len(items))
	g, ctx := errgroup.WithContext(ctx)
	for i, item := range items {
		g.Go(func() (err error) {
			results[i], err = f(ctx, item)
			return err
		})
	}
	return results, g.Wait()
}

var accounts = numbered("request", 5, 500*ms)

var wallet = &Scenario{
	Name:     "Wallet",
	Question: "How does the time grow with the number of independent requests?",
	Meaning:  "In a row, each further request adds its whole time. Together, it adds nothing.",
	Params:   Params{"accounts": accounts},
	Claims:   []Claim{{Style: "all", Is: atMost(0.4), Of: "sequential"}},
	Styles: []Style{{
		Name: "sequential", N: 3, Loop: walletSequential, Go: walletSequentialGo,
		Ideal: 1500 * ms, Want: answersOf(accounts[:3]), Outcome: "3 answers",
	}, {
		Name: "all", N: 3, Loop: walletAll, Go: walletAllGo,
		Ideal: 500 * ms, Want: answersOf(accounts[:3]), Outcome: "3 answers",
	}, {
		Name: "sequential", N: 5, Loop: walletSequential, Go: walletSequentialGo,
		Ideal: 2500 * ms, Want: answersOf(accounts), Outcome: "5 answers",
	}, {
		Name: "all", N: 5, Loop: walletAll, Go: walletAllGo,
		Ideal: 500 * ms, Want: answersOf(accounts), Outcome: "5 answers",
	}},
}

func walletSequential(e *Env, t *loop.Task) (any, error) {
	var answers []int
	for _, account := range accounts[:e.N] {
		answer, err := e.Request(account).Await(t)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

func walletAll(e *Env, t *loop.Task) (any, error) {
	pending := e.RequestEach(accounts[:e.N])
	return loop.All(t.Loop, pending...).Await(t)
}

func walletSequentialGo(ctx context.Context, e *Env) (any, error) {
	var answers []int
	for _, account := range accounts[:e.N] {
		answer, err := e.Fetch(ctx, account)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

func walletAllGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, accounts[:e.N], e.Fetch)
}

var (
	addressCall = call{label: "address", takes: 200 * ms, answer: 7}
	balanceCall = call{label: "balance", takes: 200 * ms, key: 7, answer: 1500}
	rateCall    = call{label: "rate", takes: 200 * ms, answer: 92}
)

var dependent = &Scenario{
	Name:     "Dependent",
	Question: "What can overlap when one request needs another's answer?",
	Meaning: "The balance must wait for the address, but the rate need wait for neither. " +
		"The longest chain sets the time.",
	Params: Params{"address": addressCall, "balance": balanceCall, "rate": rateCall},
	Claims: []Claim{{Style: "graph", Is: atMost(0.8), Of: "sequential"}},
	Want:   138000,
	Styles: []Style{
		{Name: "sequential", Loop: dependentSequential, Go: dependentSequentialGo, Ideal: 600 * ms},
		{Name: "graph", Loop: dependentGraph, Go: dependentGraphGo, Ideal: 400 * ms},
	},
}

// requestBalance takes two requests, and the second needs the first's answer.
func requestBalance(e *Env) *loop.Promise[int] {
	return loop.Async(e.Loop, func(t *loop.Task) (int, error) {
		address, err := e.Request(addressCall).Await(t)
		if err != nil {
			return 0, err
		}
		return e.Request(balanceCall.of(address)).Await(t)
	})
}

func dependentSequential(e *Env, t *loop.Task) (any, error) {
	b, err := requestBalance(e).Await(t)
	if err != nil {
		return nil, err
	}
	r, err := e.Request(rateCall).Await(t)
	return b * r, err
}

func dependentGraph(e *Env, t *loop.Task) (any, error) {
	both, err := loop.All2(requestBalance(e), e.Request(rateCall)).Await(t)
	return both.First * both.Second, err
}

// fetchBalance takes two requests, and the second needs the first's answer.
func fetchBalance(ctx context.Context, e *Env) (int, error) {
	address, err := e.Fetch(ctx, addressCall)
	if err != nil {
		return 0, err
	}
	return e.Fetch(ctx, balanceCall.of(address))
}

func dependentSequentialGo(ctx context.Context, e *Env) (any, error) {
	b, err := fetchBalance(ctx, e)
	if err != nil {
		return nil, err
	}
	r, err := e.Fetch(ctx, rateCall)
	return b * r, err
}

func dependentGraphGo(ctx context.Context, e *Env) (any, error) {
	var b, r int
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		b, err = fetchBalance(ctx, e)
		return err
	})
	g.Go(func() (err error) {
		r, err = e.Fetch(ctx, rateCall)
		return err
	})
	err := g.Wait()
	return b * r, err
}

const itemsAtOnce = 10

var hundredItems = numbered("item", 100, 10*ms)

var manyItems = &Scenario{
	Name:     "ManyItems",
	Question: "What does a limit on concurrency cost?",
	Meaning:  "A limit divides the time by its size, and spares the service a burst. The answers keep their order.",
	Params:   Params{"items": hundredItems, "limit": itemsAtOnce},
	Claims:   []Claim{{Style: "limited", Is: atMost(0.15), Of: "sequential"}},
	Want:     answersOf(hundredItems), Outcome: "100 answers",
	Styles: []Style{
		{Name: "sequential", Loop: manyItemsSequential, Go: manyItemsSequentialGo, Ideal: 1000 * ms, Limit: 1},
		{Name: "limited", Loop: manyItemsLimited, Go: manyItemsLimitedGo, Ideal: 100 * ms, Limit: itemsAtOnce},
		{Name: "all", Loop: manyItemsAll, Go: manyItemsAllGo, Ideal: 10 * ms},
	},
}

func manyItemsSequential(e *Env, t *loop.Task) (any, error) {
	var answers []int
	for _, item := range hundredItems {
		answer, err := e.Request(item).Await(t)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

func manyItemsLimited(e *Env, t *loop.Task) (any, error) {
	return loop.Map(t.Loop, hundredItems, itemsAtOnce, func(t *loop.Task, item call) (int, error) {
		return e.Request(item).Await(t)
	}).Await(t)
}

func manyItemsAll(e *Env, t *loop.Task) (any, error) {
	return loop.All(t.Loop, e.RequestEach(hundredItems)...).Await(t)
}

func manyItemsSequentialGo(ctx context.Context, e *Env) (any, error) {
	var answers []int
	for _, item := range hundredItems {
		answer, err := e.Fetch(ctx, item)
		if err != nil {
			return nil, err
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

func manyItemsLimitedGo(ctx context.Context, e *Env) (any, error) {
	answers := make([]int, len(hundredItems))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(itemsAtOnce)
	for i, item := range hundredItems {
		g.Go(func() (err error) {
			answers[i], err = e.Fetch(ctx, item)
			return err
		})
	}
	return answers, g.Wait()
}

func manyItemsAllGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, hundredItems, e.Fetch)
}

const aWhile = 400 * ms

var forEach = &Scenario{
	Name:     "ForEach",
	Question: "What happens when nobody waits for the tasks?",
	Meaning: "It looks instant because it returns with nothing. " +
		"The answers come later, when the caller has moved on.",
	Params: Params{"items": items, "aWhile": aWhile},
	Styles: []Style{{
		Name: "unawaited", Loop: forEachUnawaited, Go: forEachUnawaitedGo,
		Ideal: 0, Want: []int{0, 4}, Outcome: "0 now, 4 later",
	}},
}

func forEachUnawaited(e *Env, t *loop.Task) (any, error) {
	var answers []int
	for _, item := range items {
		loop.Async(t.Loop, func(t *loop.Task) (int, error) { // nobody awaits this
			answer, err := e.Request(item).Await(t)
			answers = append(answers, answer)
			return answer, err
		})
	}
	now := len(answers)
	e.StopClock()

	_, err := t.Sleep(aWhile).Await(t)
	later := len(answers)
	return []int{now, later}, err
}

func forEachUnawaitedGo(ctx context.Context, e *Env) (any, error) {
	answers := make(chan int, len(items))
	for _, item := range items {
		go func() { // nobody waits for this
			if answer, err := e.Fetch(ctx, item); err == nil {
				answers <- answer
			}
		}()
	}
	now := len(answers)
	e.StopClock()

	time.Sleep(aWhile)
	later := len(answers)
	return []int{now, later}, nil
}
