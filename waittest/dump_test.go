package waittest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const sampleStack = `
time.Sleep(0x3b9aca00)
	/go/src/runtime/time.go:363 +0x165
example.com/m.(*Cache[...]).refresh(...)
	C:/My Code/cache.go:12
created by example.com/m.New in goroutine 6
	C:/My Code/cache.go:7 +0x1a
`

var sampleHeaders = []string{
	`goroutine 7 [sleep (durable), synctest bubble 3]:`,
	`goroutine 7 [sleep (durable), 2 minutes, locked to thread, synctest bubble 3]:`,
	`goroutine 7 gp=0xc000003180 m=nil [sleep (durable), synctest bubble 3]:`,
	`goroutine 7 [sleep (durable), synctest bubble 3 labels:{"a": "], synctest bubble 4]"}]:`,
	`goroutine 7 [sleep (durable), synctest bubble 3] {a: "b, synctest bubble 4]", c: d}:`,
}

const otherEntries = `goroutine 1 [running]:
main.main()
	/main.go:3 +0x1

goroutine 2 [select, synctest bubble 33]:
main.other()
	/main.go:9 +0x1

`

func TestParseDump(t *testing.T) {
	want := []string{
		"time.Sleep /go/src/runtime/time.go:363",
		"example.com/m.(*Cache[...]).refresh C:/My Code/cache.go:12",
		"example.com/m.New C:/My Code/cache.go:7",
	}
	for _, header := range sampleHeaders {
		gs, err := parseDump(otherEntries+header+sampleStack, "3")
		if err != nil || len(gs) != 1 {
			t.Fatalf("%s: got %v, %v", header, gs, err)
		}
		var got []string
		for _, f := range gs[0].frames {
			got = append(got, fmt.Sprintf("%s %s:%d", f.Function, f.File, f.Line))
		}
		if gs[0].state != "sleep (durable)" || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %q", header, gs[0].state, got)
		}
	}
}

func TestStrangeDumpIsAnError(t *testing.T) {
	known := sampleHeaders[0] + sampleStack
	for name, dump := range map[string]string{
		"empty":           "",
		"no bubble":       otherEntries,
		"bubble reworded": strings.Replace(known, "synctest bubble", "bubble", 1),
		"one header":      known + "\n" + strings.Replace(known, "goroutine 7", "task 8", 1),
		"no frames":       strings.ReplaceAll(known, "\t", "  "),
	} {
		if gs, err := parseDump(dump, "3"); err == nil {
			t.Errorf("%s: got %v, want an error", name, gs)
		}
	}
}

// Whatever comes before a leak in a dump, the leak is found or the run fails.
func FuzzParseDump(f *testing.F) {
	f.Add(stackDump(true))
	for _, header := range sampleHeaders {
		f.Add(header + sampleStack)
	}
	f.Fuzz(func(t *testing.T, before string) {
		leak := sampleHeaders[0] + "\nleak.run()\n\t/leak.go:1\n"
		gs, err := parseDump(before+"\n\n"+leak, "3")
		if err != nil {
			return
		}
		if !gs[len(gs)-1].calls("leak.run") {
			t.Errorf("the leak is missing from %v", gs)
		}
		if text := leakError(gs).Error(); strings.Count(text, "\n") >= 24 {
			t.Errorf("more than a screenful:\n%s", text)
		}
	})
}

func FuzzParseProfile(f *testing.F) {
	const leak = "2 @ 0x1\n# labels: {\"waittest\":\"3\"}\n#\t0x1\tleak.run+0x4\t\t/a b/leak.go:1\n"
	f.Add(strings.ReplaceAll(strings.TrimSpace(leak), `"3"`, `"33"`))
	f.Fuzz(func(t *testing.T, before string) {
		gs, err := parseProfile("goroutine profile: total 4\n"+before+"\n\n"+leak, "3")
		if err == nil && len(filter(gs, func(g goroutine) bool { return g.calls("leak.run") })) < 2 {
			t.Errorf("the leaks are missing from %v", gs)
		}
	})
}
