package render

import (
	"fmt"
	"strings"
)

const svgWidth = 720

// svgStyle gives a picture a background of its own, so that it is legible even
// where the page's theme is not the system's. The colours are Okabe and Ito's,
// which colour-blind readers can tell apart.
const svgStyle = `.wb{font:13px system-ui,sans-serif;--bg:#fff;--fg:#1f2328;--grid:#d1d9e0;` +
	`--c0:#0072b2;--c1:#56b4e9;--c2:#d55e00;--c3:#009e73;--c4:#cc79a7;--c5:var(--fg)}` +
	`@media(prefers-color-scheme:dark){.wb{--bg:#0d1117;--fg:#e6edf3;--grid:#3d444d;--c0:#56b4e9;--c1:#f0e442;--c2:#e69f00}}` +
	`.wb text{fill:var(--fg)}.wb .bg{fill:var(--bg)}.wb .grid{stroke:var(--grid)}.wb .b{font-weight:600}.wb .small{font-size:11.5px}`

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

// svg returns the finished picture, under its title.
func (c *canvas) svg(title string, height float64) string {
	c.text(16, 26, "start", "b", title)
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" class="wb" role="img" width="%[1]d" viewBox="0 0 %[1]d %.0[2]f">`+
		"\n<title>%s</title>\n<style>%s</style>\n"+`<rect class="bg" width="100%%" height="100%%" rx="6"/>`+"\n%s</svg>\n",
		svgWidth, height, escape(title), svgStyle, c.String())
}
