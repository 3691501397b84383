package browsertest

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "keep a picture of each page in `dir`")

const (
	root    = "../.."
	hostile = `X/</td><img/src=/stolen><script>document.title='run'</script>&amp;"`

	longLabel = "results_of_the_nightly_run_on_the_largest_machine_that_we_have_"
)

// pages lists the commands, which run in the repository's root. $TMP holds the
// files that writeRuns makes.
var pages = []struct {
	name, args string
	first      string // text of the first heading
	shows      string // text that must be on the page
	plots      int    // the fewest pictures
}{
	{"compare", "compare -format html docs/testdata/old.txt docs/testdata/new.txt", "1 worse and 1 better", "Encode/format=json-8", 3},
	{"gate", "gate -format html -policy docs/testdata/policy.toml docs/testdata/old.txt docs/testdata/new.txt", "FAIL", "over-budget", 3},
	{"show", "show -format html results/real.txt", "0 failed", "zero-delay timer", 75},
	{"compare-large", "compare -format html $TMP/old.txt <i>=$TMP/new.txt", "worse", hostile, 1000},
	{"compare-labels", "compare -format html " + longLabel + "1=$TMP/old.txt " + longLabel + "2=$TMP/new.txt",
		"worse", longLabel, 1000},
	{"gate-large", "gate -format html $TMP/old.txt <i>=$TMP/new.txt", "FAIL", hostile, 1000},
}

type screen struct {
	name, scheme  string
	width, height int64
}

var screens = []screen{
	{"phone", "dark", 360, 740},
	{"desktop", "light", 1280, 800},
}

// A view is what the browser made of a page.
type view struct {
	First, Text, Background  string
	Overflow, Foreign, Plots int
	OffScreen                int // plots

	requests []string
	picture  []byte
}

// inspect returns a view. The driver runs it although the page may run no script.
const inspect = `({
	First: document.querySelector('main > :first-child').textContent,
	Text: document.body.textContent,
	Overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
	Foreign: document.querySelectorAll('script, img, iframe, i, [src]').length,
	Plots: document.querySelectorAll('svg').length,
	OffScreen: [...document.querySelectorAll('th.plot')]
		.filter(e => e.getBoundingClientRect().right > document.documentElement.clientWidth).length,
	Background: getComputedStyle(document.body).backgroundColor,
})`

func TestPages(t *testing.T) {
	browser := startBrowser(t)
	tmp := t.TempDir()
	report := filepath.Join(tmp, "report.exe")
	if out, err := exec.Command("go", "build", "-C", root, "-o", report, "./cmd/report").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	writeRuns(t, tmp)

	for _, page := range pages {
		t.Run(page.name, func(t *testing.T) {
			args := strings.Fields(page.args)
			for i := range args {
				args[i] = strings.ReplaceAll(args[i], "$TMP", tmp)
			}
			cmd := exec.Command(report, args...)
			cmd.Dir, cmd.Stderr, cmd.Env = root, t.Output(), append(os.Environ(), "GITHUB_STEP_SUMMARY=")
			html, err := cmd.Output()
			if len(html) == 0 { // a gate that fails still writes its page
				t.Fatal(err)
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(html) }))
			defer server.Close()

			backgrounds := map[string]bool{}
			for _, screen := range screens {
				got, err := visit(browser, server.URL, screen)
				if err != nil {
					t.Fatal(err)
				}
				if *screenshots != "" {
					if err := os.WriteFile(filepath.Join(*screenshots, page.name+"-"+screen.name+".png"), got.picture, 0o666); err != nil {
						t.Error(err)
					}
				}

				check := func(ok bool, format string, args ...any) {
					if !ok {
						t.Errorf(screen.name+": "+format, args...)
					}
				}
				check(len(got.requests) == 1, "requests %q, want only the page", got.requests)
				check(got.Overflow <= 0, "the page is %d pixels too wide", got.Overflow)
				check(strings.Contains(got.First, page.first), "the page starts with %q, want %q", got.First, page.first)
				check(strings.Contains(got.Text, page.shows), "the page does not show %q", page.shows)
				check(got.Foreign == 0, "%d elements were made from names", got.Foreign)
				check(got.Plots >= page.plots, "%d pictures, want %d", got.Plots, page.plots)
				check(got.OffScreen == 0, "the plots of %d tables are off the screen", got.OffScreen)
				backgrounds[got.Background] = true
			}
			if len(backgrounds) < 2 {
				t.Error("the page is the same in light and dark")
			}
		})
	}
}

func visit(browser context.Context, url string, s screen) (view, error) {
	var mu sync.Mutex
	var requests []string
	tab, closeTab := chromedp.NewContext(browser, chromedp.WithListener(func(event any) {
		if e, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(e.Request.URL, "data:") {
			mu.Lock()
			defer mu.Unlock()
			requests = append(requests, e.Request.URL)
		}
	}))
	defer closeTab()

	scheme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}}
	_, schemeErr := chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: scheme})
	_, scriptErr := chromedp.Call(tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	loadErr := chromedp.Do(tab, chromedp.EmulateViewport(s.width, s.height), chromedp.Navigate(url))
	v, inspectErr := chromedp.Run(tab, chromedp.Evaluate[view](inspect))
	picture, pictureErr := chromedp.Run(tab, chromedp.CaptureScreenshot())

	mu.Lock()
	defer mu.Unlock()
	v.requests, v.picture = requests, picture
	return v, errors.Join(schemeErr, scriptErr, loadErr, inspectErr, pictureErr)
}

func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		t.Skipf("%v; install it, or name it in $CHROMIUM", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses root otherwise
	)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// writeRuns writes old.txt and new.txt: 1,000 benchmarks, of which the first
// few, with awkward names, get slower.
func writeRuns(t *testing.T, dir string) {
	names := []string{hostile, strings.Repeat("AVeryLongName", 20)}
	for i := len(names); i < 1000; i++ {
		names = append(names, fmt.Sprint("Encode/size=", i))
	}
	for file, factor := range map[string]int{"old.txt": 1, "new.txt": 2} {
		text := fmt.Appendf(nil, "goos: linux\npkg: %s\n", hostile)
		for i, name := range names {
			for sample := range 10 {
				ns := 1000 + i + (sample+factor)*(i+7)%61
				if i < 3 {
					ns *= factor
				}
				text = fmt.Appendf(text, "Benchmark%s-8 1 %d ns/op\n", name, ns)
			}
		}
		if err := os.WriteFile(filepath.Join(dir, file), append(text, "PASS\n"...), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
