package gate

import (
	"fmt"
	"slices"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/benchfile"
	"github.com/waitbench/waitbench/internal/compare"
)

// minSavedTimes is the fewest samples of a time from which noise can be told.
const minSavedTimes = 5

// A Saved is a run that was read from a file.
type Saved struct {
	Side
	*benchfile.Run
}

// JudgeSaved judges two saved runs with the [unpaired] test. Whatever is wrong
// with either of them is trouble.
func (g *Gate) JudgeSaved(before, after *Saved) *Report {
	units, conflicts := benchfile.MergeUnits(before.Run, after.Run)
	faults := slices.Concat(before.Faults(), after.Faults(), conflicts, g.mixed(before, units), g.mixed(after, units))
	if s := killed(before, after); s != nil {
		faults = append(faults, fmt.Sprintf("%s:%d: the run stops without the PASS that the other one ends with, "+
			"so it may have been killed; run it again, and save all of its output", s.File, s.EndLine))
	}

	r := &Report{Old: before.Label, New: after.Label}
	if before.Results > 0 && after.Results > 0 {
		r = g.judge(&before.Side, &after.Side, units, unpaired, minSavedTimes)
	}
	if before.Ending != benchfile.Passed && after.Ending == benchfile.Stopped {
		r.Note("neither run ends with PASS, so a run that was killed cannot be told from a whole one")
	}
	troubles := make([]Trouble, len(faults))
	for i, fault := range faults {
		troubles[i].Message = fault
	}
	r.troubles = append(troubles, r.troubles...)
	if r.judged() == 0 && len(r.Budgets) == 0 && r.Verdict() == Pass {
		r.Trouble("nothing was judged: "+
			"the runs share no benchmark with a unit that has a direction and is not ignored", "")
	}
	return r
}

// killed returns the run that seems to have been killed, or nil. Two files without
// an ending were both trimmed, and a baseline may well be kept as bare results.
func killed(before, after *Saved) *Saved {
	switch {
	case before.Results == 0 || after.Results == 0:
		return nil
	case before.Ending == benchfile.Passed && (after.Ending == benchfile.Stopped || after.Ending == benchfile.Unmarked):
		return after
	case before.Ending == benchfile.Stopped && after.Ending == benchfile.Passed:
		return before
	}
	return nil
}

// mixed describes the benchmarks of s whose samples come from different runs or
// packages, where that could hide a regression.
func (g *Gate) mixed(s *Saved, units benchfmt.UnitMetadataMap) []string {
	return s.Mixed(func(m benchfile.Mix) bool {
		b := s.byID[ID{benchfile.Package(m.Result()), m.Name.String()}]
		isRounding := m.Unit == "B/op" && m.High.Median-m.Low.Median < fewBytes
		return g.Rule(b.result(), compare.UnitOf(m.Unit, units)).Judged() && !g.Accept.Matches(b.ID) && !isRounding
	})
}
