package tracereport

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// benchHeader declares rounds/op and waits as package waittest does.
const benchHeader = "pkg: " + benchfile.RecordedPackage + `
Unit rounds/op assume=exact better=lower
Unit waits assume=exact better=lower threshold=100%
`

// benchDamaged fails the run as go test would. A request that has lost waits
// would pass a gate as one that got better.
const benchDamaged = "FAIL\t" + benchfile.RecordedPackage + "\t[a file is cut off or damaged, or lacks times]\n"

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
		for _, i := range spread(len(k.Requests)) {
			t := k.Requests[i]
			fmt.Fprintf(out, "BenchmarkRequest/%s\t1\t%d ns/op\t%d rounds/op\t%d waits\n",
				name, t.Elapsed.Nanoseconds(), t.Rounds(), len(t.Waits))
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

// spread returns the numbers below n in an order that keeps low and high ones
// mixed. Real requests come in slow and fast spells, and a reader of benchmarks
// takes such a step in the samples for two runs in one file.
func spread(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(bits.Reverse(uint(i)), bits.Reverse(uint(j))) })
	return order
}
