package render

import (
	"strings"
	"unicode"
)

// anchor returns the fragment that GitHub gives a heading, which HTML uses too:
// the text in lower case, without punctuation, and with a hyphen for each space.
func anchor(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
