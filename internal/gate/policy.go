package gate

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchproc"
	"golang.org/x/perf/benchunit"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/waitbench/waitbench/internal/compare"
)

// A Policy is the contents of a policy file. docs/gate.md describes the format.
type Policy struct {
	Threshold *Percent   `toml:"threshold"`
	Rules     []override `toml:"rule"`
	Budgets   []budget   `toml:"budget"`
}

// A selector picks benchmarks and a unit. What it leaves out, it picks all of.
type selector struct {
	Filter *filter `toml:"filter"`
	Unit   string  `toml:"unit"`
}

// An override changes the [Rule] of what it selects. Later ones win.
type override struct {
	selector
	Threshold *Percent   `toml:"threshold"`
	Better    *direction `toml:"better"`
	Ignore    *bool      `toml:"ignore"`
}

// A budget bounds the median of the new samples.
type budget struct {
	selector
	Max *amount `toml:"max"`
	Min *amount `toml:"min"`
}

// ReadPolicy reads a policy file.
func ReadPolicy(file string) (Policy, error) {
	f, err := os.Open(file)
	if err != nil {
		return Policy{}, err
	}
	defer f.Close()
	var p Policy
	text := transform.NewReader(f, unicode.BOMOverride(transform.Nop))
	err = toml.NewDecoder(text).DisallowUnknownFields().Decode(&p)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return p, fmt.Errorf("%s:%d: unknown key %q; a policy has threshold, "+
			"[[rule]] with filter, unit, threshold, better and ignore, and [[budget]] with filter, unit, max and min",
			file, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return p, fmt.Errorf("%s:%d: %s", file, line, strings.TrimPrefix(bad.Error(), "toml: "))
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", file, err)
	}
	for i, r := range p.Rules {
		if err := r.check(); err != nil {
			return p, fmt.Errorf("%s: rule %d %w", file, i+1, err)
		}
	}
	for i, b := range p.Budgets {
		if err := b.check(); err != nil {
			return p, fmt.Errorf("%s: budget %d (%v) %w", file, i+1, b.selector, err)
		}
	}
	return p, nil
}

func (s selector) matches(result *benchfmt.Result, unit string) bool {
	if _, want := benchunit.Tidy(1, s.Unit); s.Unit != "" && want != unit {
		return false
	}
	if s.Filter == nil {
		return true
	}
	// A filter may name the unit too, as it is tidied or as go test prints it.
	value := benchfmt.Value{Unit: unit, OrigUnit: untidy.Replace(unit)}
	one := &benchfmt.Result{Config: result.Config, Name: result.Name, Values: []benchfmt.Value{value}}
	match, _ := s.Filter.query.Match(one)
	return match.Any()
}

var untidy = strings.NewReplacer("sec/", "ns/", "B/s", "MB/s")

func (s selector) String() string {
	text := "every benchmark"
	if s.Filter != nil {
		text = "filter " + s.Filter.text
	}
	if s.Unit != "" {
		text += ", unit " + s.Unit
	}
	return text
}

// check catches a table in place of a string, which the decoder lets through.
func (s selector) check() error {
	if s.Filter != nil && s.Filter.query == nil {
		return errors.New("needs a string for its filter")
	}
	return nil
}

func (b budget) check() error {
	if b.Unit == "" {
		return errors.New(`needs a unit, such as unit = "ns/op"`)
	}
	isTable := func(a *amount) bool { return a != nil && a.text == "" } // as in selector.check
	if b.Max == nil && b.Min == nil || isTable(b.Max) || isTable(b.Min) {
		return errors.New("needs max or min")
	}
	_, unit := benchunit.Tidy(1, b.Unit)
	measures, _, _ := strings.Cut(unit, "/")
	for _, a := range []*amount{b.Max, b.Min} {
		if a != nil && a.base != "" && !strings.Contains("-"+measures+"-", "-"+a.base+"-") {
			return fmt.Errorf("has the limit %q, which does not fit its unit; write a plain number of %s",
				a.text, b.Unit)
		}
	}
	return b.selector.check()
}

type filter struct {
	query *benchproc.Filter
	text  string
}

func (f *filter) UnmarshalText(text []byte) (err error) {
	f.text = string(text)
	if f.query, err = benchproc.NewFilter(f.text); err != nil {
		return fmt.Errorf("a filter is written as for -filter, such as \".name:Encode\": %w", err)
	}
	return nil
}

type direction struct{ compare.Direction }

func (d *direction) UnmarshalText(text []byte) error {
	switch string(text) {
	case "lower":
		d.Direction = compare.Lower
	case "higher":
		d.Direction = compare.Higher
	default:
		return fmt.Errorf(`better is "lower" or "higher", not %q`, text)
	}
	return nil
}

// An amount is a number in the budget's own unit, or a time or size such as
// "600ms" or "4KiB".
type amount struct {
	text  string
	value float64
	base  string // "sec" or "B" if value is in that; empty for a plain number
}

var (
	amountText = regexp.MustCompile(`^(.*?\d)\s*([a-zA-Zµμ]*)(?:/s)?$`)
	suffixes   = map[string]struct {
		factor float64
		base   string
	}{
		"":   {1, ""},
		"ns": {1e-9, "sec"}, "ms": {1e-3, "sec"}, "s": {1, "sec"},
		"us": {1e-6, "sec"}, "µs": {1e-6, "sec"}, "μs": {1e-6, "sec"}, // the micro sign, and the Greek letter
		"B": {1, "B"}, "kB": {1e3, "B"}, "MB": {1e6, "B"}, "GB": {1e9, "B"},
		"KiB": {1 << 10, "B"}, "MiB": {1 << 20, "B"}, "GiB": {1 << 30, "B"},
	}
)

func (a *amount) UnmarshalText(text []byte) error {
	if m := amountText.FindStringSubmatch(string(text)); m != nil {
		v, err := strconv.ParseFloat(strings.ReplaceAll(m[1], "_", ""), 64)
		if suffix, ok := suffixes[m[2]]; ok && err == nil && !math.IsInf(v, 0) {
			*a = amount{string(text), v * suffix.factor, suffix.base}
			return nil
		}
	}
	return fmt.Errorf(`limit %q is not a number, a time such as "600ms" or a size such as "4KiB"`, text)
}

// in returns the amount in the tidied form of unit.
func (a *amount) in(unit string) float64 {
	if a.base != "" {
		return a.value
	}
	v, _ := benchunit.Tidy(a.value, unit)
	return v
}
