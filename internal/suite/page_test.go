package suite

import (
	"regexp"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

func publish(t *testing.T, run string) (markdown string, pictures map[string]string) {
	t.Helper()
	markdown, pictures, err := Publish(read(t, run), "run.txt")
	if err != nil {
		t.Fatal(err)
	}
	return markdown, pictures
}

// withCode returns results under the header of a run of today's code.
func withCode(results string) string {
	header := "# go: go1.26\n"
	for _, s := range scenarios.All() {
		for _, note := range CodeNotes(s.Cases(scenarios.Real, scenarios.Engines)) {
			header += note.String() + "\n"
		}
	}
	return header + results
}

func TestCodeIsShownOnlyIfItRan(t *testing.T) {
	const result = "BenchmarkTwoWaits/engine=loop/style=all 1 5e8 ns/op\n"
	const other = "# go: go1.26\n# code: TwoWaits 0123456789abcdef\n" + result
	const unknown = "# go: go1.26\n" + result
	for name, test := range map[string]struct {
		run   string
		shown bool
	}{
		"today's":               {withCode(result), true},
		"today's twice":         {withCode(result) + withCode(result), true},
		"other code":            {other, false},
		"unknown code":          {unknown, false},
		"other, then today's":   {other + withCode(result), false},
		"unknown, then today's": {unknown + withCode(result), false},
		"today's, then unknown": {withCode(result) + unknown, false},
	} {
		page, _ := publish(t, test.run)
		shown, excused := strings.Contains(page, "func twoWaitsAll("), strings.Contains(page, "is left out")
		if shown != test.shown || excused == shown {
			t.Errorf("%s: the code is shown: %v; the page says that it is left out: %v", name, shown, excused)
		}
		for _, absent := range []string{"twoWaitsSequential", "twoWaitsAllGo", "```js"} {
			if strings.Contains(page, absent) {
				t.Errorf("%s: the page has %s, which did not run", name, absent)
			}
		}
	}
}

func TestThePageNamesWhoseCodeIsLeftOut(t *testing.T) {
	page, _ := publish(t, withCode("# code: EachItem 0123456789abcdef\n"+
		steady("TwoWaits/engine=loop/style=all", "ns/op", 500e6)+
		steady("EachItem/engine=loop/style=all", "ns/op", 200e6)))
	if !strings.Contains(page, "The code of EachItem is left out") || strings.Contains(page, "eachItemAll") {
		t.Errorf("the page has the code of EachItem, or does not say that it lacks it:\n%s", page)
	}
	if !strings.Contains(page, "twoWaitsAll") {
		t.Error("the page lacks the code of TwoWaits")
	}
}

func TestPage(t *testing.T) {
	_, results, _ := strings.Cut(released(t, "real"), "clock: real\n")
	page, pictures := publish(t, withCode(results))

	folded := regexp.MustCompile(`(?s)<details>\n<summary>The code.*?</details>`)
	if got, want := len(folded.FindAllString(page, -1)), len(read(t, results).Findings)-3; got != want {
		t.Errorf("%d scenarios have their code folded away, want %d", got, want)
	}
	if got := strings.Count(folded.ReplaceAllString(page, ""), "```js"); got != 3 {
		t.Errorf("%d scenarios show their JavaScript, want the 3 headlines", got)
	}
	// A headline leads from its code to its timeline and its figures.
	headline := regexp.MustCompile(`(?s)### TwoWaits[^#]*func twoWaitsAll\([^#]*twowaits\.svg[^#]*2\.0× faster`)
	if !headline.MatchString(page) {
		t.Error("TwoWaits lacks its code, timeline or figure, or has them out of order")
	}
	for _, picture := range []string{"fanout.svg", "fanout-peak-memory.svg"} {
		svg := pictures[PictureDir+"/"+picture]
		if !strings.Contains(svg, ">promises n=1,000,000<") || !strings.Contains(svg, ">tasks n=1,000,000<") {
			t.Errorf("%s lacks a style", picture)
		}
	}
	for _, want := range []string{
		"Against go at n=1,000,000, loop wins promises (2.8× less late); loop loses tasks (5.1× later).",
		"Against node at n=1,000,000, loop wins promises (6.6× less late); loop loses tasks (3.7× later).",
		"Against bun at n=1,000,000, loop wins promises (2.1× less late); loop loses tasks (25× later).",
		"Against bun at n=1,000,000, loop wins promises (4.0× smaller); loop loses tasks (5.6× larger).",
		"promises: A timer for each wait. The loop has a fused Delay",
		"the loop meets 0 of 3 goals",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAFailedClaimIsNotFoldedAway(t *testing.T) {
	const name = "TwoWaits/engine=loop/style=all"
	for ns, folded := range map[float64]bool{500e6: true, 900e6: false} {
		page, _ := publish(t, steady(name, "ns/op", ns))
		if strings.Contains(page, "<summary>Claims") != folded || strings.Contains(page, "FAILED") == folded {
			t.Errorf("at %v ns:\n%s", ns, page)
		}
	}
}

func TestEachClockHasItsPicture(t *testing.T) {
	_, pictures := publish(t, released(t, "real")+released(t, "virtual"))
	for name, want := range map[string]string{"real-clock": ">500.1 ms<", "virtual-clock": ">500.0 ms<"} {
		if svg := pictures[PictureDir+"/twowaits-"+name+"-cpu-2.svg"]; !strings.Contains(svg, want) {
			t.Errorf("%s: no %s in %q", name, want, svg)
		}
	}
}

// Markdown has the same anchors as HTML.
func TestEveryLinkHasOneHeading(t *testing.T) {
	// Two clocks give most scenarios two findings.
	run := read(t, released(t, "real")+released(t, "virtual"))
	var page strings.Builder
	if err := render.Write(&page, render.HTML, run.Blocks(render.HTML)...); err != nil {
		t.Fatal(err)
	}
	links := regexp.MustCompile(`<a href="#(.*?)"`).FindAllStringSubmatch(page.String(), -1)
	if len(links) <= len(run.Findings) {
		t.Errorf("%d links for %d findings", len(links), len(run.Findings))
	}
	for _, link := range links {
		if n := strings.Count(page.String(), ` id="`+link[1]+`"`); n != 1 {
			t.Errorf("#%s leads to %d headings", link[1], n)
		}
	}
}
