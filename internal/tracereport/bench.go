package tracereport

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/recording"
	"github.com/waitbench/waitbench/internal/timeline"
)

const benchPackage = "waitbench/recording"

// benchHeader also declares the bounds of rounds, by which readers know a recording.
const benchHeader = "pkg: " + benchPackage + "\n" + timeline.UnitLines +
	`Unit min-rounds/op assume=exact source=recording
Unit max-rounds/op assume=exact source=recording
`

// benchDamaged fails the run as go test would. A request that has lost waits
// would pass a gate as one that got better.
const benchDamaged = "FAIL\t" + benchPackage + "\t[a file is cut off or damaged, or lacks times]\n"

// WriteBench writes each request as a result in the Go benchmark format.
func (r *Report) WriteBench(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, benchHeader)
	kinds := slices.SortedFunc(slices.Values(r.Kinds), func(a, b *Kind) int { return strings.Compare(a.Name, b.Name) })
	seen := make(map[string]int)
	for _, k := range kinds {
		name := benchName(k.Name)
		seen[name]++
		if n := seen[name]; n > 1 {
			name += fmt.Sprintf("#%02d", n-1)
		}
		for _, t := range k.Requests {
			fewest, rounds, most := t.RoundsBetween()
			fmt.Fprintf(out, "BenchmarkRequest/%s\t1", name)
			if k.Name != recording.UnknownHandler { // whose time is that of no one thing
				fmt.Fprintf(out, "\t%d ns/op", t.Elapsed.Nanoseconds())
			}
			fmt.Fprintf(out, "\t%d rounds/op\t%d waits\t%d min-rounds/op\t%d max-rounds/op\n",
				rounds, len(t.Waits), fewest, most)
		}
	}
	if r.damaged {
		fmt.Fprint(out, benchDamaged)
	}
	return out.Flush()
}

// benchName makes one word of the name of a kind. It has no #, which is left for
// telling apart names that come out the same.
func benchName(kind string) string {
	name := strings.Map(func(r rune) rune {
		if r == ' ' || r == '#' || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, kind)
	// An ending such as -8 would be taken for GOMAXPROCS.
	if _, suffix := benchfile.SplitProcs(name); suffix != "" || name == "" {
		name += "_"
	}
	return name
}
