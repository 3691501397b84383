package benchfile

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// ParseThreshold returns the fraction that is written "5%" or "5".
func ParseThreshold(text string) (float64, error) {
	digits, hasSign := strings.CutSuffix(text, "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	switch {
	case err != nil || v < 0 || math.IsNaN(v) || math.IsInf(v, 0):
		return 0, fmt.Errorf("threshold %.40q is not a percentage, such as 5%%", text)
	case !hasSign && 0 < v && v < 1:
		return 0, fmt.Errorf("threshold %s is ambiguous: write %.6g%% or %[1]s%%", text, v*100)
	}
	return v / 100, nil
}
