package timeline

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestSeries(t *testing.T) {
	ten := func() []span { return calls("a", 10, 0, 10, 10) }
	open, canceled := call("watch", 0, 100), call("watch", 0, 100)
	open.Open, open.Unfinished, canceled.Unfinished = true, true, true
	worker := func(goroutine int, fetched, save time.Duration) []span {
		return on(goroutine, call("fetch", 0, fetched), call("save", save, save+5))
	}
	pings := calls("ping", 3, 3, 1, 40)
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
		{"nor one among spans", request(100, ten(), calls("ping", 14, 3, 1, 7)), 0,
			"a 10×1 100ms>10ms 90ms; ping 14×1 14ms>1ms 0s"},
		{"nor one within a call", request(100, one(call("rpc", 0, 100, append(ten(), pings...)...))), 0,
			"a 10×1 100ms>10ms 90ms; ping 3×1 3ms>1ms 0s"},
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
