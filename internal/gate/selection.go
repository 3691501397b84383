package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// maxSelection bounds the bytes of a selection's names and packages, so that
// its line can be pasted. GitLab passes on 2,700 characters of a description.
const maxSelection = 2000

// A Selection is some of a report's benchmarks, in a form that finds them again
// on a machine with any GOMAXPROCS.
type Selection struct {
	Memory   bool // the run reported allocations
	Recorded bool // some are requests from a recording, which no command measures again

	targets []target
	omitted int // benchmarks that there was no room for
}

// A target is one benchmark, or all those of one function.
type target struct {
	pkg   string
	stem  string // the name, less its -N suffix
	whole bool   // stem is a function, with all that is under it
	// suffix is set if it may be part of the name, as in Sum/size-100.
	suffix string
	// twin is set if another benchmark differs from this one only in its suffix.
	twin bool
}

// selection selects ids, of which the first matter most.
func (r *Report) selection(ids []ID) Selection {
	c := takeCensus(r.benchmarks())
	s := fill(ids, c.target)
	if s.omitted == 0 {
		return s
	}
	// A function is shorter than a list of all its sub-benchmarks.
	chosen := map[ID]bool{}
	for _, id := range ids {
		chosen[id] = true
	}
	inPart := map[ID]bool{}
	for _, id := range r.benchmarks() {
		if !chosen[id] {
			inPart[function(id)] = true
		}
	}
	return fill(ids, func(id ID) target {
		if f := function(id); f != id && !inPart[f] {
			return target{pkg: f.Package, stem: f.Name, whole: true}
		}
		return c.target(id)
	})
}

// fill selects as many of ids as there is room for.
func fill(ids []ID, targetOf func(ID) target) Selection {
	var s Selection
	omitted := map[ID]bool{}
	room := maxSelection
	for _, id := range ids {
		t := targetOf(id)
		if slices.Contains(s.targets, t) {
			continue
		}
		size := len(t.pattern()) + len("|")
		if !slices.ContainsFunc(s.targets, func(other target) bool { return other.pkg == t.pkg }) {
			size += len(literal(t.pkg)) + len(`^\s()$|`)
		}
		if size > room {
			omitted[id] = true
			continue
		}
		room -= size
		s.targets = append(s.targets, t)
	}
	s.omitted = len(omitted)
	return s
}

// function returns the benchmark that id is under, or else id.
func function(id ID) ID {
	id.Name, _, _ = strings.Cut(id.Name, "/")
	return id
}

// A census holds what a report's names, taken together, tell about their suffixes.
type census struct {
	procs map[string]bool // suffixes that are surely GOMAXPROCS
	stems map[ID]int      // how many benchmarks have each name, less its suffix
}

func takeCensus(ids []ID) census {
	c := census{map[string]bool{}, map[ID]int{}}
	for _, id := range ids {
		stem, suffix := benchfile.SplitProcs(id.Name)
		c.stems[ID{Package: id.Package, Name: stem}]++
		if function(id) == id { // a function's own name has no dash
			c.procs[suffix] = true
		}
	}
	return c
}

func (c census) target(id ID) target {
	stem, suffix := benchfile.SplitProcs(id.Name)
	t := target{pkg: id.Package, stem: stem, twin: c.stems[ID{Package: id.Package, Name: stem}] > 1}
	if t.twin || !c.procs[suffix] {
		t.suffix = suffix
	}
	return t
}

// Packages returns the packages of the benchmarks. One may be unknown, and "".
func (s Selection) Packages() []string {
	var packages []string
	for _, t := range s.targets {
		if !slices.Contains(packages, t.pkg) {
			packages = append(packages, t.pkg)
		}
	}
	return packages
}

// Bench returns the value for go test's -bench, or "" if nothing is selected.
func (s Selection) Bench() string {
	var branches []string
	for _, t := range s.targets {
		// Package testing matches a name part by part, and before it adds -N.
		branch := "^Benchmark" + strings.ReplaceAll(literal(t.stem), "/", "$/^") + optional(t.suffix) + "$"
		if !slices.Contains(branches, branch) {
			branches = append(branches, branch)
		}
	}
	// It also stops at the first branch that fits. If that is for A/x/y, it takes
	// A/x for a mere parent, and does not measure it.
	slices.SortStableFunc(branches, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return strings.Join(branches, "|")
}

// pattern returns the text of a [Pattern] for the benchmarks. It is one word,
// so that a script can cut it out of its line.
func (s Selection) pattern() string {
	var branches []string
	for _, pkg := range s.Packages() {
		var names []string
		for _, t := range s.targets {
			if t.pkg == pkg {
				names = append(names, t.pattern())
			}
		}
		branch := strings.Join(names, "|")
		if len(names) > 1 {
			branch = "(" + branch + ")"
		}
		if pkg != "" {
			branch = literal(pkg) + `\s` + branch
		}
		branches = append(branches, "^"+branch+"$")
	}
	return strings.Join(branches, "|")
}

func (t target) pattern() string {
	stem := literal(printedName(t.stem))
	switch {
	case t.whole:
		return stem + "/.*"
	case t.twin:
		return stem + cmp.Or(t.suffix, oneProc)
	}
	return stem + optional(t.suffix)
}

func optional(suffix string) string {
	if suffix == "" {
		return ""
	}
	return "(" + suffix + ")?"
}

// literal returns a regular expression for s. It spells in hexadecimal what a
// terminal, Markdown or the expansion of a CI variable would change.
func literal(s string) string {
	var expr strings.Builder
	for _, r := range s {
		if !unicode.IsPrint(r) || strings.ContainsRune(" `<$\ufffd", r) {
			fmt.Fprintf(&expr, `\x{%x}`, r)
		} else {
			expr.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return expr.String()
}
