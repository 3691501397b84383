package suite

import (
	"fmt"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// level is the ratio under which two figures count as the same.
const level = 1.05

// A gain is one row's figure held against another's. Lower figures are better.
type gain struct {
	metric *scenarios.Metric
	ratio  float64 // the other's figure over this one's: under 1 it is a loss
	sure   bool    // the difference is unlikely to be chance
}

// gainOver holds r against another row, if both have a figure that can bear it.
// Either may be nil.
func (r *row) gainOver(other *row, m *scenarios.Metric) (_ gain, ok bool) {
	ours, theirs := r.median(m), other.median(m)
	measured := ours > 0 && theirs > 0 // neither is NaN
	if !measured || r.isInstant(m) || other.isInstant(m) {
		return gain{}, false
	}
	test := r.method().Compare(r.values(m), other.values(m))
	return gain{metric: m, ratio: theirs / ours, sure: test.P <= test.Alpha && test.Warnings == nil}, true
}

// size returns the larger figure over the smaller.
func (g gain) size() float64 { return max(g.ratio, 1/g.ratio) }

func (g gain) isLevel() bool { return g.size() < level }
func (g gain) isWin() bool   { return g.sure && !g.isLevel() && g.ratio > 1 }
func (g gain) isLoss() bool  { return g.sure && !g.isLevel() && g.ratio < 1 }

// String returns the gain in its metric's words, such as "2.0× faster".
func (g gain) String() string {
	if g.isLevel() {
		return "level"
	}
	return times(g.size()) + " " + g.direction()
}

func (g gain) direction() string {
	better, worse := "fewer", "more"
	switch {
	case g.metric == scenarios.Lag || g.metric == scenarios.Late:
		better, worse = "less late", "later"
	case g.metric == scenarios.RSS:
		better, worse = "smaller", "larger"
	case isTime(g.metric):
		better, worse = "faster", "slower"
	}
	if g.ratio > 1 {
		return better
	}
	return worse
}

// result is like String, and short enough for a table of several engines.
func (g gain) result() string {
	switch {
	case g.isLevel():
		return "level"
	case g.ratio > 1:
		return "wins " + times(g.size())
	}
	return "loses " + times(g.size())
}

// cell returns text with the gain's tone.
func (g gain) cell(text string) render.Cell {
	switch {
	case g.isWin():
		return render.Cell{Text: text, Tone: render.Good}
	case g.isLoss():
		return render.Cell{Text: text, Tone: render.Bad}
	case g.isLevel():
		return render.Cell{Text: text, Tone: render.Muted}
	}
	const doubt = "may be chance: the samples are too few, or overlap"
	return render.Cell{Text: text, Tone: render.Muted, Notes: []string{doubt}}
}

// times writes a ratio of 1 or more, to two digits.
func times(ratio float64) string {
	if ratio >= 9.95 {
		return fmt.Sprintf("%.0f×", roundToDigits(ratio, 2))
	}
	return fmt.Sprintf("%.1f×", ratio)
}
