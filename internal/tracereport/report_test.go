package tracereport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/recording"
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/internal/timeline"
)

const ms = time.Millisecond

// loop returns a request that makes n waits like w in a row, each of which takes each.
func loop(kind string, w timeline.Wait, n int, each time.Duration) recording.Request {
	r := recording.Request{Kind: kind}
	for range n {
		w.Start, w.End = r.Elapsed, r.Elapsed+each
		r.Waits, r.Elapsed = append(r.Waits, w), w.End
	}
	return r
}

func reportOf(requests ...recording.Request) *Report {
	return New(recording.Recording{Requests: requests}, 0)
}

func printed(t *testing.T, r *Report, format render.Format, whole bool) string {
	t.Helper()
	var b strings.Builder
	if err := render.Write(&b, format, r.Blocks(whole)...); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func asJSON(t *testing.T, r *Report) jsonReport {
	t.Helper()
	var b bytes.Buffer
	if err := r.WriteJSON(&b); err != nil {
		t.Fatal(err)
	}
	var doc jsonReport
	if err := json.Unmarshal(b.Bytes(), &doc); err != nil {
		t.Fatal(err)
	}
	return doc
}

func asBench(t *testing.T, r *Report) string {
	t.Helper()
	var b strings.Builder
	if err := r.WriteBench(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestRequestsOfAKindAreSummedUp(t *testing.T) {
	query := timeline.Wait{Label: "SELECT", Query: true}
	get := timeline.Wait{Label: "GET /a", Site: "a.go:1", Stack: "a.go:1 < b.go:2"}
	r := reportOf(
		loop("list", query, 9, 10*ms), loop("list", query, 1, 10*ms), loop("list", query, 3, 10*ms),
		loop("list", query, 2, 10*ms), loop("page", get, 3, 100*ms),
	)
	doc := asJSON(t, r)
	want := []jsonSeries{
		{
			Request: "page", Label: "GET /a", Site: get.Site, Stack: get.Stack,
			Count: 3, Runs: 1, Requests: 1, Seconds: 0.3, Together: 0.1, Saving: 0.2, Ceiling: 0.2,
		},
		{
			Request: "list", Label: "SELECT", Query: true,
			Count: 9, Runs: 1, Requests: 2, Seconds: 0.06, Together: 0.01, Saving: 0.05, Ceiling: 0.05,
		},
	}
	if diff := cmp.Diff(want, doc.Series); diff != "" {
		t.Error(diff)
	}
	k := doc.Requests[1]
	if k.Name != "list" || k.Count != 4 || k.Median != 0.025 || k.P95 != 0.09 || k.Typical.Rounds != 2 {
		t.Errorf("got %+v", k)
	}
	text := printed(t, r, render.Text, false)
	for _, want := range []string{"3–9", "N+1", "a.go:1 < b.go:2", "cannot show whether calls depend"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}

func TestAdviceWhereTheStatementIsUnknown(t *testing.T) {
	for stack, want := range map[string]string{"": "¹ An N+1 query", "a.go:1": "¹ If its statement only reads"} {
		r := reportOf(loop("list", timeline.Wait{Label: "SQL", Stack: stack, Query: true}, 3, ms))
		if text := printed(t, r, render.Text, false); !strings.Contains(text, want) {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}

func TestUnknownHandlersHaveNoTime(t *testing.T) {
	request := recording.Request{Kind: recording.UnknownHandler, Timeline: timeline.Timeline{Elapsed: ms}}
	if got := asBench(t, reportOf(request)); !strings.Contains(got, "no_stack)\t1\t0 rounds/op\t0 waits") {
		t.Errorf("got\n%s", got)
	}
}

func TestBackgroundWorkHidesNoSaving(t *testing.T) {
	request := loop("page", timeline.Wait{Label: "GET"}, 10, 10*ms)
	request.Waits = slices.Insert(request.Waits, 1, timeline.Wait{Label: "mail", End: 95 * ms})
	text := printed(t, reportOf(request, loop("other", timeline.Wait{}, 1, ms)), render.Text, false)
	if !strings.Contains(text, "up to 5.000 ms, or up to") || strings.Count(text, "5.000 ms or 90.00 ms") != 2 {
		t.Errorf("got\n%s", text)
	}
}

func TestSavingThatIsAllInDoubt(t *testing.T) {
	request := loop("page", timeline.Wait{Label: "GET"}, 10, 10*ms)
	request.Waits = slices.Insert(request.Waits, 1, timeline.Wait{Label: "mail", End: 200 * ms})
	request.Elapsed = 300 * ms
	if text := printed(t, reportOf(request), render.Text, false); !strings.Contains(text, "save nothing, or up to 90") {
		t.Errorf("got\n%s", text)
	}
}

func TestPercentile(t *testing.T) {
	var requests []recording.Request
	for i := range 200 {
		requests = append(requests, loop("a", timeline.Wait{}, 1, time.Duration(200-i)*ms))
	}
	k := reportOf(requests...).Kinds[0]
	if k.percentile(95) != 190*ms || k.percentile(100) != 200*ms {
		t.Errorf("got p95 %v and slowest %v", k.percentile(95), k.percentile(100))
	}
}

func TestNothingToShow(t *testing.T) {
	r := New(recording.Recording{Notes: []string{"a.trace: cut off"}}, 0)
	if text := printed(t, r, render.Text, false); text != "No requests\n\n- a.trace: cut off\n" {
		t.Errorf("got %q", text)
	}
	if text := printed(t, reportOf(), render.Text, false); !strings.Contains(text, "Record while") {
		t.Errorf("got %q", text)
	}
	if doc := asJSON(t, r); doc.Series == nil || doc.Requests == nil {
		t.Errorf("want empty lists, got %+v", doc)
	}
	text := printed(t, reportOf(loop("a", timeline.Wait{Label: "GET"}, 2, ms)), render.Text, false)
	if !strings.Contains(text, "no series") || strings.Contains(text, "depend") {
		t.Errorf("got\n%s", text)
	}
}

func TestThousandsOfKindsAreCut(t *testing.T) {
	var rec recording.Recording
	for i := range 3000 {
		job := loop(fmt.Sprint("job ", i), timeline.Wait{Label: "GET"}, 3, time.Duration(1+i)*ms)
		rec.Requests = append(rec.Requests, job)
		rec.Notes = append(rec.Notes, "a note")
	}
	r := New(rec, 0)
	text := printed(t, r, render.Text, false)
	if n := strings.Count(text, "\n"); n > 200 {
		t.Errorf("got %d lines", n)
	}
	for _, want := range []string{"\njob 2999\n", "30 of the 3000 kinds", "Not drawn: 2990 kinds", "2995 more notes"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
	if n := strings.Count(printed(t, r, render.Text, true), "(3× in a row)"); n != len(r.Kinds) {
		t.Errorf("the whole report has %d waterfalls", n)
	}
}

func TestLabelsStayText(t *testing.T) {
	const label = "<script>x</script> [a](b) | ``` \x1b[2J\u009b\u202e\xff\r\nBenchmarkForged 1 1 ns/op"
	outer := loop(label, timeline.Wait{Label: label, Service: label, Parent: 1}, 3, ms)
	outer.Waits = slices.Insert(outer.Waits, 0, timeline.Wait{Label: label, Host: label, End: outer.Elapsed})
	flat := loop(label+"2", timeline.Wait{Label: label, Site: label, Stack: label}, 3, ms)
	r := New(recording.Recording{Requests: []recording.Request{outer, flat}, Notes: []string{label}}, 0)

	outputs := map[render.Format]string{"bench": asBench(t, r)}
	for _, format := range []render.Format{render.Text, render.Markdown, render.HTML} {
		outputs[format] = printed(t, r, format, true)
	}
	steers := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	for format, out := range outputs {
		if strings.ContainsFunc(out, steers) || strings.Contains(out, "\nBenchmarkForged") {
			t.Errorf("%s: a label steers the output: %q", format, out)
		}
	}
	if out := outputs[render.HTML]; strings.Contains(out, "<script") {
		t.Errorf("a label is markup in\n%s", out)
	}
	for i, part := range strings.Split(outputs[render.Markdown], "\n````\n") {
		outsideCode := i%2 == 0
		if outsideCode && (strings.Contains(part, "<script") || strings.Contains(part, "[a](b)")) {
			t.Errorf("a label is markup in\n%s", part)
		}
	}
}

func TestBenchNames(t *testing.T) {
	var requests []recording.Request
	for _, kind := range []string{"", "a b", "a_b", "a_b#01", "shard-8", "web GET /a/{id}", "é\tx"} {
		requests = append(requests, loop(kind, timeline.Wait{}, 3, ms))
	}
	var got []string
	for in := benchfmt.NewReader(strings.NewReader(asBench(t, reportOf(requests...))), "bench"); in.Scan(); {
		switch r := in.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Error(r)
		case *benchfmt.Result:
			got = append(got, strings.TrimPrefix(r.Name.String(), "Request/"))
			seconds, _ := r.Value("sec/op")
			rounds, _ := r.Value("rounds/op")
			if time.Duration(seconds*1e9).Round(ms) != 3*ms || rounds != 3 {
				t.Errorf("%s has the values %v", r.Name, r.Values)
			}
		}
	}
	want := []string{"_", "a_b", "a_b#01", "a_b_01", "shard-8_", "web_GET_/a/{id}", "é_x"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestColdAndWarmRequestsAreOneRun(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 2; n <= 70; n++ {
		for cold := 1; cold < n; cold += 1 + n/10 {
			var requests []recording.Request
			for i := range n {
				waits := 1
				if i < cold {
					waits = 10
				}
				requests = append(requests, loop("a", timeline.Wait{}, waits, ms+time.Duration(random.IntN(1000))))
			}
			run, err := benchfile.Reader{}.Read(strings.NewReader(asBench(t, reportOf(requests...))), "bench")
			if err != nil {
				t.Fatal(err)
			}
			faults := slices.Concat(run.Faults(), run.Mixed(func(benchfile.Mix) bool { return true }))
			if len(faults) > 0 || run.Results != n {
				t.Fatalf("%d of %d requests are cold: got %d results, and %q", cold, n, run.Results, faults)
			}
		}
	}
}
