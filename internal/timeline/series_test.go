package timeline

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// A span is a wait with its parts, from which tests make timelines.
type span struct {
	Wait
	parts []span
}

// call returns a span with times in milliseconds.
func call(label string, start, end time.Duration, parts ...span) span {
	return span{Wait{Label: label, Start: start * ms, End: end * ms}, parts}
}

// calls returns n spans of the same length, each of which begins a step after the last.
func calls(label string, n int, start, length, step time.Duration) []span {
	var spans []span
	for range n {
		spans = append(spans, call(label, start, start+length))
		start += step
	}
	return spans
}

// on puts spans on a goroutine, at the line that their label names.
func on(goroutine int, spans ...span) []span {
	for i := range spans {
		spans[i].Goroutine, spans[i].Stack = goroutine, spans[i].Label+".go:1"
	}
	return spans
}

// request returns a timeline that ends after elapsed milliseconds. Goroutine 1,
// if there are goroutines, is the main one.
func request(elapsed time.Duration, spans ...[]span) Timeline {
	t := Timeline{Elapsed: elapsed * ms}
	var waits []Wait
	for queue := slices.Concat(spans...); len(queue) > 0; queue = queue[1:] {
		waits = append(waits, queue[0].Wait)
		t.Main = max(t.Main, min(queue[0].Goroutine, 1))
		for _, part := range queue[0].parts {
			part.Parent = len(waits)
			queue = append(queue, part)
		}
	}
	order := indexes(len(waits))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(waits[i].Start, waits[j].Start) })
	moved := make([]int, 1+len(waits))
	for k, i := range order {
		moved[1+i] = 1 + k
		waits[i].Parent = moved[waits[i].Parent]
		t.Waits = append(t.Waits, waits[i])
	}
	return t
}

func one(spans ...span) []span { return spans }

func TestSeries(t *testing.T) {
	ten := func() []span { return calls("a", 10, 0, 10, 10) }
	open, canceled := call("watch", 0, 100), call("watch", 0, 100)
	open.Open, open.Unfinished, canceled.Unfinished = true, true, true
	worker := func(goroutine int, fetched, save time.Duration) []span {
		return on(goroutine, call("fetch", 0, fetched), call("save", save, save+5))
	}
	cutShort := calls("nap", 4, 0, 30, 30)
	cutShort[3].End, cutShort[3].Open, cutShort[3].Unfinished = 100*ms, true, true
	tests := []struct {
		name     string
		timeline Timeline
		limit    int
		want     string // of each: label, count×runs, time>together, saving
	}{
		{"in a row", request(100, ten()), 0, "a 10×1 100ms>10ms 90ms"},
		{"three at a time", request(100, ten()), 3, "a 10×1 100ms>40ms 60ms"},
		{"one at a time", request(100, ten()), 1, "a 10×1 100ms>100ms 0s"},
		{"unequal", request(70, one(call("a", 0, 10), call("a", 10, 50), call("a", 50, 70))), 2,
			"a 3×1 70ms>40ms 30ms"},
		{"two are too few", request(20, calls("a", 2, 0, 10, 10)), 0, ""},
		{"unlike", request(30, one(call("t1", 0, 10), call("t2", 10, 20), call("t3", 20, 30))), 0, ""},
		{"together", request(10, calls("a", 5, 0, 10, 0)), 0, ""},
		{"a pool", request(55, calls("a", 10, 0, 10, 5)), 0, ""},
		{"no time", request(10, calls("a", 5, 0, 0, 1)), 0, ""},
		{"a row, then a batch", request(110, ten(), calls("a", 5, 100, 10, 0)), 0, "a 10×1 100ms>10ms 90ms"},
		{"pauses stay", request(150, calls("a", 10, 0, 10, 15)), 0, "a 10×1 100ms>10ms 90ms"},
		{"two in one loop", request(120, calls("a", 3, 0, 10, 40), calls("b", 3, 10, 30, 40)), 0,
			"b 3×1 90ms>30ms 60ms; a 3×1 30ms>10ms 20ms"},

		{"in a shadow", request(200, ten(), one(call("slow", 0, 200))), 0, "a 10×1 100ms>10ms 0s"},
		{"in a shadow, with work after", request(300, ten(), one(call("slow", 1, 200))), 0, "a 10×1 100ms>10ms 0s"},
		{"half in a shadow", request(120, ten(), one(call("slow", 0, 70), call("last", 105, 120))), 0,
			"a 10×1 100ms>10ms 30ms"},
		{"a shadow over the next step", request(200, ten(), one(call("slow", 0, 120), call("next", 100, 200))), 0,
			"a 10×1 100ms>10ms 80ms"},
		{"each in the other's shadow", request(100, ten(), calls("b", 4, 0, 20, 20)), 0,
			"a 10×1 100ms>10ms 20ms; b 4×1 80ms>20ms 0s"},
		{"an open wait casts none", request(100, ten(), one(open)), 0, "a 10×1 100ms>10ms 90ms"},
		{"nor does a canceled one", request(100, on(1, ten()...), on(2, canceled)), 0, "a 10×1 100ms>10ms 90ms"},
		{"nor a heartbeat", request(100, on(1, ten()...), on(2, calls("ping", 14, 3, 1, 7)...)), 0,
			"a 10×1 100ms>10ms 90ms; ping 14×1 14ms>1ms 0s"},
		{"nor a loop that is cut short", request(100, on(1, ten()...), on(2, cutShort...)), 0,
			"a 10×1 100ms>10ms 90ms; nap 3×1 90ms>30ms 0s"},
		{"a busy loop that ends does", request(100, on(1, ten()...), on(2, calls("b", 3, 0, 25, 25)...)), 0,
			"a 10×1 100ms>10ms 25ms; b 3×1 75ms>25ms 0s"},

		{"nested", request(120, one(call("rpc", 0, 110, ten()...))), 0, "a 10×1 100ms>10ms 90ms"},
		{"nested, half in a shadow", request(120, one(call("rpc", 0, 110, ten()...), call("slow", 0, 100))), 0,
			"a 10×1 100ms>10ms 10ms"},
		{"one under each parent", request(30, one(call("x", 0, 10, call("a", 0, 10)),
			call("y", 10, 20, call("a", 10, 20)), call("z", 20, 30, call("a", 20, 30)))), 0, ""},
		{"runs side by side", request(100, one(call("rpc", 0, 100, ten()...), call("rpc", 0, 100, ten()[:9]...))), 0,
			"a 10×2 100ms>10ms 80ms"},
		{"a series of series", request(90, one(call("rpc", 0, 30, ten()[:3]...), call("rpc", 30, 60, ten()[3:6]...),
			call("rpc", 60, 90, ten()[6:9]...))), 0, "rpc 3×1 90ms>30ms 60ms; a 3×3 90ms>30ms 60ms"},

		{"goroutines that take turns", request(30, on(2, call("a", 0, 10)), on(3, call("a", 10, 20)),
			on(4, call("a", 20, 30))), 0, "a 3×1 30ms>10ms 20ms"},
		{"turns with pauses", request(50, on(2, call("a", 0, 10)), on(3, call("a", 20, 30)),
			on(4, call("a", 40, 50))), 0, "a 3×1 30ms>10ms 20ms"},
		{"turns at a lock", request(25, worker(2, 10, 10), worker(3, 10, 15), worker(4, 10, 20)), 0,
			"save 3×1 15ms>5ms 10ms"},
		{"apart by chance", request(35, worker(2, 10, 10), worker(3, 20, 20), worker(4, 30, 30)), 0, ""},
		{"workers apart by chance", request(100, on(2, calls("a", 3, 0, 1, 40)...),
			on(3, calls("a", 3, 10, 1, 40)...)), 0, "a 3×2 6ms>2ms 2ms"},
		{"workers", request(100, on(2, ten()...), on(3, ten()...)), 0, "a 10×2 100ms>10ms 90ms"},
		{"workers share the limit", request(100, on(2, ten()...), on(3, ten()...)), 4, "a 10×2 100ms>50ms 50ms"},
		{"or one that does not divide", request(100, on(2, ten()...), on(3, ten()...)), 3, "a 10×2 100ms>50ms 50ms"},
		{"workers out of step", request(150, on(2, calls("a", 3, 0, 10, 50)...), on(3, calls("a", 3, 5, 20, 50)...)), 0,
			"a 3×2 75ms>25ms 35ms"},
		{"a pipeline", request(160, on(2, calls("a", 3, 0, 50, 50)...), on(3, calls("b", 3, 50, 10, 50)...)), 0,
			"a 3×1 150ms>50ms 80ms; b 3×1 30ms>10ms 10ms"},
		{"a branch goes on alone", request(200, on(2, append(ten(), call("next", 100, 200))...),
			on(3, call("other", 0, 90))), 0, "a 10×1 100ms>10ms 90ms"},
		{"a branch joins its own", request(200, on(2, call("first", 0, 0), call("next", 100, 200)), on(3, ten()...)), 0,
			"a 10×1 100ms>10ms 90ms"},
	}
	for _, tt := range tests {
		var got []string
		for _, s := range tt.timeline.Series(tt.limit) {
			got = append(got, fmt.Sprintf("%s %d×%d %v>%v %v", s.Label, s.Count, s.Runs, s.Time, s.Together, s.Saving))
		}
		if got := strings.Join(got, "; "); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestOneLineMakesLikeWaits(t *testing.T) {
	for want, labels := range map[string][]string{
		"GET /users/*": {"GET /users/ann", "GET /users/bob", "GET /users/cy"},
		"":             {"BEGIN", "INSERT INTO t", "COMMIT"},
	} {
		waits := inARow(labels...)
		for i := range waits {
			waits[i].Stack = "a.go:1"
		}
		got := ""
		for _, s := range (Timeline{Waits: waits, Elapsed: time.Minute}).Series(0) {
			got += s.Label
		}
		if got != want {
			t.Errorf("%q: got the series %q, want %q", labels, got, want)
		}
	}
}

// A program is a call, or steps that go one after another or side by side.
// Unlike a recording, it knows what depends on what.
type program struct {
	label      string
	took       time.Duration // a call's time, or the pause after the steps
	repeats    []time.Duration
	steps      []program
	sideBySide bool
}

// randomProgram has loops with a few different labels.
func randomProgram(random *rand.Rand, depth int, names *int) program {
	*names++
	p := program{label: fmt.Sprint("call", *names), took: time.Duration(1 + random.IntN(30))}
	switch {
	case depth > 0 && random.IntN(4) > 0:
		p.sideBySide = random.IntN(2) == 0
		for range 1 + random.IntN(4) {
			p.steps = append(p.steps, randomProgram(random, depth-1, names))
		}
	case random.IntN(3) > 0:
		p.label = fmt.Sprint("loop", *names)
		for range minSeries + random.IntN(4) {
			p.repeats = append(p.repeats, time.Duration(1+random.IntN(20)))
		}
	}
	return p
}

// run plays p from start. The loops of the item with the given label use limit workers.
func (p program) run(start time.Duration, item string, limit int) (s span, end time.Duration, rounds int) {
	var parts []span
	end = start
	for _, step := range p.steps {
		from, before := end, rounds
		if p.sideBySide {
			from, before = start, 0
		}
		part, stepEnd, stepRounds := step.run(from, item, limit)
		parts, end, rounds = append(parts, part), max(end, stepEnd), max(rounds, before+stepRounds)
	}
	free := []time.Duration{start}
	if item == p.item() {
		free = slices.Repeat(free, cmp.Or(limit, len(p.repeats)+1))
	}
	for _, took := range p.repeats {
		parts = append(parts, call(p.item(), free[0], free[0]+took))
		free[0] += took
		end, rounds = max(end, free[0]), rounds+1
		slices.Sort(free)
	}
	end += p.took
	return call(p.label, start, end, parts...), end, max(rounds, 1)
}

// item is the label of the calls in p's loop. Several loops have the same.
func (p program) item() string { return "item" + p.label[len(p.label)-1:] }

func TestSavingIsWhatTheChangedProgramSaves(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	found, shadowed := 0, 0
	for range 1000 {
		p, limit := randomProgram(random, 3, new(int)), random.IntN(4)
		root, elapsed, rounds := p.run(0, "", 0)
		tl := request(elapsed, one(root))
		if got := tl.Rounds(); got != rounds {
			t.Fatalf("%+v: %d rounds, want %d", p, got, rounds)
		}
		want := make(map[string]time.Duration)
		for _, w := range tl.Waits {
			if _, ok := want[w.Label]; !ok && strings.HasPrefix(w.Label, "item") {
				_, changed, _ := p.run(0, w.Label, limit)
				want[w.Label] = (elapsed - changed) * ms
			}
		}
		series := tl.Series(limit)
		if len(series) != len(want) {
			t.Fatalf("%+v: got the series %+v, want %v", p, series, want)
		}
		for _, s := range series {
			if s.Saving != want[s.Label] {
				t.Fatalf("%+v, limit %d: %s saves %v, want %v", p, limit, s.Label, s.Saving, want[s.Label])
			}
			found++
			if s.Saving < s.Time-s.Together {
				shadowed++
			}
		}
	}
	if found < 1000 || shadowed < 100 {
		t.Errorf("the programs had only %d series, %d of them in a shadow", found, shadowed)
	}
}

// Waits at random have no program behind them, but their savings have bounds.
func TestSavingsAreWithinTheirBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 3000 {
		tl := randomTimeline(random)
		for i := range tl.Waits {
			w := &tl.Waits[i]
			w.End = min(w.End, w.Start+2)
			w.Goroutine %= 3
		}
		parts := tl.parts()
		series := tl.findRuns(parts, tl.lives(), 0)
		p := newPlan(tl, parts, tl.lives(), slices.Concat(series...))
		if saving := p.replay(nil); saving != 0 {
			t.Fatalf("%+v: a replay with no change saves %v", tl, saving)
		}
		all := p.replay(slices.Concat(series...))
		for i, bound := range p.bounds(series) {
			if saving := p.replay(series[i]); saving < 0 || saving > min(bound, all, tl.Elapsed) {
				t.Fatalf("%+v: series %d saves %v, with the bounds %v and %v", tl, i, saving, bound, all)
			}
		}
		if more, fewer := tl.Series(0), tl.Series(2); len(more) > 0 && more[0].Saving < fewer[0].Saving {
			t.Fatalf("%+v: a limit raises the saving from %v to %v", tl, more[0].Saving, fewer[0].Saving)
		}
	}
}

// large returns requests with n series each, and what each series saves.
func large(n int) map[string]struct {
	Timeline
	saving time.Duration
} {
	var inTurn, interleaved, nested, sideBySide []span
	total := time.Duration(3 * n)
	deep := call("innermost", total, total)
	for i := range n {
		label, at := fmt.Sprint("q", i), time.Duration(i)
		inTurn = append(inTurn, calls(label, 3, 3*at, 1, 1)...)
		interleaved = append(interleaved, calls(label, 3, at, 1, total/3)...)
		nested = append(nested, call(fmt.Sprint("rpc", i), 3*at, 3*at+3, calls(label, 3, 3*at, 1, 1)...))
		sideBySide = append(sideBySide, calls(label, 3, 0, 1, 1)...)
		start := total - 3*at - 3
		deep = call("rpc", start, total, append(calls(label, 3, start, 1, 1), deep)...)
	}
	return map[string]struct {
		Timeline
		saving time.Duration
	}{
		"in turn":      {request(total, inTurn), 2 * ms},
		"interleaved":  {request(total, interleaved), 2 * ms},
		"nested":       {request(total, nested), 2 * ms},
		"deep":         {request(total, one(deep)), 2 * ms},
		"side by side": {request(3, sideBySide), 0},
		"shadowed":     {request(total, inTurn, one(call("slow", 0, total-1))), ms},
	}
}

func TestThousandsOfSeries(t *testing.T) {
	const n = 2000
	for name, tt := range large(n) {
		series := tt.Series(0)
		if len(series) != n || series[0].Saving != tt.saving || series[n-1].Saving != tt.saving {
			t.Errorf("%s: got %d series that save %v to %v, want %d that save %v",
				name, len(series), series[len(series)-1].Saving, series[0].Saving, n, tt.saving)
		}
		if lines := strings.Count(draw(tt.Timeline), "\n"); lines > maxRows+2 {
			t.Errorf("%s: the waterfall has %d lines", name, lines)
		}
	}
}

func BenchmarkSeries(b *testing.B) {
	for _, n := range []int{3_000, 30_000} {
		for name, tt := range large(n) {
			b.Run(fmt.Sprintf("shape=%s/series=%d", name, n), func(b *testing.B) {
				for b.Loop() {
					tt.Series(0)
					tt.Rounds()
					draw(tt.Timeline)
				}
			})
		}
	}
}

func TestNestedPathAndWaterfall(t *testing.T) {
	tl := request(240, one(
		call("GET /user", 20, 120, calls("SELECT", 3, 30, 20, 30)...),
		call("GET /ads", 20, 60, call("SELECT", 30, 50)),
		call("GET /cart", 160, 240, call("price", 160, 230), call("stock", 170, 200)),
	))
	const want = `
  |··          ····        |  0s–160ms     no recorded wait (60ms in 2 gaps)
* |  ██████████            |  20ms–120ms   GET /user
* |   ██ ██ ██             |  30ms–110ms     SELECT (3× in a row)
  |  ████                  |  20ms–60ms    GET /ads
  |   ██                   |  30ms–50ms      SELECT
* |                ████████|  160ms–240ms  GET /cart
* |                ███████ |  160ms–230ms    price
  |                 ███    |  170ms–200ms    stock
* the critical path: the waits that decide the elapsed time
`
	if got := draw(tl); got != want[1:] {
		t.Errorf("got\n%swant%s", got, want)
	}
	own, rest := tl.OwnTimes(tl.CriticalPath())
	if got, want := fmt.Sprint(own, rest), "[40ms 20ms 20ms 20ms 10ms 70ms] 60ms"; got != want {
		t.Errorf("got the own times %s, want %s", got, want)
	}
	if got := tl.Rounds(); got != 4 {
		t.Errorf("got %d rounds, want 4", got)
	}
}

func TestWaterfallLeavesOutWrappers(t *testing.T) {
	inner := calls("SELECT", 5, 0, 10, 10)
	for range 50 {
		inner = one(call("middleware", 0, 50, inner...))
	}
	got := draw(request(50, inner))
	if !strings.Contains(got, "SELECT (5× in a row)") || !strings.Contains(got, "31 more") {
		t.Errorf("got\n%s", got)
	}
}

func TestWaterfallKeepsUnlikeSpansApart(t *testing.T) {
	var spans []span
	for i := range time.Duration(26) {
		spans = append(spans, call(fmt.Sprintf("SELECT %c", 'a'+rune(i)), i, i+1))
	}
	spans = append(spans, calls("SELECT item", 5, 26, 1, 1)...)
	for i := range spans {
		spans[i].Service = "shop"
	}
	if got := draw(request(31, spans)); !strings.Contains(got, "SELECT item (5× in a row)") {
		t.Errorf("got\n%s", got)
	}
}

func TestGapIsNotDrawnAmongParts(t *testing.T) {
	lines := strings.Split(draw(request(30, one(call("rpc", 0, 10), call("rpc", 20, 30, call("a", 25, 30))))), "\n")
	if !strings.HasSuffix(lines[1], " a") || !strings.Contains(lines[2], "no recorded wait") {
		t.Errorf("got %q", lines)
	}
}

func TestCallsThroughOneHelperAreASeries(t *testing.T) {
	for want, callers := range map[string]string{
		"get:1 < a 3 sequence":                    "a b c",
		"get:1 < a 4 query; get:1 < b 3 query":    "a a a a b b b",
		"get:1 < a 4 query; get:1 < b 3 sequence": "b a a a a c d",
		"get:1 < a 3 query":                       "b a a a c",
	} {
		waits := inARow(strings.Fields(callers)...)
		for i := range waits {
			w := &waits[i]
			w.Label, w.Stack, w.Query = "SELECT", "get:1 < "+w.Label, true
		}
		var got []string
		for _, s := range (Timeline{Waits: waits, Elapsed: time.Minute}).Series(0) {
			text := fmt.Sprint(s.Stack, " ", s.Count)
			if s.Sequence {
				text += " sequence"
			}
			if s.Query {
				text += " query"
			}
			got = append(got, text)
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("%s: got %q, want %q", callers, got, want)
		}
	}
}

func TestPathGoesThroughWorkersThatWereJoined(t *testing.T) {
	list, workers := on(1, call("list", 0, 10)), on(2, calls("feed", 4, 10, 250, 250)...)
	for _, tt := range []struct {
		name     string
		timeline Timeline
		slack    time.Duration
		want     int // waits on the path
	}{
		{"a little computing", request(1040, list, workers), RealSlack, 5},
		{"much computing", request(2000, list, workers), RealSlack, 1},
		{"a ticker", request(1040, list, on(2, calls("ping", 10, 100, 1, 100)...)), RealSlack, 1},
		{"a virtual clock", request(1040, list, workers), 0, 1},
	} {
		tt.timeline.Slack = tt.slack
		if got := tt.timeline.CriticalPath(); len(got) != tt.want {
			t.Errorf("%s: got the path %v, want %d waits", tt.name, got, tt.want)
		}
	}
}
