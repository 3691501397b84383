package render

import (
	"fmt"
	"math"
	"strings"
)

// A Chart plots series of positive values over categories, on a log scale.
type Chart struct {
	Title      string
	Categories []string
	Series     []*Series
	Lines      bool // the categories are a sequence, so join the points
	Format     func(float64) string
}

// A Series has a value for some of a chart's categories.
type Series struct {
	Name   string
	Values map[string]float64
}

// markers tell the series apart without colour: a circle, a square, a triangle,
// a diamond, a cross and an inverted triangle, as paths from a point.
var markers = []string{
	"m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
	"m-4.5-4.5h9v9h-9z",
	"m0-6l6 10.5h-12z",
	"m0-6.5l6 6.5-6 6.5-6-6.5z",
	"m-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
	"m0 6l6-10.5h-12z",
}

// Figure draws the chart; image is the path that Markdown gives for its SVG.
// It has no form in text, where a table says the same.
func (ch Chart) Figure(image string) Figure {
	const left, right, top, bottom = 84.0, svgWidth - 16.0, 72.0, 330.0
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range ch.Series {
		for _, v := range s.Values {
			low, high = min(low, math.Floor(math.Log10(v))), max(high, math.Floor(math.Log10(v))+1)
		}
	}
	step := (right - left) / float64(len(ch.Categories))
	x := func(category int) float64 { return left + step*(float64(category)+0.5) }
	y := func(log float64) float64 { return bottom - (bottom-top)*(log-low)/(high-low) }

	var c canvas
	for log := low; log <= high; log++ {
		c.gridLine(left, y(log), right, y(log))
		c.text(left-8, y(log)+4, "end", "", ch.Format(math.Pow(10, log)))
	}
	for i, category := range ch.Categories {
		c.text(x(i), bottom+20, "middle", "small", category)
		if i > 0 && !ch.Lines {
			c.gridLine(x(i)-step/2, top, x(i)-step/2, bottom)
		}
	}
	for n, s := range ch.Series {
		style := n % len(markers)
		mark := func(x, y float64) {
			fmt.Fprintf(&c, `<path d="M%.1f %.1f%s" fill="var(--c%d)"/>`+"\n", x, y, markers[style], style)
		}
		legend := 22 + 116*float64(n)
		mark(legend, 48)
		c.text(legend+10, 52, "start", "small", s.Name)

		var points []string
		for i, category := range ch.Categories {
			if v, ok := s.Values[category]; ok {
				px, py := x(i), y(math.Log10(v))
				if !ch.Lines {
					px += 12 * (float64(n) - float64(len(ch.Series)-1)/2)
				}
				mark(px, py)
				points = append(points, fmt.Sprintf("%.1f,%.1f", px, py))
			}
		}
		if ch.Lines {
			fmt.Fprintf(&c, `<polyline points="%s" fill="none" stroke="var(--c%d)" stroke-width="2"/>`+"\n", strings.Join(points, " "), style)
		}
	}
	return Figure{Image: image, Alt: ch.Title, SVG: c.svg(ch.Title, bottom+34)}
}
