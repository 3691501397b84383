package gate

import (
	"fmt"
	"math"
	"slices"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// isRecorded reports whether the samples of a benchmark are requests from a recording.
func (t *trial) isRecorded(b *benchmark) bool {
	return slices.ContainsFunc(b.units, func(s samples) bool { return benchfile.MarksRecording(t.metadata, s.unit) })
}

// A leeway is how far timing alone may move a figure of a recorded request, as
// it does the rounds of a pool of workers.
type leeway struct {
	low, high float64
	waits     float64 // how many the figure is made of
}

// leeway returns that of a unit, from the units that have min- and max- before
// its name. It is zero if there are none.
func (b *benchmark) leeway(unit string) leeway {
	low, high := b.values("min-"+unit), b.values("max-"+unit)
	if low == nil || high == nil {
		return leeway{}
	}
	return leeway{median(low), median(high), median(b.values("waits"))}
}

// mayBeTiming reports whether timing alone could make the two sides differ, or hide that they do.
func (c Cell) mayBeTiming() bool {
	was, is := c.oldLeeway, c.newLeeway
	return (was.low < was.high || is.low < is.high) && is.low <= was.high && was.low <= is.high
}

// asRecorded adapts a weighed row to samples that are recorded requests.
//
// No flag can ask for more of those, and real traffic has rare kinds. So a figure
// that too few of them cannot settle is unclear rather than trouble, and the
// others still decide. But if it looks worse, it does not pass.
func (r Row) asRecorded() Row {
	r.remedy = "record more such requests, or let it through with -accept"
	if min(len(r.Old), len(r.New)) >= minSavedTimes || !r.Rule.Timed && !r.mayBeTiming() {
		return r
	}
	what, looks, suspect := "a time", "it looks slower", r.Rule.exceeded(r.Change)
	if !r.Rule.Timed {
		what, looks = r.Rule.Name+" that depends on timing", "it looks worse"
		suspect = suspect && !r.looksLikeLuck()
	}
	tooFew := fmt.Sprintf("%s needs at least %d requests a side", what, minSavedTimes)
	r.Status, r.Low, r.High = Unclear, math.Inf(-1), math.Inf(+1)
	if suspect {
		r.doubt = looks + ", but " + tooFew
	} else {
		r.Reason = tooFew + " to be judged"
	}
	return r
}

// looksLikeLuck reports whether the part of the figure that owes nothing to timing is no
// worse, and the old code could have given the rest: it is within the old leeway, or
// that too depended on timing, and there are no more waits.
func (r Row) looksLikeLuck() bool {
	was, is := r.oldLeeway, r.newLeeway
	return is.low <= was.low && (r.is <= was.high || was.low < was.high && is.waits <= was.waits)
}
