package tracereport

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/waitbench/waitbench/internal/recording"
	"github.com/waitbench/waitbench/internal/render"
)

// shared analyzes one of the public recordings that are kept beside the project.
func shared(t *testing.T, name string, limit int) *Report {
	t.Helper()
	file := filepath.Join("../../../shared/traces", name)
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		t.Skipf("../shared/traces/%s is absent", name)
	}
	return analyze(t, file, limit)
}

func analyze(t *testing.T, file string, limit int) *Report {
	t.Helper()
	f, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var r recording.Reader
	if err := r.Read(file, f); err != nil {
		t.Fatal(err)
	}
	return New(r.Recording(), limit)
}

func TestHotrod(t *testing.T) {
	type figures struct {
		Call                   string
		Query                  bool
		Count                  int
		Time, Together, Saving float64 // in milliseconds
	}
	tests := []struct {
		file   string
		limit  int
		took   float64
		rounds int
		want   []figures
	}{
		{"hotrod-serial.otlp.json", 0, 1117, 25, []figures{
			{"/route", false, 10, 559, 76, 483}, {"GetDriver", true, 13, 206, 34, 172},
		}},
		{"hotrod-serial.otlp.json", 3, 1117, 25, []figures{
			{"/route", false, 10, 559, 207, 352}, {"GetDriver", true, 13, 206, 81, 125},
		}},
		{"hotrod-concurrent.otlp.json", 0, 694, 19, []figures{{"GetDriver", true, 13, 204, 34, 170}}},
	}
	ms := func(seconds float64) float64 { return math.Round(1000 * seconds) }
	for _, tt := range tests {
		doc := asJSON(t, shared(t, tt.file, tt.limit))
		var got []figures
		for _, s := range doc.Series {
			call := s.Label[max(strings.LastIndex(s.Label, "/"), 0):]
			got = append(got, figures{call, s.Query, s.Count, ms(s.Seconds), ms(s.Together), ms(s.Saving)})
		}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s, limit %d:\n%s", tt.file, tt.limit, diff)
		}
		if r := doc.Requests[0].Typical; ms(r.Seconds) != tt.took || r.Rounds != tt.rounds {
			t.Errorf("%s: got %vs in %d rounds, want %vms in %d", tt.file, r.Seconds, r.Rounds, tt.took, tt.rounds)
		}
	}
}

// The figures are the file's own testing.opTimeExclusive, in microseconds.
func TestCriticalPathOfCRISP(t *testing.T) {
	want := map[string]float64{"O1": 50, "O2": 70, "O3": 10, "O4": 10, "O5": 10, "O6": 40, "O7": 30, "O8": 20, "O9": 10}
	got := make(map[string]float64)
	for _, s := range asJSON(t, shared(t, "crisp-18.jaeger.json", 0)).Requests[0].Typical.CriticalPath {
		got[strings.TrimPrefix(s.Label, "S1 ")] += math.Round(1e6 * s.Seconds)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDemoDrawsTheKindsWithSeveralWaits(t *testing.T) {
	text := printed(t, shared(t, "otel-demo.otlp.jsonl", 0), render.Text, false)
	if !strings.Contains(text, "GetProduct (4× at once)") || strings.Contains(text, "with 1 wait") {
		t.Errorf("got\n%s", text)
	}
}
