package scenarios

import (
	"context"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var yielding = &Topic{
	Title: "Keeping a loop responsive",
	Suite: "waiting",
	Advice: "To let timers and I/O run, yield through an immediate: a microtask yields to nothing but other " +
		"microtasks, and a timer adds its delay to every chunk. Use microtasks to batch what happens in one turn.",
	order: 9,
}

func init() { register(yielding, chunks, starvation, batch) }

const (
	itemCount, chunkSize = 200_000, 500

	chunkCount = itemCount / chunkSize
	chunkTime  = chunkSize * time.Microsecond
	workTime   = chunkCount * chunkTime
	gaps       = chunkCount - 1
	itemSum    = itemCount * (itemCount - 1) / 2

	nestedDelay     = 4 * ms    // a browser's least delay for nested timers
	backgroundDelay = 1000 * ms // and for a tab in the background
)

var longTasks = newMetric("number of lags over 50 ms", "long-tasks/op", func(s Sample) float64 {
	n := 0
	for _, lag := range s.Lags {
		if lag > 50*ms {
			n++
		}
	}
	return float64(n)
})

var chunks = &Scenario{
	Name:     "Chunks",
	Question: "Which way of yielding between chunks of work lets a timer fire?",
	Meaning: "A microtask runs before any timer, so it is as bad as not yielding. An immediate frees the timer at " +
		"almost no cost. A timer does too, but adds its delay to each chunk, and browsers lengthen that delay " +
		"(clamped), most of all in a hidden tab (background, which runs only on the virtual clock).",
	About: Lag, Also: []*Metric{longTasks, Time}, Busy: true,
	Params: Params{
		"job":         Params{"chunkCount": chunkCount, "chunkSize": chunkSize, "chunkTime": chunkTime},
		"nestedDelay": nestedDelay,
	},
	Claims: []Claim{
		{Style: "blocking", Is: atLeast(workTime.Seconds()), Engines: eventLoops},
		{Style: "microtask", Is: atLeast(workTime.Seconds())},
		{Style: "immediate", Is: atMost(0.25), Of: "blocking"},
		{Style: "timer", Is: atMost(0.25), Of: "blocking"},
		{Style: "timer", Metric: Time, Is: atLeast(2), Of: "immediate"},
	},
	Want: itemSum, Outcome: "the sum",
	Styles: []Style{
		{Name: "blocking", Loop: chunksBlocking, Go: chunksBlockingGo, Ideal: workTime},
		{Name: "microtask", Loop: chunksMicrotask, Ideal: workTime},
		{Name: "immediate", Loop: chunksImmediate, Ideal: workTime},
		{Name: "timer", Loop: chunksTimer, Ideal: workTime + gaps*ms},
		{Name: "clamped", Loop: chunksClamped, Ideal: workTime + gaps*nestedDelay},
		{Name: "background", Loop: chunksBackground, Only: Virtual, Ideal: workTime + gaps*backgroundDelay},
	},
}

// sumChunk adds up the items of a chunk, slowly, while a timer is due.
func sumChunk(e *Env, chunk int) int {
	e.Probe()
	sum := 0
	for i := range chunkSize {
		sum += chunk*chunkSize + i
	}
	e.Work(chunkTime)
	return sum
}

// sumInChunks does one chunk, and leaves it to schedule when the next one runs.
func sumInChunks(e *Env, schedule func(next func())) *loop.Promise[int] {
	return loop.New(e.Loop, func(r loop.Resolver[int]) {
		sum, chunk := 0, 0
		var next func()
		next = func() {
			sum += sumChunk(e, chunk)
			chunk++
			if chunk < chunkCount {
				schedule(next)
			} else {
				r.Resolve(sum)
			}
		}
		next()
	})
}

func chunksBlocking(e *Env, _ *loop.Task) (any, error) {
	sum := 0
	for chunk := range chunkCount {
		sum += sumChunk(e, chunk)
	}
	return sum, nil
}

func chunksMicrotask(e *Env, t *loop.Task) (any, error) {
	return sumInChunks(e, func(next func()) { t.QueueMicrotask(next) }).Await(t)
}

func chunksImmediate(e *Env, t *loop.Task) (any, error) {
	return sumInChunks(e, func(next func()) { t.SetImmediate(next) }).Await(t)
}

func chunksTimer(e *Env, t *loop.Task) (any, error) {
	return sumInChunks(e, func(next func()) { t.SetTimeout(0, next) }).Await(t)
}

func chunksClamped(e *Env, t *loop.Task) (any, error) {
	return sumInChunks(e, func(next func()) { t.SetTimeout(nestedDelay, next) }).Await(t)
}

func chunksBackground(e *Env, t *loop.Task) (any, error) {
	return sumInChunks(e, func(next func()) { t.SetTimeout(backgroundDelay, next) }).Await(t)
}

func chunksBlockingGo(_ context.Context, e *Env) (any, error) {
	sum := 0
	for chunk := range chunkCount {
		sum += sumChunk(e, chunk)
	}
	return sum, nil
}

const (
	links, linkTime = 200, ms
	chainTime       = links * linkTime
)

var starvation = &Scenario{
	Name:     "Starvation",
	Question: "Can a chain of callbacks that renews itself starve a timer?",
	Meaning: "Microtasks and ticks can, because the loop empties those queues before it goes on. " +
		"Each immediate waits for the next turn.",
	About: Lag, Also: []*Metric{Time}, Busy: true,
	Params: Params{"links": links, "linkTime": linkTime},
	Claims: []Claim{
		{Style: "microtask", Is: atLeast(chainTime.Seconds())},
		{Style: "tick", Is: atLeast(chainTime.Seconds())},
		{Style: "immediate", Is: atMost(0.25), Of: "microtask"},
	},
	Want: links, Outcome: "200 links",
	Styles: []Style{
		{Name: "microtask", Loop: starvationMicrotask, Ideal: chainTime},
		{Name: "tick", Loop: starvationTick, Ideal: chainTime},
		{Name: "immediate", Loop: starvationImmediate, Ideal: chainTime},
	},
}

// runChain runs a callback that works a little, while a timer is due, and
// renews itself through schedule.
func runChain(e *Env, schedule func(next func())) *loop.Promise[int] {
	return loop.New(e.Loop, func(r loop.Resolver[int]) {
		ran := 0
		var next func()
		next = func() {
			e.Probe()
			e.Work(linkTime)
			ran++
			if ran < links {
				schedule(next)
			} else {
				r.Resolve(ran)
			}
		}
		next()
	})
}

func starvationMicrotask(e *Env, t *loop.Task) (any, error) {
	return runChain(e, func(next func()) { t.QueueMicrotask(next) }).Await(t)
}

func starvationTick(e *Env, t *loop.Task) (any, error) {
	return runChain(e, func(next func()) { t.NextTick(next) }).Await(t)
}

func starvationImmediate(e *Env, t *loop.Task) (any, error) {
	return runChain(e, func(next func()) { t.SetImmediate(next) }).Await(t)
}

var changes = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}

var flushes = newMetric("number of flushes", "flushes/op", func(s Sample) float64 {
	return float64(len(s.Events))
})

var batch = &Scenario{
	Name:     "Batch",
	Question: "How many flushes do ten changes in one turn need?",
	Meaning: "A microtask runs after the code that made the changes and before any timer or I/O, " +
		"so one flush serves them all.",
	About: flushes, Also: []*Metric{Time},
	Params: Params{"changes": changes},
	Claims: []Claim{
		{Style: "each", Is: exactly(10)},
		{Style: "microtask", Is: exactly(1)},
	},
	Want: changes, Outcome: "10 changes",
	Styles: []Style{
		{Name: "each", Loop: batchEach},
		{Name: "microtask", Loop: batchMicrotask},
	},
}

func batchEach(e *Env, _ *loop.Task) (any, error) {
	var saved []int
	flush := func(change int) {
		e.Log("flush")
		saved = append(saved, change)
	}
	for _, change := range changes {
		flush(change)
	}
	return saved, nil
}

func batchMicrotask(e *Env, t *loop.Task) (any, error) {
	var queued, saved []int
	flush := func() {
		e.Log("flush")
		saved = append(saved, queued...)
		queued = nil
	}
	for _, change := range changes {
		if len(queued) == 0 {
			t.QueueMicrotask(flush)
		}
		queued = append(queued, change)
	}
	_, err := loop.Resolve(t.Loop, 0).Await(t) // lets the microtask run
	return saved, err
}
