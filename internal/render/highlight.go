package render

import (
	"html"
	"regexp"
	"strings"
)

// syntax matches the parts of Go and JavaScript that HTML colours. Each group
// is named after its class in the style sheet.
var syntax = regexp.MustCompile(`(?P<comment>//.*)` +
	`|(?P<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`)" +
	`|\b(?P<keyword>async|await|break|case|catch|const|continue|default|defer|else|export|finally|for|func|function|` +
	`go|if|let|new|of|range|return|select|switch|throw|try|type|var|while|yield)\b`)

// highlight returns a program as HTML.
func highlight(program string) string {
	var b strings.Builder
	written := 0
	for _, match := range syntax.FindAllStringSubmatchIndex(program, -1) {
		group := 1 // the one that matched: the others start at -1
		for match[2*group] < 0 {
			group++
		}
		start, end := match[0], match[1]
		b.WriteString(html.EscapeString(program[written:start]))
		b.WriteString(`<span class="` + syntax.SubexpNames()[group] + `">`)
		b.WriteString(html.EscapeString(program[start:end]))
		b.WriteString("</span>")
		written = end
	}
	b.WriteString(html.EscapeString(program[written:]))
	return b.String()
}
