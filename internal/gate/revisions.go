package gate

import (
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"
)

// doubtLimit is the number of thresholds beyond which an estimate that could
// have been sampled further does not pass.
const doubtLimit = 2

// A Measurement is all that was found by running two revisions.
type Measurement struct {
	Old, New   string // the labels of the sides
	Units      benchfmt.UnitMetadataMap
	Benchmarks []*Benchmark
	Facts      []Fact
	Troubles   []Trouble // that concern no one benchmark
	Notes      []string

	BaseHasBenchmarks bool          // that the user selected, whether or not they run
	Elsewhere         int           // how many benchmarks other shards compare
	Spent             time.Duration // on sampling
	SampleTime        time.Duration // the length of a short run
}

// A Fact says why a benchmark could not be compared.
type Fact struct {
	ID
	Kind    FactKind
	Failure Trouble // for the kinds that fail
}

// A FactKind is a reason that a benchmark could not be compared.
type FactKind int

// The kinds of fact.
const (
	Deleted     FactKind = iota // it is gone from the source, or its function runs others instead
	NeverRan                    // it runs on neither side
	Skips                       // it ran in the base, and skips now
	NotRun                      // it ran in the base, its function is still in the source, and none of that is compared
	FailsInBase                 // the base does not build, or fails to run it
	Fails                       // in the working tree
	NotReached                  // the budget ran out before it
)

// Needs returns the benchmarks that further samples would help to judge.
func (g *Gate) Needs(m *Measurement) map[ID]Need {
	needs := map[ID]Need{}
	unjudged := map[ID]bool{}
	r := g.judgeRounds(m, false)
	for _, row := range r.Rows {
		if row.need.any() {
			needs[row.ID] = needs[row.ID].and(row.need)
		}
		unjudged[row.ID] = unjudged[row.ID] || row.Status == Unjudged
	}
	failed := r.count(Regressed) > 0
	for _, b := range m.Benchmarks {
		need := needs[b.ID].and(g.budgetNeed(b, m.Units))
		if b.Glance && unjudged[b.ID] {
			need = Need{Long: true, Urgency: Owed} // a unit may take a longer run to appear
		}
		if failed {
			need = need.afterFailure()
		}
		need.Short = need.Short && len(b.Short) < maxPairs
		need.Long = need.Long && len(b.Long) < maxPairs
		needs[b.ID] = need
		if !need.any() {
			delete(needs, b.ID)
		}
	}
	return needs
}

// budgetNeed returns what a policy's budgets need: a median of long runs.
func (g *Gate) budgetNeed(b *Benchmark, units benchfmt.UnitMetadataMap) Need {
	t := g.newTrial(units, 1)
	result := b.Long[0].New[0]
	for _, v := range result.Values {
		unit := t.unit(v.Unit)
		covers := func(limit budget) bool { return limit.matches(result, unit.Name) }
		tooFew := b.Glance || unit.Timed && len(b.Long) < minToPass
		if tooFew && !unit.Exact && slices.ContainsFunc(g.Policy.Budgets, covers) {
			return Need{Long: true, Urgency: Owed}
		}
	}
	return Need{}
}

func (g *Gate) judgeRounds(m *Measurement, final bool) *Report {
	var before, after Side
	byID := map[ID]*Benchmark{}
	for _, b := range m.Benchmarks {
		byID[b.ID] = b
		for _, round := range b.Long {
			for _, result := range round.Old {
				before.Add(result)
			}
			for _, result := range round.New {
				after.Add(result)
			}
		}
	}
	weigh := func(c Cell, n int) Row { return weighRounds(byID[c.ID], c, n, final) }
	return g.judge(&before, &after, m.Units, weigh, 1)
}

// JudgeRevisions returns the report on a finished measurement. It passes only
// if every benchmark of the base was compared, was deleted, or is let through by name.
func (g *Gate) JudgeRevisions(m *Measurement) *Report {
	r := g.judgeRounds(m, true)
	r.Old, r.New = m.Old, m.New
	r.troubles = append(slices.Clone(m.Troubles), r.troubles...)
	r.notes = append(slices.Clone(m.Notes), r.notes...)
	broken := map[ID]bool{}
	for _, fact := range m.Facts {
		broken[fact.ID] = fact.Kind == FailsInBase
	}
	for _, row := range r.Rows {
		switch {
		case row.Status == Unclear:
			row.doubt, row.remedy = doubtAbout(row), m.remedy(len(row.Old))
		case row.Status == Added && broken[row.ID]:
			row.Status = Shown
		}
	}
	letThrough := false
	for _, fact := range m.Facts {
		row := g.factRow(fact)
		row.remedy = m.remedy(0)
		r.Rows = append(r.Rows, row)
		letThrough = letThrough || row.Status == Accepted || g.Removed.Matches(fact.ID)
	}

	idle := r.judged() == 0 && len(r.Budgets) == 0 && m.Elsewhere == 0
	if idle && m.BaseHasBenchmarks && !letThrough && r.Verdict() == Pass {
		r.Trouble("nothing was judged, although the base has benchmarks; name those that are gone on purpose "+
			"with -removed, and check that the others have a unit with a direction that is not ignored", "")
	}
	return r
}

const outOfTime = "the budget ran out before it could be judged"

// doubtAbout says why an unclear row must not pass, or returns "".
func doubtAbout(row *Row) string {
	switch {
	case row.need.Urgency == Owed && len(row.Old) < minToPass:
		return outOfTime
	case row.looksBeyond(doubtLimit):
		return "looks worse by over twice the threshold, but noise leaves that unproven"
	}
	return ""
}

// remedy names the flag and the value that would settle a row with n samples.
func (m *Measurement) remedy(n int) string {
	if n >= maxPairs {
		return fmt.Sprintf("to settle it, run again with -benchtime %v", max(10*m.SampleTime, 2*time.Second))
	}
	// A range narrows with the square root of the time, so this halves it.
	budget := max(4*m.Spent, time.Duration(len(m.Benchmarks)+len(m.Facts))*5*time.Second, time.Minute)
	return fmt.Sprintf("to settle it, run again with -budget %.0fs", budget.Round(10*time.Second).Seconds())
}

func (g *Gate) factRow(f Fact) *Row {
	row := &Row{Cell: Cell{ID: f.ID}, Evidence: estimate(math.NaN(), math.NaN(), Unjudged)}
	result := &benchfmt.Result{Name: benchfmt.Name(f.Name)}
	result.SetConfig("pkg", f.Package)
	const onPurpose = "; if that is on purpose, name it with -removed"
	switch {
	case f.Kind == Fails:
		row.Reason = "fails in the working tree: " + f.Failure.Message
		row.output = f.Failure.Output
	case f.Kind == Deleted:
		row.Status = Removed
	case f.Kind == NeverRan:
		row.Status, row.Reason = Ignored, "skipped, or left out by TestMain or a build tag"
	case g.ignores(result):
		row.Status = Ignored
	case f.Kind == NotReached:
		row.Status = Unclear
		row.doubt = outOfTime
	case f.Kind == FailsInBase && g.Accept.Matches(f.ID):
		row.Status, row.Reason = Accepted, "not compared, because it is broken in the base"
	case f.Kind == FailsInBase:
		row.Reason = "cannot be compared, because it is broken in the base: " + f.Failure.Message +
			"; if this change repairs it, let it through by name with -accept"
		row.output = f.Failure.Output
		row.brokenInBase = true
	case g.Removed.Matches(f.ID):
		row.Status = Removed
	case f.Kind == Skips:
		row.Reason = "ran in the base and skips now" + onPurpose
	default:
		row.Reason = "ran in the base and does not now, although its function is still in the source; " +
			"see to TestMain, build tags and the names of its sub-benchmarks" + onPurpose
	}
	return row
}
