package suite

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"golang.org/x/perf/benchmath"

	"github.com/waitbench/waitbench/internal/compare"
	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

const (
	// A figure shows its interval only between these shares of the median. A
	// narrower one changes nothing, and a wider one says only that it is rough.
	narrow, wide = 0.05, 0.5

	// instant is the time, in seconds, under which a run on the real clock
	// says more about the scheduler than about the style.
	instant = 100e-6
)

func (r *row) method() compare.Method {
	method := compare.Default
	method.Exact = r.clock == scenarios.Virtual
	return method
}

func (r *row) values(m *scenarios.Metric) []float64 { return r.samples[tidyUnit(m, r.clock)] }

// summary returns the median of a metric, if the row has any samples of it.
func (r *row) summary(m *scenarios.Metric) (_ benchmath.Summary, ok bool) {
	if r == nil || len(r.values(m)) == 0 {
		return benchmath.Summary{}, false
	}
	return r.method().Summarize(r.values(m)), true
}

// median returns the median of a metric, or NaN if there is none.
func (r *row) median(m *scenarios.Metric) float64 {
	if s, ok := r.summary(m); ok {
		return s.Center
	}
	return math.NaN()
}

// isInstant reports whether r's figure is a time too short to mean anything.
// The time of one operation is the mean of very many, and always does.
func (r *row) isInstant(m *scenarios.Metric) bool {
	return r.clock == scenarios.Real && isTime(m) && !r.Scenario.PerOp && r.median(m) < instant
}

// figure returns r's median, with as many digits as its samples bear out.
func (r *row) figure(m *scenarios.Metric) render.Cell {
	s, ok := r.summary(m)
	if !ok {
		return render.Cell{}
	}
	cell := render.Cell{Text: format(m, s.Center)}
	if r.clock == scenarios.Virtual {
		cell.Text = trimZeros(cell.Text)
		return cell
	}

	spread := max(s.Hi-s.Center, s.Center-s.Lo) / math.Abs(s.Center)
	twoDigits := trimZeros(format(m, roundToDigits(s.Center, 2)))
	switch {
	case r.isInstant(m) && s.Center != 0:
		cell.Text = "≈" + twoDigits
	case math.IsInf(s.Hi, 0) || s.Lo == s.Hi || spread < narrow:
		// The median says it all, or the row's note says that the samples are too few.
	case spread < wide:
		cell.Text = fmt.Sprintf("%s ±%.0f%%", twoDigits, 100*spread)
	default:
		cell.Text = "≈" + twoDigits
	}
	return cell
}

// doubts returns what is wrong with the samples behind r's figure.
func (r *row) doubts(m *scenarios.Metric) []string {
	s, _ := r.summary(m)
	if math.IsInf(s.Hi, 0) {
		return []string{"too few samples for an interval; measure with -count 6"}
	}
	var doubts []string
	for _, warning := range s.Warnings {
		doubts = append(doubts, warning.Error())
	}
	return doubts
}

func roundToDigits(v float64, digits int) float64 {
	if v == 0 {
		return 0
	}
	step := math.Pow(10, math.Floor(math.Log10(math.Abs(v)))+1-float64(digits))
	return math.Round(v/step) * step
}

func isTime(m *scenarios.Metric) bool { return strings.Contains(tidyUnit(m, scenarios.Real), "sec") }

// format writes a value of a metric as people read it.
func format(m *scenarios.Metric, v float64) string {
	switch {
	case isTime(m):
		return seconds(v)
	case m == scenarios.RSS && v >= 1e9:
		return fmt.Sprintf("%.2f GB", v/1e9)
	case m == scenarios.RSS:
		return fmt.Sprintf("%.0f MB", v/1e6)
	}
	return fmt.Sprintf("%.4g", v)
}

// seconds writes a measured time, to four figures.
func seconds(v float64) string {
	if v == 0 {
		return "0"
	}
	return render.Duration(v)
}

var trailingZeros = regexp.MustCompile(`\.0+ |(\.\d*[1-9])0+ `)

// trimZeros drops the zeros that an exact or a rounded figure has no need of.
func trimZeros(figure string) string { return trailingZeros.ReplaceAllString(figure, "$1 ") }
