package render

import (
	"regexp"
	"strings"
	"unicode"
)

// signedNumber matches what starts like a formula and is only a number.
var signedNumber = regexp.MustCompile(`^[+-]\d+(\.\d+)?$`)

// SpreadsheetText returns s as a CSV field that a spreadsheet will not run as a
// formula, nor a terminal as an escape sequence. Harmless text is unchanged.
func SpreadsheetText(s string) string {
	if isFormula(s) {
		s = "'" + s
	}
	isControl := func(r rune) bool { return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
	if strings.ContainsFunc(s, isControl) {
		return Printable(s)
	}
	return s
}

func isFormula(s string) bool {
	s = strings.TrimSpace(s) // as a spreadsheet may when it imports
	// A sign alone, such as the "-" of standard input, has nothing to compute.
	return len(s) > 1 && strings.ContainsAny(s[:1], "=+-@") && !signedNumber.MatchString(s)
}
