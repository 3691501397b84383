package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// A pair is a benchmark on both sides. One of them may be nil.
type pair struct{ before, after *benchmark }

// pairUp returns the new benchmarks in order, then the old ones that are left.
func pairUp(before, after *Side) []pair {
	olds, news := before.byPackage(), after.byPackage()
	// A run without "pkg:" lines calls its packages something else, or nothing.
	shared := slices.ContainsFunc(after.benchmarks, func(b *benchmark) bool { return olds[b.Package] != nil })
	if !shared && (!before.hasImportPaths() || !after.hasImportPaths()) {
		olds = map[string][]*benchmark{"": before.uniquelyNamed()}
		news = map[string][]*benchmark{"": after.uniquelyNamed()}
	}
	partner, taken := map[*benchmark]*benchmark{}, map[*benchmark]bool{}
	for pkg, benchmarks := range news {
		for _, p := range matchNames(olds[pkg], benchmarks) {
			partner[p.after] = p.before
			taken[p.before] = true
		}
	}
	var pairs []pair
	for _, b := range after.benchmarks {
		pairs = append(pairs, pair{partner[b], b})
	}
	for _, b := range before.benchmarks {
		if !taken[b] {
			pairs = append(pairs, pair{b, nil})
		}
	}
	return pairs
}

func (s *Side) byPackage() map[string][]*benchmark {
	m := map[string][]*benchmark{}
	for _, b := range s.benchmarks {
		m[b.Package] = append(m[b.Package], b)
	}
	return m
}

func (s *Side) hasImportPaths() bool {
	return slices.ContainsFunc(s.benchmarks, func(b *benchmark) bool { return b.imported })
}

// uniquelyNamed returns the benchmarks that can be told by their names alone.
func (s *Side) uniquelyNamed() []*benchmark {
	count := map[string]int{}
	for _, b := range s.benchmarks {
		count[b.Name]++
	}
	return slices.DeleteFunc(slices.Clone(s.benchmarks), func(b *benchmark) bool { return count[b.Name] > 1 })
}

// matchNames pairs the benchmarks of one package, whatever their -N suffixes.
//
// One name cannot show whether "-16" is GOMAXPROCS or a size, because go test
// prints no suffix for 1. So a suffix is dropped only if all the names of its
// side have it, and only if more of them then find a partner.
func matchNames(olds, news []*benchmark) []pair {
	var best []pair
	for _, oldSuffix := range possibleSuffixes(olds) {
		byName := make(map[string]*benchmark, len(olds))
		for _, b := range olds {
			byName[strings.TrimSuffix(b.Name, oldSuffix)] = b
		}
		for _, newSuffix := range possibleSuffixes(news) {
			var pairs []pair
			for _, b := range news {
				if old := byName[strings.TrimSuffix(b.Name, newSuffix)]; old != nil {
					pairs = append(pairs, pair{old, b})
				}
			}
			if len(pairs) > len(best) {
				best = pairs
			}
			if len(best) == min(len(olds), len(news)) {
				return best
			}
		}
	}
	return best
}

func possibleSuffixes(benchmarks []*benchmark) []string {
	shared := ""
	for i, b := range benchmarks {
		_, suffix := benchfile.SplitProcs(b.Name)
		if suffix == "" || i > 0 && suffix != shared {
			return []string{""}
		}
		shared = suffix
	}
	return []string{"", shared}
}

// machines says how the machines of a complete pair differ, or returns "".
func (p pair) machines() string {
	how := cmp.Or(p.before.mixed, p.after.mixed, p.before.machine.differs(p.after.machine))
	if how != "" || p.before.Name == p.after.Name {
		return how
	}
	// Under the header of go test, no suffix means 1. Without it, nobody said.
	procs := func(b, other *benchmark) string {
		_, suffix := benchfile.SplitProcs(b.Name)
		otherStem, _ := benchfile.SplitProcs(other.Name)
		switch {
		case otherStem != b.Name:
			return strings.TrimPrefix(suffix, "-")
		case b.machine != machine{}:
			return "1"
		}
		return ""
	}
	was, is := procs(p.before, p.after), procs(p.after, p.before)
	if was == "" || is == "" {
		return ""
	}
	return "GOMAXPROCS " + was + " against " + is
}
