package recording

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var roles = map[string]role{"-": internal, "client": client, "server": server, "follower": follower}

// fromLines returns the recording of spans that are written as
// "id parent service role start end". Each is named after its id.
func fromLines(t *testing.T, lines string) Recording {
	t.Helper()
	var set spanSet
	for line := range strings.SplitSeq(lines, ";") {
		var s span
		var role string
		if _, err := fmt.Sscan(line, &s.id, &s.parent, &s.service, &role, &s.start, &s.end); err != nil {
			t.Fatal(line, err)
		}
		s.action, s.role = s.id, roles[role]
		s.start *= time.Millisecond
		s.end *= time.Millisecond
		set.add(s)
	}
	return set.recording()
}

func TestTrees(t *testing.T) {
	for _, c := range []struct{ name, spans, want, note string }{
		{"a server's clock is ahead",
			"r 0 A - 0 100; c r A client 10 50; s c B server 5000 5030; q s B - 5010 5020",
			"A r 100;  c 10-50;    q 30-40", ""},
		{"a series on a clock that is behind stays in a row",
			"r 0 A - 900 1000; a r B server 0 10; b r B server 10 20; c r B server 20 30",
			"A r 100;  a 0-10;  b 10-20;  c 20-30", ""},
		{"a server outlives its client",
			"r 0 A - 0 100; c r A client 10 50; s c B server 12 90; q s B - 20 80",
			"A r 100;  c 10-50;    q 20-50 unfinished", ""},
		{"each span is the child of the one before",
			"r 0 A - 0 100; a r A - 0 10; b a A - 10 20; c b A - 21 30",
			"A r 100;  a 0-10;  b 10-20;  c 21-30", ""},
		{"work that starts after the request", "r 0 A - 0 100; a r A - 200 300; b a A - 210 220",
			"A r 100;A a 100;  b 10-20", ""},
		{"a consumer", "r 0 A - 0 100; a r B follower 50 300", "A r 100;B a 250", ""},
		{"the parent of a series is missing", "a r A - 10 20; b r A - 20 30",
			"A (missing span) 20;  a 0-10;  b 10-20", "the parent of 2"},
		{"the parent of one span is missing", "a r A - 10 20", "A a 10", "the parent of 1"},
		{"a caller that is not recorded", "a r A server 10 20; b r A server 20 40", "A a 10;A b 20", ""},
		{"a cycle", "a c A - 0 100; b a A - 10 50; c b A - 20 30", "A a 100;  b 10-50;    c 20-30", ""},
		{"its own parent", "a a A - 0 100", "A a 100", ""},
		{"one id for two spans", "r 0 A - 0 100; a r A - 0 10; a r A - 10 20; a r A - 10 20",
			"A r 100;  a 0-10;  a 10-20", ""},
		{"an end before the start", "r 0 A - 0 100; a r A - 10 0", "A r 100", "1 of the spans are left out"},
	} {
		r := fromLines(t, c.spans)
		if diff := cmp.Diff(strings.ReplaceAll(c.want, ";", "\n")+"\n", outline(r)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
		if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
			t.Errorf("%s: notes %q, want %q", c.name, notes, c.note)
		}
		if lost := strings.Contains(c.note, "left out"); r.Damaged != lost {
			t.Errorf("%s: Damaged is %t", c.name, r.Damaged)
		}
	}
}

func TestStartsInWholeMilliseconds(t *testing.T) {
	const us = time.Microsecond
	for _, c := range []struct {
		name         string
		starts, want []time.Duration // of calls that take 10.4 ms
	}{
		{"in a row", []time.Duration{0, 10000 * us, 20000 * us}, []time.Duration{0, 10400 * us, 20400 * us}},
		{"together", []time.Duration{0, 0, 1000 * us}, []time.Duration{0, 0, 1000 * us}},
		{"on an exact clock", []time.Duration{0, 10001 * us}, []time.Duration{0, 10001 * us}},
	} {
		var set spanSet
		set.add(span{id: "root", end: time.Second})
		for i, start := range c.starts {
			set.add(span{id: strconv.Itoa(i + 1), parent: "root", start: start, end: start + 10400*us})
		}
		var got []time.Duration
		for _, w := range set.recording().Requests[0].Waits {
			got = append(got, w.Start)
		}
		if !cmp.Equal(got, c.want) {
			t.Errorf("%s: starts %v, want %v", c.name, got, c.want)
		}
	}
}

// checkNesting checks what package timeline asks of nested waits.
func checkNesting(t *testing.T, r Recording) {
	t.Helper()
	for _, request := range r.Requests {
		for i, w := range request.Waits {
			if w.Parent > i || i > 0 && w.Start < request.Waits[i-1].Start {
				t.Fatalf("wait %d is out of order in %+v", i, request)
			}
			start, end := time.Duration(0), request.Elapsed
			if w.Parent > 0 {
				start, end = request.Waits[w.Parent-1].Start, request.Waits[w.Parent-1].End
			}
			if w.Start < start || w.End < w.Start || w.End > end {
				t.Fatalf("wait %d is outside its parent in %+v", i, request)
			}
		}
	}
}

func TestRandomSpansAreAllKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var lines []string
		n := 1 + random.IntN(12)
		for i := range n {
			start := random.IntN(30)
			role := []string{"-", "-", "server", "follower"}[random.IntN(4)] // a client may become one with its server
			lines = append(lines, fmt.Sprint(i+1, " ", random.IntN(n+2), " ", random.IntN(2), " ", role, " ",
				start, " ", start+random.IntN(30)))
		}
		r := fromLines(t, strings.Join(lines, ";"))
		checkNesting(t, r)
		text := outline(r)
		if got := strings.Count(text, "\n") - strings.Count(text, "(missing span)"); got != n {
			t.Fatalf("%d of %d spans are left of %q:\n%s", got, n, lines, text)
		}
		checkNesting(t, fromLines(t, strings.ReplaceAll(strings.Join(lines, ";"), " - ", " client ")))
	}
}

func TestLongChain(t *testing.T) {
	const n = 50_000
	var set spanSet
	for i := 1; i <= n; i++ {
		id := strconv.Itoa(i)
		set.add(span{id: id, parent: strconv.Itoa(i - 1), start: time.Duration(i), end: time.Duration(3*n - i)})
		set.add(span{id: "late" + id, parent: id, start: 3*n - 1, end: 3 * n})
	}
	if r := set.recording(); len(r.Requests) != 1 || len(r.Requests[0].Waits) != 2*n-1 {
		t.Errorf("got %d requests", len(r.Requests))
	}
}
