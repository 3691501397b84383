package benchfile

import (
	"strconv"
	"strings"
)

// blanks are what stands between the fields of a line.
const blanks = " \t"

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNumber(field string) bool {
	_, err := strconv.ParseFloat(field, 64)
	return err == nil
}

// trimBlanks and cutField run several times on every line, and so do without
// package strings, which would first build a set of the blanks.
func trimBlanks(text string) string {
	for text != "" && isBlank(text[0]) {
		text = text[1:]
	}
	return text
}

// cutField returns the first field of text, and all that follows it.
func cutField(text string) (field, rest string) {
	text = trimBlanks(text)
	end := 0
	for end < len(text) && !isBlank(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

// cutLastField returns the last field of text, and all that comes before it.
func cutLastField(text string) (before, field string) {
	text = strings.TrimRight(text, blanks)
	start := strings.LastIndexAny(text, blanks) + 1
	return text[:start], text[start:]
}

// startsWithTab allows for the spaces with which go test pads a column.
func startsWithTab(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, " "), "\t") }

// startsWithGap reports whether text starts with the space between two columns,
// even if its tab has been expanded.
func startsWithGap(text string) bool { return startsWithTab(text) || strings.HasPrefix(text, "  ") }

const namePrefix = "Benchmark"

// isName tells BenchmarkX from Benchmarking, by the go command's rule, and from "Benchmark:".
func isName(field string) bool {
	rest, ok := strings.CutPrefix(field, namePrefix)
	return ok && rest != "" && (rest[0] < 'a' || rest[0] > 'z') && rest[0] != ':'
}

// SplitProcs splits a benchmark's name before the "-8" that it ends in, which
// go test adds when GOMAXPROCS is not 1. Without one, suffix is empty. A name
// alone cannot show whether such a suffix is really a size.
func SplitProcs(name string) (stem, suffix string) {
	rest := strings.TrimRight(name, "0123456789")
	if rest == name || !strings.HasSuffix(rest, "-") {
		return name, ""
	}
	dash := len(rest) - 1
	return name[:dash], name[dash:]
}
