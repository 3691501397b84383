package compare

import (
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// A Direction says which way a unit is better.
type Direction int

// The directions. Their values are the sign of an improvement.
const (
	Lower   Direction = -1
	Unknown Direction = 0
	Higher  Direction = +1
)

// String returns "lower" or "higher", as a Unit line spells them, or "".
func (d Direction) String() string {
	switch d {
	case Lower:
		return "lower"
	case Higher:
		return "higher"
	}
	return ""
}

// A Unit is what is known of a unit of measurement.
type Unit struct {
	Name   string // tidied, such as "sec/op"
	Better Direction
	Exact  bool // it has no noise
	Timed  bool // it is a time or a rate, and so depends on the machine
	// OwnThreshold is the fraction that its Unit line lets it get worse by, or nil.
	OwnThreshold *float64
}

// wordPattern matches any of some words in a unit, as "ms" in "p99-ms".
func wordPattern(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[-_*.])(?:` + words + `)(?:$|[-_*.])`)
}

var (
	timeWord = wordPattern(`[nuµμm]?s|[nuµμm]?secs?|(?:nano|micro|milli)?seconds?|minutes?|hours?`)
	sizeWord = wordPattern(`(?:[kKMGT]i?)?B|[bB]ytes?|allocs`)
	rateWord = regexp.MustCompile(`(?i)(?:^|[-_*.])(?:[fqrt]ps|iops|[kmg]?bps|[kmgt]?flops)$`)
	per      = strings.NewReplacer("-per-", "/", "_per_", "/")
)

// UnitOf describes a unit from its Unit lines, or else from its name: rates are
// better higher; times, sizes and anything per operation are better lower.
func UnitOf(name string, metadata benchfmt.UnitMetadataMap) Unit {
	_, name = benchunit.Tidy(1, name)
	u := Unit{Name: name}
	amount, each, _ := strings.Cut(per.Replace(name), "/")
	isTime, isRate := timeWord.MatchString(amount), rateWord.MatchString(amount)
	perOp := false
	for word := range strings.SplitSeq(each, "/") {
		isRate = isRate || timeWord.MatchString(word) || word == "min"
		perOp = perOp || word == "op"
	}
	u.Timed = isTime || isRate
	switch {
	case metadata.Get(name, "better") != nil:
		u.Better = Direction(metadata.GetBetter(name))
	case isTime && isRate:
		// A share of the time, which may be good or bad.
	case isRate:
		u.Better = Higher
	case isTime, perOp, sizeWord.MatchString(amount):
		u.Better = Lower
	}
	if assume := metadata.Get(name, "assume"); assume != nil {
		u.Exact = assume.Value == "exact"
	}
	if threshold := metadata.Get(name, "threshold"); threshold != nil {
		if fraction, err := benchfile.ParseThreshold(threshold.Value); err == nil {
			u.OwnThreshold = &fraction
		}
	}
	return u
}
