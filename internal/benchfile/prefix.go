package benchfile

import (
	"bytes"
	"regexp"
	"unicode/utf8"
)

// decoration matches terminal escapes, also as gh spells them, and the byte
// order marks that joined files have in their middle.
var decoration = regexp.MustCompile(`^(?:\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|\(B)|\^\[\[[0-?]*[ -/]*[@-~]|\x{feff})`)

// undecorate returns line as it would look on a screen.
func undecorate(line []byte) []byte {
	for _, first := range []byte{'\x1b', '^', "\ufeff"[0]} {
		var kept []byte
		for {
			i := bytes.IndexByte(line, first)
			if i < 0 {
				break
			}
			n := len(decoration.Find(line[i:]))
			if n == 0 {
				i++ // an ordinary character after all
			}
			kept, line = append(kept, line[:i]...), line[i+n:]
		}
		if kept != nil {
			line = append(kept, line...)
		}
	}
	if bytes.IndexByte(line, "\u00a0"[0]) >= 0 {
		line = bytes.ReplaceAll(line, []byte("\u00a0"), []byte(" "))
	}
	return line
}

// A prefix is the shape of what a log collector puts before every line. Its
// text changes from line to line, but not its sequence of words and
// punctuation: "[10:00:07] web-1 | " has the shape "[0:0:0]a|".
type prefix struct {
	columns int    // leading tab-separated columns, which may hold anything
	shape   string // of the rest
	gap     int    // blanks at the end
}

// prefixOf describes the text that stands before something go test printed.
func prefixOf(text []byte) prefix {
	body := bytes.TrimRight(text, " \t")
	p := prefix{columns: bytes.Count(body, []byte("\t")), gap: len(text) - len(body)}
	var shape []byte
	for rest := body[bytes.LastIndexByte(body, '\t')+1:]; len(rest) > 0; {
		var class byte
		class, rest = nextToken(rest)
		shape = append(shape, class)
	}
	if p.gap == 0 && len(body) > 0 && isWord(body[len(body)-1]) {
		return prefix{} // a print without a newline: a collector would leave a mark
	}
	p.shape = string(shape)
	return p
}

// strip returns line without the prefix, or all of it if it has none.
func (p prefix) strip(line []byte) []byte {
	rest := line
	for range p.columns {
		var ok bool
		if _, rest, ok = bytes.Cut(rest, []byte("\t")); !ok {
			return line
		}
	}
	for i := range len(p.shape) {
		var class byte
		class, rest = nextToken(rest)
		// An id may start with a digit on one line and a letter on the next.
		// Only in a prefix of one word is that all there is to go by.
		if class != p.shape[i] && (len(p.shape) == 1 || !isWord(class) || !isWord(p.shape[i])) {
			return line
		}
	}
	for i := 0; i < p.gap && len(rest) > 0 && isBlank(rest[0]); i++ {
		rest = rest[1:]
	}
	return rest
}

// nextToken consumes a word or a mark. Its class is 'a' for a word, '0' for a
// word that starts with a digit, and otherwise the mark itself.
func nextToken(text []byte) (class byte, rest []byte) {
	text = trimBlanks(text)
	if len(text) == 0 {
		return 0, nil
	}
	n := 0
	for n < len(text) && isWord(text[n]) {
		n++
	}
	switch {
	case n == 0:
		return text[0], text[1:]
	case isDigit(text[0]):
		return '0', text[n:]
	}
	return 'a', text[n:]
}

func isWord(c byte) bool {
	return isDigit(c) || isLower(c|0x20) || c == '.' || c == '-' || c == '_' || c == '/' || c >= utf8.RuneSelf
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func trimBlanks(text []byte) []byte {
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

// cutField splits text at its first blank, which stays in rest.
func cutField(text []byte) (field, rest []byte) {
	n := 0
	for n < len(text) && !isBlank(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}
