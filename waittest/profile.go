package waittest

import (
	"fmt"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
)

// runLabel is the key of the profiler label that tells the goroutines of a run on
// the real clock from those of other tests. A new goroutine inherits it.
const runLabel = "waittest"

var (
	// 3 @ 0x47ae2e 0x4131e5
	profileCountRE = regexp.MustCompile(`^(\d{1,7}) @`)
	// #	0x4f2b44	main.poll+0x24	/src/main.go:12
	profileFrameRE = regexp.MustCompile(`(?m)^#\t0x[0-9a-f]+\t+(.+)\+0x[0-9a-f]+\t+(.+):(\d+)$`)
)

// labelledGoroutines returns the goroutines of the run with the given id.
func labelledGoroutines(id string) ([]goroutine, error) {
	var text strings.Builder
	if err := pprof.Lookup("goroutine").WriteTo(&text, 1); err != nil {
		return nil, err
	}
	return parseProfile(text.String(), id)
}

// parseProfile reads the text form of a goroutine profile.
func parseProfile(text, id string) ([]goroutine, error) {
	label := fmt.Sprintf("%q:%q", runLabel, id)
	_, text, _ = strings.Cut(text, "\n") // the total
	var gs []goroutine
	for entry := range entriesOf(text) {
		header := profileCountRE.FindStringSubmatch(entry)
		if header == nil {
			return nil, fmt.Errorf("cannot understand the goroutine profile of %s at %.80q: update waittest",
				runtime.Version(), entry)
		}
		if !strings.Contains(entry, label) {
			continue
		}
		g := goroutine{state: "alive"}
		for _, m := range profileFrameRE.FindAllStringSubmatch(entry, -1) {
			line, _ := strconv.Atoi(m[3])
			g.frames = append(g.frames, runtime.Frame{Function: m[1], File: m[2], Line: line})
		}
		n, _ := strconv.Atoi(header[1])
		gs = append(gs, slices.Repeat([]goroutine{g}, n)...)
	}
	return gs, nil
}
