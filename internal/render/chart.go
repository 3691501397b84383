package render

import (
	"fmt"
	"math"
)

// A Chart sets series side by side, in rows that share a logarithmic scale.
type Chart struct {
	Title  string
	Series []string
	Rows   []ChartRow
	Format func(float64) string
}

// A ChartRow has a value for each series. Only those over zero are drawn, and
// a chart needs at least one.
type ChartRow struct {
	Label  string
	Values []float64
}

// markers tell the series apart without colour: a circle, a square, a triangle
// and a diamond, as paths from a point.
var markers = []string{
	"m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
	"m-4.5-4.5h9v9h-9z",
	"m0-6l6 10.5h-12z",
	"m0-6.5l6 6.5-6 6.5-6-6.5z",
}

// Figure draws the chart; image is the path that Markdown gives for its SVG.
// It has no form in text, where a table says the same.
func (ch Chart) Figure(image string) Figure {
	const (
		top       = 66.0
		rowHeight = 34.0
		axisWidth = 340.0
		stagger   = 5.0 // between series, so that equal values do not hide each other
	)
	left := margin
	for _, row := range ch.Rows {
		left = max(left, margin+svgTextWidth(row.Label)+gap)
	}
	right, bottom := left+axisWidth, top+rowHeight*float64(len(ch.Rows))
	low, high := ch.decades()
	x := func(log float64) float64 { return left + axisWidth*(log-low)/(high-low) }

	var c canvas
	for s, name := range ch.Series {
		legend := margin + 6 + 70*float64(s)
		c.marker(legend, 48, s)
		c.text(legend+10, 52, "start", "", name)
	}
	for log := low; log <= high; log++ {
		c.gridLine(x(log), top, x(log), bottom)
		c.text(x(log), bottom+18, "middle", "", ch.Format(math.Pow(10, log)))
	}
	c.gridLine(margin, top, right, top)
	for r, row := range ch.Rows {
		middle := top + rowHeight*(float64(r)+0.5)
		c.text(margin, middle+4, "start", "", row.Label)
		c.gridLine(margin, middle+rowHeight/2, right, middle+rowHeight/2)
		for s, v := range row.Values {
			if v > 0 {
				fromMiddle := float64(s) - float64(len(ch.Series)-1)/2
				c.marker(x(math.Log10(v)), middle+stagger*fromMiddle, s)
			}
		}
	}
	return Figure{Image: image, Alt: ch.Title, SVG: c.svg(ch.Title, right+2*margin, bottom+30)}
}

// decades returns the powers of ten that every value lies between.
func (ch Chart) decades() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, row := range ch.Rows {
		for _, v := range row.Values {
			if v > 0 {
				decade := math.Floor(math.Log10(v))
				low, high = min(low, decade), max(high, decade+1)
			}
		}
	}
	return low, high
}

func (c *canvas) marker(x, y float64, series int) {
	series %= len(markers)
	fmt.Fprintf(c, `<path d="M%.1f %.1f%s" fill="var(--c%d)"/>`+"\n", x, y, markers[series], series)
}
