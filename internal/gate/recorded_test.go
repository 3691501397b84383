package gate

import (
	"fmt"
	"strings"
	"testing"
)

const recordedHeader = `Unit rounds/op assume=exact
Unit min-rounds/op assume=exact source=recording
Unit max-rounds/op assume=exact source=recording
`

// requests returns results of one kind that have the given rounds, and each of the times.
func requests(kind string, fewest, rounds, most int, ns ...float64) string {
	const format = "%s 1 ? ns/op %d rounds/op %d min-rounds/op %d max-rounds/op"
	return results(fmt.Sprintf(format, kind, rounds, fewest, most), ns...)
}

func TestRecordedRequests(t *testing.T) {
	one := func(ns float64) string { return requests("A", 2, 2, 2, ns) }
	five := func(kind string, ns float64) string { return requests(kind, 2, 2, 2, ns-2, ns-1, ns, ns+1, ns+2) }
	pool := func(rounds int) string { return requests("A", 40, rounds, 90, 100) }
	chains := func(fewest, rounds, waits int) string {
		return strings.TrimSpace(requests("A", fewest, rounds, rounds, 100)) + fmt.Sprintf(" %d waits\n", waits)
	}
	benchmark := results("B 1 ? ns/op", 100)
	for _, c := range []struct {
		name, before, after string
		want                Verdict
	}{
		{"enough, and slower", five("A", 100), five("A", 130), Fail},
		{"enough, and faster", five("A", 100), five("A", 70), Pass},
		{"one, and no slower", one(100), one(104), Pass},
		{"one, and slower", one(100), one(110), Inconclusive},
		{"one, in more rounds", one(100), requests("A", 3, 3, 3, 150), Fail},
		{"too few on one side", five("A", 100), requests("A", 2, 2, 2, 200, 201), Inconclusive},
		{"a rare kind beside a regression", one(100) + five("B", 100), one(110) + five("B", 130), Fail},
		{"a kind is gone", one(100) + five("B", 100), one(100), Inconclusive},
		{"a benchmark beside them", one(100) + benchmark, one(100) + benchmark, Inconclusive},

		{"a pool, with less luck", pool(50), pool(60), Pass},
		{"a pool that looks far worse", pool(50), pool(80), Inconclusive},
		{"a pool with fewer workers", pool(50), requests("A", 50, 60, 90, 100), Inconclusive},
		{"a chain that has grown", chains(2, 3, 5), chains(2, 4, 6), Inconclusive},
		{"the same waits, with less luck", chains(2, 3, 5), chains(2, 4, 5), Pass},
		{"a fan-out that is now limited", chains(3, 3, 5), chains(3, 4, 5), Inconclusive},
		{"a pool becomes a row", pool(50), requests("A", 91, 91, 91, 100), Fail},
		{"a row becomes a pool", requests("A", 91, 91, 91, 100), pool(50), Pass},
		{"enough of a pool", strings.Repeat(pool(50), 5), strings.Repeat(pool(60), 5), Fail},
	} {
		if got := judgeText(t, Gate{}, recordedHeader+c.before, recordedHeader+c.after).Verdict(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRoundsThatDependOnTimingAreNotCleared(t *testing.T) {
	run := recordedHeader + requests("A", 40, 50, 90, 100)
	rows := judgeText(t, Gate{}, run, run).Rows
	if len(rows) != 2 || rows[1].Rule.Name != "rounds/op" || rows[1].Status != Unclear {
		t.Errorf("got %d rows, of which the last is %+v", len(rows), rows[len(rows)-1])
	}
}
