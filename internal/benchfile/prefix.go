package benchfile

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// escape matches a terminal's control sequence, title or choice of characters.
	escape     = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|\(B)`)
	headerLine = regexp.MustCompile(`(?:goos|goarch): [a-z0-9]+\s*$`)
)

// undecorate returns line as it would look on a screen.
func undecorate(line string) string {
	line = strings.ReplaceAll(line, "^[[", "\x1b[") // as gh spells it
	if strings.Contains(line, "\x1b") {
		line = escape.ReplaceAllString(line, "")
	}
	line = strings.ReplaceAll(line, "\ufeff", "") // joined files have byte order marks in their middle
	return strings.ReplaceAll(line, "\u00a0", " ")
}

// knowsPrefix is false while only results can show what the prefix is.
func (s *stream) knowsPrefix() bool { return s.json || s.sawHeader }

// stripPrefix returns raw without the prefix. From a line of the header, whose
// own text is known, it learns the prefix anew.
func (s *stream) stripPrefix(raw string) string {
	if s.json {
		return raw
	}
	line := s.prefix.strip(raw)
	if !strings.Contains(raw, "goos: ") && !strings.Contains(raw, "goarch: ") {
		return line
	}
	at := headerLine.FindStringIndex(raw)
	if at == nil || testLogLine.MatchString(line) {
		return line
	}
	s.prefix = prefixOf(raw[:at[0]])
	s.sawHeader = true
	return raw[at[0]:]
}

// A prefix is the shape of what a log collector puts before every line. Its
// text changes from line to line, but not its sequence of words and
// punctuation: "[10:00:07] web-1 | " has the shape "[0:0:0]a|".
type prefix struct {
	columns int    // leading tab-separated columns, which may hold anything
	shape   []byte // of the rest
	gap     int    // blanks at the end
}

// prefixOf describes the text that stands before something go test printed.
func prefixOf(text string) prefix {
	body := strings.TrimRight(text, blanks)
	p := prefix{columns: strings.Count(body, "\t"), gap: len(text) - len(body)}
	if p.gap == 0 && body != "" && isWord(rune(body[len(body)-1])) {
		return prefix{} // a print without a newline: a collector would leave a mark
	}
	for rest := body[strings.LastIndex(body, "\t")+1:]; rest != ""; {
		var class byte
		class, rest = cutToken(rest)
		p.shape = append(p.shape, class)
	}
	return p
}

// strip returns line without the prefix, or all of it if it has none.
func (p prefix) strip(line string) string {
	rest := line
	for range p.columns {
		_, after, ok := strings.Cut(rest, "\t")
		if !ok {
			return line
		}
		rest = after
	}
	for _, want := range p.shape {
		class, after := cutToken(rest)
		// An id may start with a digit on one line and a letter on the next.
		// Only in a prefix of one word is that all there is to go by.
		anyWord := len(p.shape) > 1 && isWord(rune(class)) && isWord(rune(want))
		if class != want && !anyWord {
			return line
		}
		rest = after
	}
	gap := len(rest) - len(trimBlanks(rest))
	return rest[min(gap, p.gap):]
}

// cutToken consumes a word or a mark. Its class is 'a' for a word, '0' for a
// word that starts with a digit, and otherwise the mark itself.
func cutToken(text string) (class byte, rest string) {
	text = trimBlanks(text)
	rest = strings.TrimLeftFunc(text, isWord)
	switch {
	case text == "":
		return 0, ""
	case len(rest) == len(text):
		return text[0], text[1:]
	case isDigit(text[0]):
		return '0', rest
	}
	return 'a', rest
}

func isWord(r rune) bool {
	return r >= utf8.RuneSelf || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(".-_/", r)
}
