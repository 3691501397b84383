package benchfile

import (
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"
)

func isNumber(field []byte) bool {
	_, ok := parseNumber(field)
	return ok
}

func parseNumber(field []byte) (float64, bool) {
	// Most values are small integers.
	n := 0
	for i, c := range field {
		if !isDigit(c) || i == 15 {
			v, err := strconv.ParseFloat(string(field), 64)
			return v, err == nil
		}
		n = n*10 + int(c-'0')
	}
	return float64(n), true
}

// split returns the fields of text, which hold until the next call.
func (p *parser) split(text []byte) [][]byte {
	p.fields = p.fields[:0]
	for text = trimBlanks(text); len(text) > 0; text = trimBlanks(text) {
		var field []byte
		field, text = cutField(text)
		p.fields = append(p.fields, field)
	}
	return p.fields
}

// A unit is a unit as printed, with what tidies its values.
type unit struct {
	printed, tidy string
	factor        float64
}

// values reads pairs of a value and a unit into the result.
func (s *stream) values(fields [][]byte) bool {
	s.result.Values = s.result.Values[:0]
	for ; len(fields) > 0; fields = fields[2:] {
		v, ok := parseNumber(fields[0])
		u := s.units[string(fields[1])]
		if !ok || u == nil && isNumber(fields[1]) {
			return false
		}
		if u == nil {
			u = &unit{printed: string(fields[1])}
			u.factor, u.tidy = benchunit.Tidy(1, u.printed)
			s.units[u.printed] = u
		}
		value := benchfmt.Value{Value: v * u.factor, Unit: u.tidy}
		if u.tidy != u.printed {
			value.OrigValue, value.OrigUnit = v, u.printed
		}
		s.result.Values = append(s.result.Values, value)
	}
	return true
}

// unitCutOff reports whether the line ends in the first part of a known unit.
func (s *stream) unitCutOff() bool {
	last := string(s.fields[len(s.fields)-1])
	for printed := range s.units {
		if printed != last && strings.HasPrefix(printed, last) {
			return true
		}
	}
	return false
}
