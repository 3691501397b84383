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

func init() { register(failures, oneFails, fastest, firstSuccess, nodes, mirrors) }

var (
	errDown = errors.New("node is down")
	errBusy = errors.New("node is busy")
)

// fetchSettled is AllSettled in plain Go: no failure stops the other calls.
func fetchSettled(ctx context.Context, e *Env, calls []call) []loop.Result[int] {
	results := make([]loop.Result[int], len(calls))
	var wg sync.WaitGroup
	for i, c := range calls {
		wg.Go(func() { results[i].Value, results[i].Err = e.Fetch(ctx, c) })
	}
	wg.Wait()
	return results
}

// fetchAny is Any in plain Go: the first success cancels the other calls.
func fetchAny(ctx context.Context, e *Env, calls ...call) (int, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan int, len(calls))
	errs := make([]error, len(calls))
	var wg sync.WaitGroup
	for i, c := range calls {
		wg.Go(func() {
			answer, err := e.Fetch(ctx, c)
			if err != nil {
				errs[i] = err
				return
			}
			answers <- answer
			cancel()
		})
	}
	wg.Wait()
	if len(answers) == 0 {
		return 0, errors.Join(errs...)
	}
	return <-answers, nil
}

var threeNodes = []call{
	{label: "node 1", takes: 50 * ms, answer: 100},
	{label: "node 2", takes: 10 * ms, err: errDown},
	{label: "node 3", takes: 50 * ms, answer: 300},
}

var oneFails = &Scenario{
	Name:     "OneFails",
	Question: "What do All and AllSettled give when one request of three fails?",
	Meaning: "All ends sooner only because it gives up: it has an error and no answers. " +
		"AllSettled waits, and has all three outcomes.",
	Params: Params{"nodes": threeNodes},
	Styles: []Style{{
		Name: "all", Loop: oneFailsAll, Go: oneFailsAllGo,
		Ideal: 10 * ms, Want: errDown, Outcome: "the error",
	}, {
		Name: "settled", Loop: oneFailsSettled, Go: oneFailsSettledGo,
		Ideal: 50 * ms, Want: []any{100, errDown.Error(), 300}, Outcome: "3 outcomes",
	}},
}

// outcomes lists the answer or the error of each result.
func outcomes(results []loop.Result[int]) []any {
	var list []any
	for _, r := range results {
		if r.Err != nil {
			list = append(list, r.Err.Error())
		} else {
			list = append(list, r.Value)
		}
	}
	return list
}

func oneFailsAll(e *Env, t *loop.Task) (any, error) {
	return loop.All(t.Loop, e.RequestEach(threeNodes)...).Await(t)
}

func oneFailsSettled(e *Env, t *loop.Task) (any, error) {
	results, err := loop.AllSettled(t.Loop, e.RequestEach(threeNodes)...).Await(t)
	return outcomes(results), err
}

func oneFailsAllGo(ctx context.Context, e *Env) (any, error) {
	return mapTogether(ctx, threeNodes, e.Fetch)
}

func oneFailsSettledGo(ctx context.Context, e *Env) (any, error) {
	return outcomes(fetchSettled(ctx, e, threeNodes)), nil
}

var (
	slowNode = call{label: "slow", takes: 300 * ms, answer: 1}
	fastNode = call{label: "fast", takes: 30 * ms, answer: 2}
)

var fastest = &Scenario{
	Name:     "Fastest",
	Question: "If the first answer will do, what does waiting for both cost?",
	Meaning:  "All takes as long as the slowest request, and Race as long as the fastest.",
	Params:   Params{"slow": slowNode, "fast": fastNode},
	Claims:   []Claim{{Style: "race", Is: atMost(0.2), Of: "all"}},
	Want:     fastNode.answer, Outcome: "the fast one",
	Styles: []Style{
		{Name: "all", Loop: fastestAll, Go: fastestAllGo, Ideal: 300 * ms},
		{Name: "race", Loop: fastestRace, Go: fastestRaceGo, Ideal: 30 * ms},
	},
}

func fastestAll(e *Env, t *loop.Task) (any, error) {
	both, err := loop.All2(e.Request(slowNode), e.Request(fastNode)).Await(t)
	return both.Second, err
}

func fastestRace(e *Env, t *loop.Task) (any, error) {
	return loop.Race(t.Loop, e.Request(slowNode), e.Request(fastNode)).Await(t)
}

func fastestAllGo(ctx context.Context, e *Env) (any, error) {
	both, err := mapTogether(ctx, []call{slowNode, fastNode}, e.Fetch)
	return both[1], err
}

func fastestRaceGo(ctx context.Context, e *Env) (any, error) {
	var first Reply
	select {
	case first = <-e.FetchAsync(ctx, slowNode):
	case first = <-e.FetchAsync(ctx, fastNode):
	}
	return first.answer, first.err
}

var (
	downNode = call{label: "down", takes: 10 * ms, err: errDown}
	upNode   = call{label: "up", takes: 60 * ms, answer: 42}
	busyNode = call{label: "busy", takes: 60 * ms, err: errBusy}
)

var firstSuccess = &Scenario{
	Name:     "FirstSuccess",
	Question: "How do Race and Any differ when the first to finish fails?",
	Meaning:  "Race takes the first outcome, even an error. Any waits for a success, and fails only with every cause.",
	Params:   Params{"down": downNode, "up": upNode, "busy": busyNode},
	Styles: []Style{{
		Name: "race", Loop: firstSuccessRace, Go: firstSuccessRaceGo,
		Ideal: 10 * ms, Want: errDown, Outcome: "the error",
	}, {
		Name: "any", Loop: firstSuccessAny, Go: firstSuccessAnyGo,
		Ideal: 60 * ms, Want: upNode.answer, Outcome: "the answer",
	}, {
		Name: "none", Loop: firstSuccessNone, Go: firstSuccessNoneGo,
		Ideal: 60 * ms, Want: errors.Join(errDown, errBusy), Outcome: "both errors",
	}},
}

func firstSuccessRace(e *Env, t *loop.Task) (any, error) {
	return loop.Race(t.Loop, e.Request(downNode), e.Request(upNode)).Await(t)
}

func firstSuccessAny(e *Env, t *loop.Task) (any, error) {
	return loop.Any(t.Loop, e.Request(downNode), e.Request(upNode)).Await(t)
}

func firstSuccessNone(e *Env, t *loop.Task) (any, error) {
	answer, err := loop.Any(t.Loop, e.Request(downNode), e.Request(busyNode)).Await(t)
	if aggregate, ok := errors.AsType[*loop.AggregateError](err); ok {
		return nil, errors.Join(aggregate.Errors...)
	}
	return answer, err
}

func firstSuccessRaceGo(ctx context.Context, e *Env) (any, error) {
	var first Reply
	select {
	case first = <-e.FetchAsync(ctx, downNode):
	case first = <-e.FetchAsync(ctx, upNode):
	}
	return first.answer, first.err
}

func firstSuccessAnyGo(ctx context.Context, e *Env) (any, error) {
	return fetchAny(ctx, e, downNode, upNode)
}

func firstSuccessNoneGo(ctx context.Context, e *Env) (any, error) {
	return fetchAny(ctx, e, downNode, busyNode)
}

var tenNodes = func() []call {
	calls := numbered("node", 10, 100*ms)
	for _, i := range []int{2, 5, 8} {
		calls[i].takes, calls[i].err = 20*ms, errDown
	}
	return calls
}()

var nodes = &Scenario{
	Name:     "Nodes",
	Question: "How do you poll ten nodes when three are down?",
	Meaning: "All is the quickest and has nothing to show for it. " +
		"AllSettled gets the same answers as asking in turn, in the time of one.",
	Params: Params{"nodes": tenNodes},
	Claims: []Claim{{Style: "settled", Is: atMost(0.2), Of: "sequential"}},
	Styles: []Style{{
		Name: "sequential", Loop: nodesSequential, Go: nodesSequentialGo,
		Ideal: 760 * ms, Want: 7, Outcome: "7 answers",
	}, {
		Name: "all", Loop: nodesAll, Go: nodesAllGo,
		Ideal: 20 * ms, Want: 0, Outcome: "0 answers",
	}, {
		Name: "settled", Loop: nodesSettled, Go: nodesSettledGo,
		Ideal: 100 * ms, Want: 7, Outcome: "7 answers",
	}},
}

func countAnswers(results []loop.Result[int]) int {
	answers := 0
	for _, r := range results {
		if r.Err == nil {
			answers++
		}
	}
	return answers
}

func nodesSequential(e *Env, t *loop.Task) (any, error) {
	answers := 0
	for _, node := range tenNodes {
		if _, err := e.Request(node).Await(t); err == nil {
			answers++
		}
	}
	return answers, nil
}

func nodesAll(e *Env, t *loop.Task) (any, error) {
	answers, err := loop.All(t.Loop, e.RequestEach(tenNodes)...).Await(t)
	if errors.Is(err, errDown) {
		return 0, nil // one failure loses every answer
	}
	return len(answers), err
}

func nodesSettled(e *Env, t *loop.Task) (any, error) {
	results, err := loop.AllSettled(t.Loop, e.RequestEach(tenNodes)...).Await(t)
	return countAnswers(results), err
}

func nodesSequentialGo(ctx context.Context, e *Env) (any, error) {
	answers := 0
	for _, node := range tenNodes {
		if _, err := e.Fetch(ctx, node); err == nil {
			answers++
		}
	}
	return answers, nil
}

func nodesAllGo(ctx context.Context, e *Env) (any, error) {
	answers, err := mapTogether(ctx, tenNodes, e.Fetch)
	if errors.Is(err, errDown) {
		return 0, nil // one failure loses every answer
	}
	return len(answers), err
}

func nodesSettledGo(ctx context.Context, e *Env) (any, error) {
	return countAnswers(fetchSettled(ctx, e, tenNodes)), nil
}

var threeMirrors = []call{
	{label: "mirror 1", takes: 100 * ms, err: errDown},
	{label: "mirror 2", takes: 300 * ms, answer: 42},
	{label: "mirror 3", takes: 50 * ms, answer: 42},
}

var mirrors = &Scenario{
	Name:     "Mirrors",
	Question: "Try mirrors one by one, or ask them all?",
	Meaning: "Failover pays for every failure and never learns of the fastest mirror. " +
		"Any finds it, at the price of a request to each.",
	Params: Params{"mirrors": threeMirrors},
	Claims: []Claim{{Style: "any", Is: atMost(0.2), Of: "failover"}},
	Want:   42, Outcome: "an answer",
	Styles: []Style{
		{Name: "failover", Loop: mirrorsFailover, Go: mirrorsFailoverGo, Ideal: 400 * ms},
		{Name: "any", Loop: mirrorsAny, Go: mirrorsAnyGo, Ideal: 50 * ms},
	},
}

func mirrorsFailover(e *Env, t *loop.Task) (any, error) {
	var last error
	for _, mirror := range threeMirrors {
		answer, err := e.Request(mirror).Await(t)
		if err == nil {
			return answer, nil
		}
		last = err
	}
	return nil, last
}

func mirrorsAny(e *Env, t *loop.Task) (any, error) {
	return loop.Any(t.Loop, e.RequestEach(threeMirrors)...).Await(t)
}

func mirrorsFailoverGo(ctx context.Context, e *Env) (any, error) {
	var last error
	for _, mirror := range threeMirrors {
		answer, err := e.Fetch(ctx, mirror)
		if err == nil {
			return answer, nil
		}
		last = err
	}
	return nil, last
}

func mirrorsAnyGo(ctx context.Context, e *Env) (any, error) {
	return fetchAny(ctx, e, threeMirrors...)
}
