package render

import (
	"fmt"
	"strings"
)

// A picture is only as wide as it must be, so that a phone need not shrink it much.
const (
	margin = 16.0 // around it
	gap    = 12.0 // between a label and what it names
)

// svgStyle gives a picture a background of its own, so that it is legible even
// where the page's theme is not the system's. The colours are those of a plot's series.
const svgStyle = `.wb{font:14px system-ui,sans-serif;--bg:#fff;--fg:#1f2328;--grid:#d1d9e0;` +
	`--c0:#6e7781;--c1:#0072b2;--c2:#c77c00;--c3:#b0548a}` +
	`@media(prefers-color-scheme:dark){.wb{--bg:#0d1117;--fg:#e6edf3;--grid:#3d444d;` +
	`--c0:#9da7b1;--c1:#56b4e9;--c2:#e69f00;--c3:#cc79a7}}` +
	`.wb text{fill:var(--fg)}.wb .bg{fill:var(--bg)}.wb .grid{stroke:var(--grid)}.wb .b{font-weight:600}`

// svgTextWidth is room enough for s in the common fonts.
func svgTextWidth(s string) float64 { return 8.5 * float64(width(s)) }

// A canvas collects the elements of an SVG picture.
type canvas struct{ strings.Builder }

// text writes s at a point; anchor is start, middle or end.
func (c *canvas) text(x, y float64, anchor, class, s string) {
	if class != "" {
		class = ` class="` + class + `"`
	}
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s"%s>%s</text>`+"\n", x, y, anchor, class, escape(s))
}

func (c *canvas) gridLine(x1, y1, x2, y2 float64) {
	fmt.Fprintf(c, `<path class="grid" d="M%.1f %.1fL%.1f %.1f"/>`+"\n", x1, y1, x2, y2)
}

const svgFormat = `<svg xmlns="http://www.w3.org/2000/svg" class="wb" role="img"
width="%.0[1]f" viewBox="0 0 %.0[1]f %.0[2]f">
<title>%s</title>
<style>%s</style>
<rect class="bg" width="100%%" height="100%%" rx="6"/>
%s</svg>
`

// svg returns the finished picture, under its title.
func (c *canvas) svg(title string, width, height float64) string {
	c.text(margin, 26, "start", "b", title)
	width = max(width, svgTextWidth(title)+2*margin)
	return fmt.Sprintf(svgFormat, width, height, escape(title), svgStyle, c.String())
}
