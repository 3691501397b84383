package gate

import (
	"testing"

	"github.com/waitbench/waitbench/internal/benchfile"
)

func TestRecordedRequests(t *testing.T) {
	const header = "pkg: " + benchfile.RecordedPackage + "\nUnit rounds/op assume=exact\n"
	one := func(ns float64) string { return results("A 1 ? ns/op 2 rounds/op", ns) }
	for _, c := range []struct {
		name, before, after string
		want                Verdict
	}{
		{"enough, and slower", times("A", 100), times("A", 130), Fail},
		{"enough, and faster", times("A", 100), times("A", 70), Pass},
		{"one, and no slower", one(100), one(104), Pass},
		{"one, and slower", one(100), one(110), Inconclusive},
		{"one, in more rounds", one(100), results("A 1 ? ns/op 3 rounds/op", 150), Fail},
		{"too few on one side", times("A", 100), results("A 1 ? ns/op", 200, 201), Inconclusive},
		{"a rare kind beside a regression", one(100) + times("B", 100), one(110) + times("B", 130), Fail},
		{"a kind is gone", one(100) + times("B", 100), one(100), Inconclusive},
	} {
		if got := judgeText(t, Gate{}, header+c.before, header+c.after).Verdict(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
