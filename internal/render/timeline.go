package render

import (
	"fmt"
	"time"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A Timeline shows recorded waits as bars, in lanes that share one scale.
type Timeline struct {
	Title  string
	Lanes  []Lane
	Format func(seconds float64) string
}

// A Lane is the waits of one run.
type Lane struct {
	Name  string
	Waits []timeline.Wait
}

// Figure draws the timeline; image is the path that Markdown gives for its SVG.
func (t Timeline) Figure(image string) Figure {
	const (
		left, right = 230.0, svgWidth - 90.0
		rowHeight   = 22.0
		columns     = 32 // of a bar in text
	)
	total, nameWidth, labelWidth := time.Nanosecond, 0, 0
	for _, lane := range t.Lanes {
		for _, w := range lane.Waits {
			total, nameWidth, labelWidth = max(total, w.End), max(nameWidth, len(lane.Name)), max(labelWidth, len(w.Label))
		}
	}
	x := func(d time.Duration) float64 { return left + (right-left)*float64(d)/float64(total) }

	figure := Figure{Image: image, Alt: t.Title, Lines: []string{t.Title}}
	var c canvas
	y := 42.0
	for _, lane := range t.Lanes {
		c.gridLine(16, y, svgWidth-16, y)
		y += 8
		c.text(16, y+14, "start", "b", lane.Name)
		name := lane.Name
		for _, w := range lane.Waits {
			end := t.Format(w.End.Seconds())
			c.text(left-8, y+14, "end", "", w.Label)
			fmt.Fprintf(&c, `<rect x="%.1f" y="%.1f" width="%.1f" height="16" rx="2" fill="var(--c0)"/>`+"\n", x(w.Start), y+2, max(x(w.End)-x(w.Start), 2))
			c.text(x(w.End)+8, y+14, "start", "", end)
			y += rowHeight

			figure.Lines = append(figure.Lines, fmt.Sprintf("%-*s  %-*s |%s| ends at %s",
				nameWidth, name, labelWidth, w.Label, timeline.Bar(w, total, columns), end))
			name = ""
		}
		y += 6
	}
	figure.SVG = c.svg(t.Title, y+6)
	return figure
}
