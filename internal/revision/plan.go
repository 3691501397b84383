package revision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/revision/checkout"
	"github.com/waitbench/waitbench/internal/testbin"
)

// A planner decides, for each benchmark of either side, whether it is to be
// sampled or why it cannot be.
type planner struct {
	*Comparison
	cpu         string
	surveys     map[*pkg]*survey
	names       map[string]string // the place that has taken each name for a package
	seen        int               // benchmarks that run in the working tree, over all shards
	hiddenTests bool              // see [Comparison.hasHiddenTests]
}

// plan runs every benchmark once. It records the facts, and keeps this shard's
// part of what is to be sampled.
func (c *Comparison) plan(ctx context.Context, functions []function) {
	p := planner{Comparison: c, names: map[string]string{}, hiddenTests: c.hasHiddenTests()}
	cpus := c.CPUs
	if len(cpus) == 0 {
		cpus = []string{""}
	}
	for _, cpu := range cpus {
		p.cpu = cpu
		p.surveys = map[*pkg]*survey{}
		for i, f := range functions {
			c.Progress(i, len(functions), "trying "+f.name)
			p.add(f, p.surveyOf(ctx, f.old), p.surveyOf(ctx, f.new))
		}
	}
	isFinding := func(f gate.Fact) bool { return f.Kind != gate.NeverRan }
	if p.seen == 0 && len(c.found.Troubles) == 0 && !slices.ContainsFunc(c.found.Facts, isFinding) {
		c.trouble(gate.Trouble{Message: fmt.Sprintf("no benchmark in %s matches -bench %s and runs; "+
			"check the packages, -bench and -tags", strings.Join(c.Packages, " "), c.Bench)})
	}
}

func (p *planner) surveyOf(ctx context.Context, of *pkg) *survey {
	if p.surveys[of] == nil {
		s := p.survey(ctx, of, p.cpu)
		p.surveys[of] = s
		if s.err != nil && of.built() && p.new.packages[of.place] == of {
			p.trouble(failure(p.relative(of.place)+" fails in the working tree", s.err))
		}
	}
	return p.surveys[of]
}

// packageName returns what the report calls a package: its import path or,
// where two modules share one, its directory.
func (p *planner) packageName(of *pkg) string {
	taken := p.names[of.importPath]
	if of.importPath == "" || taken != "" && taken != of.place {
		return "./" + p.relative(of.place)
	}
	p.names[of.importPath] = of.place
	return of.importPath
}

// add plans the benchmarks of one function, given the surveys of its packages.
func (p *planner) add(f function, was, is *survey) {
	if is.err != nil {
		return // that is trouble already
	}
	fp := functionPlan{
		planner: p, f: f, pkgName: p.packageName(cmp.Or(f.new, f.old)),
		was: was.of(f.name), is: is.of(f.name),
	}
	compared := fp.addRunning()
	fp.addMissing(compared)
	fp.addIdle()
}

// A functionPlan plans one function. Its surveys hold nothing of any other.
type functionPlan struct {
	*planner
	f       function
	pkgName string
	was, is *survey
}

func (p functionPlan) record(name string, kind gate.FactKind, err error) {
	p.fact(gate.ID{Package: p.pkgName, Name: strings.TrimPrefix(name, "Benchmark")}, kind, err)
}

// addRunning plans what runs or fails in the working tree, and reports whether
// any of it is compared.
func (p functionPlan) addRunning() (compared bool) {
	for _, l := range p.is.leaves {
		if p.is.failure(l.name) != nil {
			continue
		}
		b := &benchmark{leaf: l, cpu: p.cpu, new: p.f.new}
		b.ID = gate.ID{Package: p.pkgName, Name: l.title()}
		if err := p.baseFault(l); err != nil {
			p.fact(b.ID, gate.FailsInBase, err)
		} else if p.was.has(l) {
			b.old = p.f.old
			compared = true
		}
		p.keep(b)
	}
	for _, name := range slices.Sorted(maps.Keys(p.is.failures)) {
		p.record(name, gate.Fails, p.is.failures[name])
	}
	if compared && p.f.old.place != p.f.new.place {
		p.noteOnce(fmt.Sprintf("benchmarks that moved from %s to %s are compared with themselves",
			p.f.old.importPath, p.pkgName))
	}
	return compared
}

// baseFault returns why the base does not run a benchmark that it may well have, or nil.
func (p functionPlan) baseFault(l leaf) error {
	old := p.f.old
	switch {
	case old == nil && p.hiddenTests:
		return errors.New("it may have moved in from outside the sparse checkout; add its old folder to that")
	case p.was.failure(l.name) != nil:
		return p.was.failure(l.name)
	case p.was.has(l):
		return nil
	case p.missingNear(p.f.new) != nil:
		return p.missingNear(p.f.new)
	case old == nil || !old.source.builds(p.f.name):
		return nil
	case lookUp(p.was.skipped, l.name) || !p.was.started[p.f.name]:
		return errors.New("it is skipped there; see that it needs no file that is untracked or not fetched")
	}
	return nil
}

// missingNear returns an error if the base goes without a file in a package's
// directory, or without the submodule that holds it. What looks new may not be.
func (p *planner) missingNear(of *pkg) error {
	for _, path := range slices.Sorted(maps.Keys(p.checkout.Missing)) {
		if checkout.Within(of.place, path) || checkout.Within(path, of.place) {
			return errors.New(p.checkout.Missing[path])
		}
	}
	return nil
}

// addMissing plans what ran or failed in the base, and gives no result now.
func (p functionPlan) addMissing(anyCompared bool) {
	var missing []string
	for _, l := range p.was.leaves {
		if !p.is.has(l) {
			missing = append(missing, l.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.was.failures)) {
		if !p.is.hasWithin(name) && !p.was.hasWithin(name) {
			missing = append(missing, name)
		}
	}
	for _, name := range missing {
		switch {
		case p.is.failure(name) != nil || p.is.failsWithin(name): // addRunning has recorded that
		case lookUp(p.is.skipped, name):
			p.record(name, gate.Skips, nil)
		case anyCompared || p.isDeleted():
			p.record(name, gate.Deleted, nil)
		default:
			p.record(name, gate.NotRun, nil)
		}
	}
}

func (p functionPlan) isDeleted() bool {
	return p.f.new == nil && !p.new.at(p.f.old.place).source.garbled
}

// addIdle plans what gives no result on either side.
func (p functionPlan) addIdle() {
	for _, name := range slices.Sorted(maps.Keys(p.is.skipped)) {
		if !p.was.hasWithin(name) && !p.was.failsWithin(name) {
			p.record(name, gate.NeverRan, nil)
		}
	}
	old := p.f.old
	if old == nil || !testbin.Selects(p.Bench, p.Skip, p.f.name) {
		return
	}
	// A function that starts and does nothing has no sub-benchmark that -bench selects.
	empty := p.was.started[p.f.name] && len(p.was.leaves)+len(p.was.skipped)+len(p.was.failures) == 0
	p.found.BaseHasBenchmarks = p.found.BaseHasBenchmarks || !empty
	switch {
	case p.was.started[p.f.name] || len(p.is.leaves)+len(p.is.failures) > 0: // it is not idle
	case p.isDeleted():
		p.record(p.f.name, gate.Deleted, nil)
	case p.was.err != nil && old.source.builds(p.f.name):
		p.record(p.f.name, gate.FailsInBase, p.was.err) // nothing says whether it would have run
	case !p.is.started[p.f.name]:
		p.record(p.f.name, gate.NeverRan, nil)
	}
}

// keep takes a benchmark for sampling, if it falls to this shard.
func (p *planner) keep(b *benchmark) {
	switch {
	case p.seen%p.Shards == p.Shard-1:
		p.benchmarks = append(p.benchmarks, b)
	case b.old != nil:
		p.found.Elsewhere++
	}
	p.seen++
}

func (p *planner) noteOnce(message string) {
	if !slices.Contains(p.found.Notes, message) {
		p.note("%s", message)
	}
}

// fact records why a benchmark is not compared. err is nil unless it fails.
func (c *Comparison) fact(id gate.ID, kind gate.FactKind, err error) {
	f := gate.Fact{ID: id, Kind: kind}
	if err != nil {
		f.Failure = failure("", err)
	}
	if !slices.Contains(c.found.Facts, f) { // each value of -cpu finds it
		c.found.Facts = append(c.found.Facts, f)
	}
}

// title returns the name for the report. A twin is numbered as a sub-benchmark would be.
func (l leaf) title() string {
	if l.twin == 0 {
		return l.printed
	}
	stem := strings.TrimPrefix(l.name, "Benchmark")
	return fmt.Sprintf("%s#%02d%s", stem, l.twin, strings.TrimPrefix(l.printed, stem))
}
