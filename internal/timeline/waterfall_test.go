package timeline

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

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

func TestWaitsThatOnlyMissEachOtherAreNotInARow(t *testing.T) {
	worker := func(goroutine int, fetched time.Duration) []span {
		return on(goroutine, call("fetch", 0, fetched), call("save", fetched, fetched+5))
	}
	rpc := func(start, end time.Duration) span { return call("rpc", start, end, call("save", end-5, end)) }
	for name, tt := range map[string]struct {
		timeline Timeline
		want     string
	}{
		"workers":              {request(35, worker(2, 10), worker(3, 20), worker(4, 30)), "save (3×)"},
		"workers at a lock":    {request(25, worker(2, 10), worker(3, 15), worker(4, 20)), "save (3× in a row)"},
		"parents side by side": {request(30, one(rpc(0, 10), rpc(0, 20), rpc(0, 30))), "save (3×)"},
		"parents in a row":     {request(30, one(rpc(0, 10), rpc(10, 20), rpc(20, 30))), "save (3× in a row)"},
	} {
		if got := draw(tt.timeline); !strings.Contains(got, tt.want) {
			t.Errorf("%s: want %q in\n%s", name, tt.want, got)
		}
	}
}
