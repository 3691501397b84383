package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A Timeline shows recorded waits as bars, in lanes that share one scale.
type Timeline struct {
	Title string
	Lanes []Lane
}

// A Lane is the waits of one run.
type Lane struct {
	Name  string
	Waits []timeline.Wait
}

// Figure draws the timeline; image is the path that Markdown gives for its SVG.
func (t Timeline) Figure(image string) Figure {
	return Figure{Image: image, Alt: t.Title, Lines: t.lines(), SVG: t.svg()}
}

// extent returns the end of the last wait, and the widest name and label.
func (t Timeline) extent() (end time.Duration, name, label string) {
	end = time.Nanosecond // something to divide by
	for _, lane := range t.Lanes {
		name = wider(name, lane.Name)
		for _, w := range lane.Waits {
			end = max(end, w.End)
			label = wider(label, w.Label)
		}
	}
	return end, name, label
}

func wider(a, b string) string {
	if width(b) > width(a) {
		return b
	}
	return a
}

func (t Timeline) lines() []string {
	const columns = 32 // of a bar
	end, widestName, widestLabel := t.extent()
	pad := func(s, widest string) string { return s + strings.Repeat(" ", width(widest)-width(s)) }

	lines := []string{t.Title}
	for _, lane := range t.Lanes {
		name := lane.Name
		for _, w := range lane.Waits {
			label := pad(name, widestName) + "  " + pad(w.Label, widestLabel)
			bar := timeline.Bar(w, end, columns)
			lines = append(lines, fmt.Sprintf("%s |%s| %s", label, bar, Duration(w.End.Seconds())))
			name = "" // only a lane's first line has it
		}
	}
	return lines
}

func (t Timeline) svg() string {
	const (
		axisWidth = 260.0
		endWidth  = 80.0 // for the time after a bar
		rowHeight = 22.0
	)
	end, widestName, widestLabel := t.extent()
	left := margin + svgTextWidth(widestName) + gap + svgTextWidth(widestLabel) + gap
	right := left + axisWidth + endWidth
	x := func(d time.Duration) float64 { return left + axisWidth*float64(d)/float64(end) }

	var c canvas
	y := 42.0
	for _, lane := range t.Lanes {
		c.gridLine(margin, y, right, y)
		y += 8
		c.text(margin, y+15, "start", "b", lane.Name)
		for _, w := range lane.Waits {
			length := max(x(w.End)-x(w.Start), 2) // even an instant can be seen
			c.text(left-gap, y+15, "end", "", w.Label)
			fmt.Fprintf(&c, `<rect x="%.1f" y="%.1f" width="%.1f" height="16" rx="2" fill="var(--c1)"/>`+"\n",
				x(w.Start), y+2, length)
			c.text(x(w.End)+8, y+15, "start", "", Duration(w.End.Seconds()))
			y += rowHeight
		}
		y += 6
	}
	return c.svg(t.Title, right+margin, y+6)
}
