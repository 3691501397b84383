package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	plotWidth   = 200
	plotMargin  = 5
	laneHeight  = 11
	seriesCount = 4 // of colours in the style sheet
)

// bounds returns the least and the greatest finite value.
func (p Plot) bounds() (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, sample := range p {
		for _, v := range sample {
			if !math.IsInf(v, 0) && !math.IsNaN(v) {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
	}
	return lo, hi
}

// axis returns the function that gives the bounds for each of the table's plots.
func (t Table) axis() func(Plot) (lo, hi float64) {
	if !t.SharedAxis {
		return Plot.bounds
	}
	lo, hi := slices.Concat(t.Plots...).bounds()
	return func(Plot) (float64, float64) { return min(lo, 0), hi }
}

// svg draws each sample as a lane of dots. Lanes keep the order of the legend,
// so they can be told apart without their colours.
func (p Plot) svg(lo, hi float64) string {
	if lo > hi {
		return ""
	}
	// The axis spans at least a fifth of the value, or noise would look like change.
	middle := lo/2 + hi/2 // their sum may overflow
	span := max(hi-lo, math.Abs(middle)/5, math.SmallestNonzeroFloat64)

	svg := fmt.Appendf(nil, `<svg viewBox="0 0 %d %d" aria-hidden="true">`, plotWidth, laneHeight*len(p))
	for lane, sample := range p {
		// One path of round dots, not an element each, keeps a long page light.
		svg = fmt.Appendf(svg, `<path class="s%d" d="`, lane%seriesCount)
		dot := " " + strconv.Itoa(lane*laneHeight+laneHeight/2) + "h0"
		var drawn [plotWidth]bool
		for _, v := range sample {
			x := plotWidth/2 + (v-middle)/span*(plotWidth-2*plotMargin)
			if x >= 0 && x < plotWidth && !drawn[int(x)] {
				drawn[int(x)] = true
				svg = append(svg, 'M')
				svg = strconv.AppendInt(svg, int64(x), 10)
				svg = append(svg, dot...)
			}
		}
		svg = append(svg, `"/>`...)
	}
	return string(svg) + "</svg>"
}

func legend(series []string) string {
	lines := make([]string, len(series))
	for i, name := range series {
		lines[i] = fmt.Sprintf(`<span class="s%d">●</span> %s`, i%seriesCount, escape(name))
	}
	return strings.Join(lines, "<br>")
}
