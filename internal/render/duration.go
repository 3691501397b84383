package render

import (
	"math"
	"strconv"
)

// Duration writes a time with four digits and its unit, as in "400.0 ms".
func Duration(seconds float64) string {
	if seconds == 0 || math.IsNaN(seconds) || math.IsInf(seconds, 0) {
		return strconv.FormatFloat(seconds, 'g', -1, 64) + " s"
	}
	// Rounding comes first, so that 999.96 ms becomes 1.000 s.
	const roundsUp = 0.99995
	value, unit := seconds, "s"
	for _, smaller := range []string{"ms", "µs", "ns"} {
		if math.Abs(value) >= roundsUp {
			break
		}
		value *= 1000
		unit = smaller
	}
	magnitude := int(math.Floor(math.Log10(math.Abs(value) / roundsUp)))
	return strconv.FormatFloat(value, 'f', max(3-magnitude, 0), 64) + " " + unit
}
