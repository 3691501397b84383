package gate

import (
	"fmt"
	"math"

	"github.com/waitbench/waitbench/internal/benchfile"
)

// isRecorded reports whether the samples of a benchmark are requests from a recording.
func (id ID) isRecorded() bool { return id.Package == benchfile.RecordedPackage }

// asRecorded adapts a weighed row to samples that are recorded requests.
//
// No flag can ask for more of those, and real traffic has rare kinds. So a time
// with too few samples is unclear rather than trouble, and the exact units still
// decide. But if it looks worse, it does not pass.
func (r Row) asRecorded() Row {
	r.remedy = "record more such requests, or let it through with -accept"
	if !r.Rule.Timed || min(len(r.Old), len(r.New)) >= minSavedTimes {
		return r
	}
	r.Status, r.Low, r.High = Unclear, math.Inf(-1), math.Inf(+1)
	tooFew := fmt.Sprintf("a time needs at least %d requests a side", minSavedTimes)
	if r.Rule.exceeded(r.Change) {
		r.doubt = "it looks slower, but " + tooFew
	} else {
		r.Reason = tooFew + " to be judged"
	}
	return r
}
