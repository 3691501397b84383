package waittest_test

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitbench/waitbench/waittest"
)

var starRE = regexp.MustCompile(`(?m)^\* \|.*\|  \S+ +(\w+)`)

// starred returns the first word of each row that has a star.
func starred(r waittest.Result) string {
	var words []string
	for _, m := range starRE.FindAllStringSubmatch(r.String(), -1) {
		words = append(words, m[1])
	}
	return strings.Join(words, " ")
}

func TestRoundsAndCriticalPath(t *testing.T) {
	withPauses := func(call func()) {
		for range 20 {
			call()
			time.Sleep(50 * ms)
		}
	}
	tests := []struct {
		name   string
		f      func(*waittest.Env)
		rounds int
		stars  string
	}{
		{"background call", func(e *waittest.Env) {
			go wait(e, "audit", 980*ms)
			withPauses(func() { wait(e, "item", 50*ms) })
		}, 20, "item"},
		{"background call beside requests", func(e *waittest.Env) {
			go wait(e, "audit", 980*ms)
			client := e.HTTPClient(echo, 50*ms)
			withPauses(func() { get(t, client, "http://api.test/") })
		}, 20, "GET"},
		{"background call beside queries", func(e *waittest.Env) {
			go wait(e, "audit", 980*ms)
			db := e.DB("old", "", 50*ms)
			withPauses(func() { must(db.Exec("INSERT", 1)) })
		}, 20, "INSERT"},
		{"background call beside a new goroutine a step", func(e *waittest.Env) {
			go wait(e, "audit", 980*ms)
			withPauses(func() { together(2, func(int) { wait(e, "item", 50*ms) }) })
		}, 20, ""},
		{"background call before a fan-out", func(e *waittest.Env) {
			go wait(e, "audit", 1980*ms)
			withPauses(func() { wait(e, "item", 50*ms) })
			together(2, func(int) { wait(e, "save", 50*ms) })
		}, 21, "item save"},
		{"background call between fan-outs and the function's own calls", func(e *waittest.Env) {
			go wait(e, "audit", 2030*ms)
			wait(e, "login", 50*ms)
			withPauses(func() { together(2, func(int) { wait(e, "item", 50*ms) }) })
			inARow(10, 50*ms)(e)
		}, 31, "login a"},
		{"background calls within a call before a pause", func(e *waittest.Env) {
			go inARow(10, ms)(e)
			withPauses(func() { wait(e, "item", 50*ms) })
		}, 20, "item"},
		{"chains with a pause and a new goroutine a step", func(e *waittest.Env) {
			together(10, func(i int) {
				together(1, func(int) { wait(e, "first", time.Duration(1+i)*10*ms) })
				time.Sleep(ms)
				together(1, func(int) { wait(e, "second", 5*ms) })
			})
		}, 2, "second"},
		{"retries that drift apart", func(e *waittest.Env) {
			together(3, func(i int) {
				for range 3 {
					wait(e, "try", 50*ms)
					time.Sleep(time.Second + time.Duration(i)*60*ms)
				}
			})
		}, 3, ""},
		{"goroutines that take turns, with pauses", func(e *waittest.Env) {
			turns := time.NewTicker(100 * ms)
			defer turns.Stop()
			together(3, func(int) {
				for range 3 {
					<-turns.C
					wait(e, "item", 50*ms)
				}
			})
		}, 9, "item"},
		{"cache calls", func(e *waittest.Env) {
			var wg sync.WaitGroup
			wg.Go(func() { wait(e, "search", 900*ms) })
			for range 5 {
				wait(e, "cache", ms)
			}
			wg.Wait()
		}, 5, "search"},
		{"ticker that ends with the call", func(e *waittest.Env) {
			go func() {
				for e.Context().Err() == nil {
					time.Sleep(95 * ms)
					wait(e, "metrics", 5*ms)
				}
			}()
			wait(e, "user", 50*ms)
			together(1, func(int) { wait(e, "search", 850*ms) })
		}, 10, "user search"},
		{"unfinished", func(e *waittest.Env) {
			e.Begin("watch")
			go wait(e, "audit", time.Hour)
			wait(e, "item", 50*ms)
			time.Sleep(50 * ms)
		}, 1, "item"},
		{"timeout", func(e *waittest.Env) {
			ctx, cancel := context.WithTimeout(e.Context(), time.Second)
			defer cancel()
			_ = e.Wait(ctx, "slow", time.Hour)
			wait(e, "fallback", 50*ms)
		}, 2, "slow fallback"},
		{"pause before a fan-out", func(e *waittest.Env) {
			wait(e, "user", 50*ms)
			time.Sleep(50 * ms)
			together(3, func(int) { wait(e, "item", 50*ms) })
		}, 2, "user item"},
		{"background call that ends with a step", func(e *waittest.Env) {
			go wait(e, "audit", 100*ms)
			for range 3 {
				wait(e, "item", 50*ms)
			}
		}, 3, "item"},
		{"hedged", func(e *waittest.Env) {
			ctx, cancel := context.WithCancel(e.Context())
			go func() { _ = e.Wait(ctx, "first", time.Second) }()
			time.Sleep(20 * ms)
			together(1, func(int) { wait(e, "second", 10*ms) })
			cancel()
			wait(e, "save", 10*ms)
		}, 2, "second save"},
		{"pipeline", func(e *waittest.Env) {
			items := make(chan int)
			go func() {
				defer close(items)
				for i := range 3 {
					wait(e, "read", 10*ms)
					items <- i
				}
			}()
			for range items {
				wait(e, "write", 30*ms)
			}
		}, 4, "read write"},
		{"overlapping on one goroutine", func(e *waittest.Env) {
			endLong, endShort := e.Begin("long"), e.Begin("short")
			time.Sleep(10 * ms)
			endShort()
			time.Sleep(10 * ms)
			endLong()
		}, 1, "long"},
		{"instant and in a row", func(e *waittest.Env) {
			for range 3 {
				wait(e, "item", 0)
			}
		}, 3, ""},
		{"instant and overlapping", func(e *waittest.Env) {
			for _, end := range []func(){e.Begin("a"), e.Begin("b"), e.Begin("c")} {
				end()
			}
		}, 1, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if r := waittest.Run(t, tt.f); r.Rounds != tt.rounds || starred(r) != tt.stars {
				t.Errorf("want %d rounds and stars on %q, got %v", tt.rounds, tt.stars, r)
			}
		})
	}
}

// Waits that a goroutine or a mutex puts in a row are so on a machine of any speed.
func TestRequestsInARowOnTheRealClock(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(sized(2<<20), ms)
		var mu sync.Mutex
		together(2, func(int) {
			mu.Lock()
			defer mu.Unlock()
			for range 5 {
				defer open(client).Close()
			}
		})
	}, waittest.RealClock)
	unfinished := slices.ContainsFunc(r.Timeline, func(w waittest.Wait) bool { return w.Unfinished })
	if r.Waits != 10 || r.Rounds != 10 || r.Peak != 1 || unfinished {
		t.Errorf("want 10 finished waits in a row, got %v", r)
	}
	if regexp.MustCompile(`\.\d{4}`).MatchString(r.String()) {
		t.Errorf("want rounded times, got %v", r)
	}
}

// Collectors of metrics do this: each makes a request, and one goes on to a fan-out.
func TestStarLeadsToTheStarterOfAFanOut(t *testing.T) {
	for _, pause := range []time.Duration{0, 5 * ms} {
		r := waittest.Run(t, func(e *waittest.Env) {
			var wg sync.WaitGroup
			wg.Go(func() { wait(e, "account", 30*ms) })
			wg.Go(func() {
				wait(e, "domains", 30*ms)
				time.Sleep(pause)
				together(3, func(int) { wait(e, "records", 30*ms) })
			})
			wg.Wait()
		})
		if got, want := starred(r), "domains records"; got != want {
			t.Errorf("after a pause of %v, the stars are on %q, want %q", pause, got, want)
		}
	}
}

func TestStarLeadsThroughAFanOutBesideAStranger(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		var wg sync.WaitGroup
		wg.Go(func() {
			wait(e, "apps", 30*ms)
			wait(e, "apps", 30*ms)
		})
		wg.Go(func() {
			wait(e, "domains", 30*ms)
			together(3, func(int) { wait(e, "records", 30*ms) })
			wait(e, "zones", 30*ms)
		})
		wg.Wait()
	})
	if got, want := starred(r), "domains records zones"; got != want {
		t.Errorf("the stars are on %q, want %q", got, want)
	}
}

func TestWithLabel(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		ctx := waittest.WithLabel(e.Context(), "load\n\x1b[2J%d")
		req := must(http.NewRequestWithContext(ctx, http.MethodGet, "http://api.test/", nil))
		discard(e.HTTPClient(echo, ms), req)
		must(e.DB("old", "", ms).ExecContext(waittest.WithLabel(ctx, "save"), "INSERT", 1))
		_ = e.Wait(waittest.WithLabel(ctx, ""), "usual", ms)
	})
	for i, want := range []string{"load\n\x1b[2J%d", "save", "usual"} {
		if got := r.Timeline[i].Label; got != want {
			t.Errorf("got the label %q, want %q", got, want)
		}
	}
	if s := r.String(); !strings.Contains(s, " load [2J%d ") {
		t.Errorf("want the label as one line of text, got %q", s)
	}
}

func TestHostsAndLinesStayApart(t *testing.T) {
	nested := func(client *http.Client, url string) {
		func() {
			func() { get(t, client, url) }()
		}()
	}
	var first, second string
	r := waittest.Run(t, func(e *waittest.Env) {
		client := e.HTTPClient(echo, 100*ms)
		for _, url := range []string{"http://db1.test/", "http://db2.test/"} {
			first = nextLine()
			nested(client, url)
		}
		second = nextLine()
		nested(client, "http://db1.test/")
	})
	s := r.String()
	for _, want := range []string{"db1.test .*" + first, "db2.test ", "db1.test .*" + second} {
		if !regexp.MustCompile(want).MatchString(s) || strings.Contains(s, "×") {
			t.Errorf("want a row of its own for %s, got %s", want, s)
		}
	}
}

func TestRecursionFolds(t *testing.T) {
	var descend func(e *waittest.Env, depth int)
	descend = func(e *waittest.Env, depth int) {
		wait(e, "node", ms)
		if depth > 1 {
			descend(e, depth-1)
		}
	}
	r := waittest.Run(t, func(e *waittest.Env) { descend(e, 200) })
	if rows := strings.Count(r.String(), "node"); rows > 3 {
		t.Errorf("got %d rows:\n%v", rows, r)
	}
}

func TestEqualRunsHaveEqualResults(t *testing.T) {
	tests := map[string]func(*waittest.Env){
		"worker pool": func(e *waittest.Env) {
			jobs := make(chan rune, 9)
			for _, job := range "abcdefghi" {
				jobs <- job
			}
			close(jobs)
			together(3, func(int) {
				for job := range jobs {
					wait(e, string(job), 10*ms)
				}
			})
		},
		"the same first step": func(e *waittest.Env) {
			together(4, func(i int) {
				wait(e, "token", 10*ms)
				time.Sleep(ms)
				wait(e, "item", time.Duration(1+i)*ms)
			})
		},
		"one of two is canceled as the other finishes": func(e *waittest.Env) {
			together(2, func(i int) {
				ctx, cancel := context.WithTimeout(e.Context(), time.Duration(1+i)*10*ms)
				defer cancel()
				_ = e.Wait(ctx, "item", 10*ms)
			})
		},
	}
	for name, f := range tests {
		first := waittest.Run(t, f)
		for range 20 {
			if diff := cmp.Diff(first, waittest.Run(t, f)); diff != "" {
				t.Fatalf("%s: two runs differ:\n%s", name, diff)
			}
		}
	}
}

func TestSeries(t *testing.T) {
	var site string
	items := func(e *waittest.Env) {
		for _, name := range []string{"ann", "bob", "cy", "dee"} {
			site = nextLine()
			wait(e, "user "+name, 50*ms)
		}
	}
	for search, saving := range map[time.Duration]time.Duration{ms: 150 * ms, 120 * ms: 80 * ms, time.Second: 0} {
		r := waittest.Run(t, func(e *waittest.Env) {
			var wg sync.WaitGroup
			wg.Go(func() { wait(e, "search", search) })
			items(e)
			wg.Wait()
			wait(e, "save", 10*ms)
		})
		if len(r.Series) != 1 {
			t.Fatalf("got the series %+v, want one", r.Series)
		}
		s := r.Series[0]
		if s.Label != "user *" || s.Count != 4 || s.Time != 200*ms || s.Saving != saving || !strings.Contains(s.Site, site) {
			t.Errorf("beside a search of %v: got %+v, want 4 users at %s that save %v", search, s, site, saving)
		}
		want := "user * at " + s.Site + ": 4 in a row take 200ms; together they would save up to " + saving.String()
		if s.String() != want {
			t.Errorf("got %q, want %q", s, want)
		}
	}
}
