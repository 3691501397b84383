package suite

import (
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"
)

// released returns a raw run that the first release wrote, byte for byte: its
// own results/real.txt or virtual.txt, or a run whose node was wrong or crashed.
func released(t *testing.T, name string) string {
	t.Helper()
	file, err := os.Open("testdata/released-" + name + ".txt.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unzipped)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestReleasedRunsOpenWhole(t *testing.T) {
	for _, name := range []string{"real", "virtual"} {
		text := released(t, name)
		run := read(t, text)
		if _, failed := run.Claims(); len(failed)+len(run.Trouble)+run.Foreign > 0 {
			t.Errorf("%s: failed %q, trouble %q, %d unknown results", name, failed, run.Trouble, run.Foreign)
		}
		shown, recordings := 0, 0
		for _, f := range run.Findings {
			table := asText(t, f.table(f.Scenario.About))
			for _, r := range f.rows {
				if figure := r.figure(f.Scenario.About).Text; figure != "" && strings.Contains(table, figure) {
					shown += len(r.values(f.Scenario.About))
				}
				if r.waits != nil {
					recordings++
				}
			}
		}
		if want := strings.Count(text, "\nBenchmark"); shown != want {
			t.Errorf("%s: the tables hold %d of %d results", name, shown, want)
		}
		if want := strings.Count(text, "\n# waits: "); recordings != want {
			t.Errorf("%s: read %d of %d recordings", name, recordings, want)
		}
		// The release noted no code.
		page, pictures := publish(t, text)
		if strings.Contains(page, "```") || !strings.Contains(page, "The code of the styles is left out") {
			t.Errorf("%s: the page passes off today's code as the run's", name)
		}
		if !strings.Contains(pictures[PictureDir+"/twowaits.svg"], ">balance<") {
			t.Errorf("%s: no timeline", name)
		}
	}
}

func TestReleasedFailures(t *testing.T) {
	if run := read(t, released(t, "wrong")); len(run.Findings) != 1 || len(run.Wrong) != 2 || run.Trouble != nil {
		t.Errorf("%d findings, wrong %q, trouble %q", len(run.Findings), run.Wrong, run.Trouble)
	}
	checkShows(t, released(t, "crashed"), "the run is not whole", "BenchmarkBatch/engine=node/style=each failed")
}
