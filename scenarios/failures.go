package scenarios

import (
	"context"
	"errors"
	"sync"

	"github.com/waitbench/waitbench/loop"
)

var failures = &Topic{
	Title: "Failures and first answers",
	Suite: "waiting",
	Advice: "Choose by what you need: All for every answer or none, AllSettled for as many as there are, " +
		"Any for one good answer, and Race only when the first outcome decides, good or bad.",
	order: 4,
}

func init() { register(failures, oneFails(), fastest(), firstSuccess(), nodes(), mirrors()) }

var errDown = errors.New("node is down")

func oneFails() *Scenario {
	calls, _ := numbered("node", 3, 50*ms)
	calls[1].takes, calls[1].err = 10*ms, errDown
	describe := func(results []loop.Result[int]) (outcomes []any) {
		for _, r := range results {
			if r.Err != nil {
				outcomes = append(outcomes, r.Err.Error())
			} else {
				outcomes = append(outcomes, r.Value)
			}
		}
		return outcomes
	}
	return &Scenario{
		Name:     "OneFails",
		Question: "What do All and AllSettled give when one request of three fails?",
		Meaning:  "All ends sooner only because it gives up: it has an error and no answers. AllSettled waits, and has all three outcomes.",
		Params:   Params{"calls": calls},
		Styles: []Style{{
			Name: "all", Ideal: 10 * ms, Want: errDown, Outcome: "the error",
			Loop: requestTogether(calls...), Go: fetchTogether(noLimit, calls...),
		}, {
			Name: "settled", Ideal: 50 * ms, Want: []any{100, errDown.Error(), 300}, Outcome: "3 outcomes",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				results, err := loop.AllSettled(t.Loop, e.RequestEach(calls)...).Await(t)
				return describe(results), err
			},
			Go: func(ctx context.Context, e *Env) (any, error) { return describe(fetchSettled(ctx, e, calls)), nil },
		}},
	}
}

// fetchSettled is AllSettled in plain Go.
func fetchSettled(ctx context.Context, e *Env, calls []call) []loop.Result[int] {
	results := make([]loop.Result[int], len(calls))
	var wg sync.WaitGroup
	for i, c := range calls {
		wg.Go(func() { results[i].Value, results[i].Err = e.Fetch(ctx, c) })
	}
	wg.Wait()
	return results
}

func requestRace(calls ...call) LoopStyle {
	return func(e *Env, t *loop.Task) (any, error) {
		return loop.Race(t.Loop, e.RequestEach(calls)...).Await(t)
	}
}

func fetchRace(a, b call) GoStyle {
	return func(ctx context.Context, e *Env) (any, error) {
		var first reply
		select {
		case first = <-e.FetchAsync(ctx, a):
		case first = <-e.FetchAsync(ctx, b):
		}
		return first.answer, first.err
	}
}

func requestAny(calls ...call) LoopStyle {
	return func(e *Env, t *loop.Task) (any, error) {
		answer, err := loop.Any(t.Loop, e.RequestEach(calls)...).Await(t)
		if all, ok := errors.AsType[*loop.AggregateError](err); ok {
			return nil, errors.Join(all.Errors...)
		}
		return answer, err
	}
}

func fetchAny(calls ...call) GoStyle {
	return func(ctx context.Context, e *Env) (any, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		answers := make(chan int, len(calls))
		errs := make([]error, len(calls))
		var wg sync.WaitGroup
		for i, c := range calls {
			wg.Go(func() {
				var answer int
				if answer, errs[i] = e.Fetch(ctx, c); errs[i] == nil {
					answers <- answer
					cancel()
				}
			})
		}
		wg.Wait()
		if len(answers) == 0 {
			return nil, errors.Join(errs...)
		}
		return <-answers, nil
	}
}

func fastest() *Scenario {
	slow := call{label: "slow", takes: 300 * ms, answer: 1}
	fast := call{label: "fast", takes: 30 * ms, answer: 2}
	return &Scenario{
		Name:     "Fastest",
		Question: "If the first answer will do, what does waiting for both cost?",
		Meaning:  "All takes as long as the slowest request, and Race as long as the fastest.",
		Params:   Params{"calls": []call{slow, fast}},
		Claims:   []Claim{{Text: "race takes a tenth of the time of all", Style: "race", AtMost: 0.1, Of: "all"}},
		Styles: []Style{{
			Name: "all", Ideal: 300 * ms, Want: fast.answer, Outcome: "the fast one",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				both, err := loop.All2(e.Request(slow), e.Request(fast)).Await(t)
				return both.Second, err
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				both, err := mapTogether(ctx, noLimit, []call{slow, fast}, e.Fetch)
				return both[1], err
			},
		}, {
			Name: "race", Ideal: 30 * ms, Want: fast.answer, Outcome: "the fast one",
			Loop: requestRace(slow, fast), Go: fetchRace(slow, fast),
		}},
	}
}

func firstSuccess() *Scenario {
	down := call{label: "down", takes: 10 * ms, err: errDown}
	up := call{label: "up", takes: 60 * ms, answer: 42}
	busy := call{label: "busy", takes: 60 * ms, err: errors.New("node is busy")}
	return &Scenario{
		Name:     "FirstSuccess",
		Question: "How do Race and Any differ when the first to finish fails?",
		Meaning:  "Race takes the first outcome, even an error. Any waits for a success, and fails only with every cause.",
		Params:   Params{"down": down, "up": up, "busy": busy},
		Styles: []Style{{
			Name: "race", Ideal: 10 * ms, Want: errDown, Outcome: "the error",
			Loop: requestRace(down, up), Go: fetchRace(down, up),
		}, {
			Name: "any", Ideal: 60 * ms, Want: up.answer, Outcome: "the answer",
			Loop: requestAny(down, up), Go: fetchAny(down, up),
		}, {
			Name: "none", Ideal: 60 * ms, Want: errors.Join(down.err, busy.err), Outcome: "both errors",
			Loop: requestAny(down, busy), Go: fetchAny(down, busy),
		}},
	}
}

func nodes() *Scenario {
	calls, _ := numbered("node", 10, 100*ms)
	for _, i := range []int{2, 5, 8} {
		calls[i].takes, calls[i].err = 20*ms, errDown
	}
	inTurn := func(get func(call) (int, error)) (answers int) {
		for _, c := range calls {
			if _, err := get(c); err == nil {
				answers++
			}
		}
		return answers
	}
	allOrNone := func(answers []int, err error) int {
		if err != nil {
			return 0
		}
		return len(answers)
	}
	successes := func(results []loop.Result[int]) (answers int) {
		for _, r := range results {
			if r.Err == nil {
				answers++
			}
		}
		return answers
	}
	return &Scenario{
		Name:     "Nodes",
		Question: "How do you poll ten nodes when three are down?",
		Meaning:  "All is the quickest and has nothing to show for it. AllSettled gets the same answers as the loop, in the time of one.",
		Params:   Params{"calls": calls},
		Claims:   []Claim{{Text: "settled takes under a seventh of the time of sequential", Style: "settled", AtMost: 1.0 / 7, Of: "sequential"}},
		Styles: []Style{{
			Name: "sequential", Ideal: 760 * ms, Want: 7, Outcome: "7 answers",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return inTurn(func(c call) (int, error) { return e.Request(c).Await(t) }), nil
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				return inTurn(func(c call) (int, error) { return e.Fetch(ctx, c) }), nil
			},
		}, {
			Name: "all", Ideal: 20 * ms, Want: 0, Outcome: "0 answers",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return allOrNone(loop.All(t.Loop, e.RequestEach(calls)...).Await(t)), nil
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				return allOrNone(mapTogether(ctx, noLimit, calls, e.Fetch)), nil
			},
		}, {
			Name: "settled", Ideal: 100 * ms, Want: 7, Outcome: "7 answers",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				results, err := loop.AllSettled(t.Loop, e.RequestEach(calls)...).Await(t)
				return successes(results), err
			},
			Go: func(ctx context.Context, e *Env) (any, error) { return successes(fetchSettled(ctx, e, calls)), nil },
		}},
	}
}

func mirrors() *Scenario {
	const answer = 42
	calls := []call{
		{label: "mirror 1", takes: 100 * ms, err: errDown},
		{label: "mirror 2", takes: 300 * ms, answer: answer},
		{label: "mirror 3", takes: 50 * ms, answer: answer},
	}
	failover := func(get func(call) (int, error)) (answer int, err error) {
		for _, mirror := range calls {
			if answer, err = get(mirror); err == nil {
				break
			}
		}
		return answer, err
	}
	return &Scenario{
		Name:     "Mirrors",
		Question: "Try mirrors one by one, or ask them all?",
		Meaning:  "Failover pays for every failure and never learns of the fastest mirror. Any finds it, at the price of a request to each.",
		Params:   Params{"calls": calls},
		Claims:   []Claim{{Text: "any takes an eighth of the time of failover", Style: "any", AtMost: 0.125, Of: "failover"}},
		Styles: []Style{{
			Name: "failover", Ideal: 400 * ms, Want: answer, Outcome: "an answer",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return failover(func(c call) (int, error) { return e.Request(c).Await(t) })
			},
			Go: func(ctx context.Context, e *Env) (any, error) {
				return failover(func(c call) (int, error) { return e.Fetch(ctx, c) })
			},
		}, {
			Name: "any", Ideal: 50 * ms, Want: answer, Outcome: "an answer",
			Loop: requestAny(calls...), Go: fetchAny(calls...),
		}},
	}
}
