package scenarios

import (
	"context"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var yielding = &Topic{
	Title: "Keeping a loop responsive",
	Suite: "waiting",
	Advice: "To let timers and I/O run, yield through an immediate: a microtask yields to nothing but other microtasks, " +
		"and a timer adds its delay to every chunk. Use microtasks to batch what happens in one turn.",
	order: 9,
}

func init() { register(yielding, chunks(), starvation(), batch()) }

// A scheduler runs f later on the loop.
type scheduler func(l *loop.Loop, f func())

func immediately(l *loop.Loop, f func()) { l.SetImmediate(f) }

func afterDelay(d time.Duration) scheduler {
	return func(l *loop.Loop, f func()) { l.SetTimeout(d, f) }
}

// inSteps calls step n times with a timer due, and yields through later
// between the calls.
func inSteps(e *Env, t *loop.Task, n int, later scheduler, step func(i int)) error {
	_, err := loop.New(t.Loop, func(r loop.Resolver[int]) {
		i := 0
		var next func()
		next = func() {
			e.Probe()
			step(i)
			if i++; i < n {
				later(t.Loop, next)
			} else {
				r.Resolve(n)
			}
		}
		next()
	}).Await(t)
	return err
}

func chunks() *Scenario {
	const (
		items, size = 200_000, 500
		count       = items / size
		perChunk    = size * time.Microsecond
		total       = count * perChunk
		want        = items * (items - 1) / 2
		clamp       = 4 * ms    // a browser's least delay for nested timers
		throttle    = 1000 * ms // and for a tab in the background
	)
	process := func(e *Env, chunk int) (sum int) {
		for item := chunk * size; item < (chunk+1)*size; item++ {
			sum += item
		}
		e.Work(perChunk)
		return sum
	}
	blocking := func(e *Env) (sum int) {
		for chunk := range count {
			e.Probe()
			sum += process(e, chunk)
		}
		return sum
	}
	style := func(name string, pause time.Duration, later scheduler) Style {
		return Style{
			Name: name, Ideal: total + (count-1)*pause, Want: want, Outcome: "the sum",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				sum := 0
				err := inSteps(e, t, count, later, func(chunk int) { sum += process(e, chunk) })
				return sum, err
			},
		}
	}
	background := style("background", throttle, afterDelay(throttle))
	background.Only = Virtual

	longTasks := newMetric("over 50 ms", "long-tasks/op", func(s Sample) (n float64) {
		for _, lag := range s.Lags {
			if lag > 50*ms {
				n++
			}
		}
		return n
	})
	return &Scenario{
		Name:     "Chunks",
		Question: "Which way of yielding between chunks of work lets a timer fire?",
		Meaning: "A microtask runs before any timer, so it is as bad as not yielding. An immediate frees the timer at almost no cost. " +
			"A timer does too, but adds its delay to each chunk, and browsers lengthen that delay (clamped, background).",
		About: Lag, Also: []*Metric{longTasks, Time}, Busy: true,
		Params: Params{"count": count, "size": size, "perChunk": perChunk, "clamp": clamp},
		Claims: []Claim{
			{Text: "a microtask yield does not free the timer", Style: "microtask", AtLeast: 1, Of: "blocking"},
			{Text: "an immediate does", Style: "immediate", AtMost: 0.25, Of: "blocking"},
			{Text: "a timer does too", Style: "timer", AtMost: 0.25, Of: "blocking"},
			{Text: "but takes twice as long or more", Metric: Time, Style: "timer", AtLeast: 2, Of: "immediate"},
		},
		Styles: []Style{
			{
				Name: "blocking", Ideal: total, Want: want, Outcome: "the sum",
				Loop: func(e *Env, _ *loop.Task) (any, error) { return blocking(e), nil },
				Go:   func(_ context.Context, e *Env) (any, error) { return blocking(e), nil },
			},
			style("microtask", 0, (*loop.Loop).QueueMicrotask),
			style("immediate", 0, immediately),
			style("timer", ms, afterDelay(0)),
			style("clamped", clamp, afterDelay(clamp)),
			background,
		},
	}
}

func starvation() *Scenario {
	const links, perLink = 200, ms
	style := func(name string, later scheduler) Style {
		return Style{
			Name: name, Ideal: links * perLink, Want: links, Outcome: "200 links",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				ran := 0
				err := inSteps(e, t, links, later, func(int) {
					e.Work(perLink)
					ran++
				})
				return ran, err
			},
		}
	}
	whole := (links * perLink).Seconds()
	return &Scenario{
		Name:     "Starvation",
		Question: "Can a chain of callbacks that renews itself starve a timer?",
		Meaning:  "Microtasks and ticks can, because the loop empties those queues before it goes on. Each immediate waits for the next turn.",
		About:    Lag, Also: []*Metric{Time}, Busy: true,
		Params: Params{"links": links, "perLink": perLink},
		Claims: []Claim{
			{Text: "microtasks hold the timer for the whole chain", Style: "microtask", AtLeast: whole},
			{Text: "so do ticks", Style: "tick", AtLeast: whole},
			{Text: "immediates do not", Style: "immediate", AtMost: 0.25, Of: "microtask"},
		},
		Styles: []Style{
			style("microtask", (*loop.Loop).QueueMicrotask),
			style("tick", (*loop.Loop).NextTick),
			style("immediate", immediately),
		},
	}
}

func batch() *Scenario {
	changes := []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	style := func(name string, later scheduler) Style {
		return Style{
			Name: name, Want: changes, Outcome: "10 changes",
			Loop: func(e *Env, t *loop.Task) (any, error) {
				var queued, flushed []int
				flush := func() {
					e.Log("flush")
					queued, flushed = nil, append(flushed, queued...)
				}
				for _, change := range changes {
					if queued = append(queued, change); len(queued) == 1 {
						later(t.Loop, flush)
					}
				}
				_, err := loop.Resolve(t.Loop, 0).Await(t)
				return flushed, err
			},
		}
	}
	return &Scenario{
		Name:     "Batch",
		Question: "How many flushes do ten changes in one turn need?",
		Meaning:  "A microtask runs after the code that made the changes and before anything else, so one flush serves them all.",
		About:    newMetric("flushes", "flushes/op", func(s Sample) float64 { return float64(len(s.Events)) }),
		Also:     []*Metric{Time},
		Params:   Params{"changes": changes},
		Claims: []Claim{
			{Text: "each flushes ten times", Style: "each", AtLeast: 10},
			{Text: "a microtask flushes once", Style: "microtask", AtMost: 1},
		},
		Styles: []Style{
			style("each", func(_ *loop.Loop, flush func()) { flush() }),
			style("microtask", (*loop.Loop).QueueMicrotask),
		},
	}
}
