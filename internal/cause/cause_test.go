package cause

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/testbin"
)

const benchmarks = `package m

import (
	"os"
	"testing"
)

func BenchmarkWork(b *testing.B) {
	for range 5000 {
		Work()
	}
	b.ResetTimer()
	for range b.N {
		Work()
	}
}

func BenchmarkParallel(b *testing.B) {
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			Work()
		}
	})
}

func BenchmarkShort(b *testing.B) {
	os.Stdout.WriteString("a log, between the name and the figures\n")
	b.ReportMetric(50, "ns/op")
}

func BenchmarkWaits(b *testing.B) {
	if waterfall != "" {
		os.WriteFile(os.Getenv("WAITTEST_WATERFALL"), []byte(waterfall), 0o666)
	}
}
`

const oldWork = `package m

const waterfall = ""

var sink []byte

func Work() {
	sink = make([]byte, 64)
}
`

const newWork = `package m

import "bytes"

const waterfall = "3 rounds"

var sink []byte
var calls int

func Work() {
	sink = bytes.Repeat([]byte("x"), 128)
	sink = make([]byte, 64)
	if calls++; calls%20_000 == 0 {
		sink = make([]byte, 1<<20)
	}
}
`

func build(t *testing.T, src string) Side {
	root := writeTree(t, map[string]string{"go.mod": "module m\ngo 1.26\n", "m.go": src, "m_test.go": benchmarks})
	binary := testbin.Binary{Path: filepath.Join(root, "m.exe"), Dir: root}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-w", "-o", binary.Path)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return Side{binary, root}
}

// One thread never waits for a lock, so only many threads can find this one.
func TestLockThatFewThreadsHide(t *testing.T) {
	const src = `package m

import (
	"sync"
	"time"
)

const waterfall = ""

var mu sync.Mutex

func Work() {
	time.Sleep(time.Millisecond)
}
`
	locked := strings.Replace(src, "func Work() {", "func Work() {\n\tmu.Lock()\n\tdefer mu.Unlock()", 1)
	before, after := build(t, src), build(t, locked)
	before.Binary.Args, after.Binary.Args = []string{"-test.cpu=1"}, []string{"-test.cpu=1"}
	r := Request{Name: "BenchmarkParallel", Iterations: 300}
	e := &explainer{Request: r, old: before, new: after, change: newChange(before, after, "m")}
	c, err := e.blocking(t.Context())
	if err != nil || len(c.Rows) != 1 || c.Rows[0].Line != 13 || c.Rows[0].Calls != "sync.(*Mutex).Lock" {
		t.Errorf("got %+v, %v; want the lock on line 13", c, err)
	}
}

func setTimeLimit(t *testing.T, limit time.Duration) {
	usual := timeLimit
	t.Cleanup(func() { timeLimit = usual })
	timeLimit = limit
}

func TestExplain(t *testing.T) {
	setTimeLimit(t, time.Hour)
	before, after := build(t, oldWork), build(t, newWork)
	explain := func(t *testing.T, name string, r Request) gate.Cause {
		r.ID, r.Name = gate.ID{Package: "m", Name: name}, "Benchmark"+name
		scratch := t.TempDir()
		t.Setenv("TMPDIR", scratch)
		causes := Explain(t.Context(), before, after, r)
		if len(causes) != 1 || causes[0].Name != name || causes[0].Unit != r.Units[0] {
			t.Fatalf("got %+v, want one cause for %s in %s", causes, name, r.Units[0])
		}
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("left %v behind", left)
		}
		return causes[0]
	}

	t.Run("allocations", func(t *testing.T) {
		// What the runtime allocates to start a collection goes to the line that set it off.
		t.Setenv("GOGC", "off")
		dir := filepath.Join(t.TempDir(), "it's $kept")
		c := explain(t, "Work", Request{Units: []string{"allocs/op", "B/op"}, Iterations: 40_000, Dir: dir, Keep: true})
		checkRows(t, c,
			"m.Work m.go:11 calls bytes.Repeat 0→1 0→128 touched",
			"m.Work m.go:14 0→5e-05 0→52.4 touched",
		)

		if _, err := exec.LookPath("sh"); err != nil {
			t.Skip(err)
		}
		command := strings.Replace(c.Command, "-top", "-list Work", 1)
		out, err := exec.CommandContext(t.Context(), "sh", "-c", command).CombinedOutput()
		gained := regexp.MustCompile(` (400|399)\d\d +11:`)
		cancelled := regexp.MustCompile(` (\.|-?\d\d?) +12:`)
		if err != nil || !gained.Match(out) || !cancelled.Match(out) {
			t.Errorf("%s: %v\n%s", command, err, out)
		}
	})

	t.Run("a base that draws no waterfall", func(t *testing.T) {
		c := explain(t, "Waits", Request{Units: []string{"rounds/op"}})
		if c.Before != "" || c.After != "3 rounds" || !strings.Contains(c.Summary, "base's version") {
			t.Errorf("got %+v", c)
		}
	})

	t.Run("a time of any name, with a waterfall", func(t *testing.T) {
		if c := explain(t, "Waits", Request{Units: []string{"queue-sec/op"}}); c.Kind != gate.Waterfall {
			t.Errorf("got %+v", c)
		}
	})

	t.Run("units of its own, and no waterfall", func(t *testing.T) {
		if c := explain(t, "Short", Request{Units: []string{"p99-sec"}, Iterations: 100}); c.Kind != gate.CPU {
			t.Errorf("got %+v", c)
		}
		r := Request{Name: "BenchmarkShort", Units: []string{"rounds/op"}}
		if causes := Explain(t.Context(), before, after, r); len(causes) > 0 {
			t.Errorf("got %+v", causes)
		}
	})

	t.Run("a run too short to profile", func(t *testing.T) {
		c := explain(t, "Short", Request{Units: []string{"sec/op"}, Change: 1, Iterations: 100})
		if !strings.Contains(c.Summary, "too short") || strings.Contains(c.Summary, "sleep") {
			t.Errorf("got %+v", c)
		}
	})

	t.Run("out of time", func(t *testing.T) {
		setTimeLimit(t, 0)
		c := explain(t, "Work", Request{Units: []string{"sec/op"}})
		if want := "The benchmark could not be profiled: it needs more than 0s."; c.Summary != want {
			t.Errorf("summary %q, want %q", c.Summary, want)
		}
	})

	t.Run("failure", func(t *testing.T) {
		c := explain(t, "Missing", Request{Units: []string{"sec/op"}})
		if want := "The benchmark could not be profiled: it printed no result."; c.Summary != want {
			t.Errorf("summary %q, want %q", c.Summary, want)
		}
	})
}
