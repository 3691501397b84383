package benchfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchunit"
)

// knownMetadata has the keys of a Unit line that choose between two words, with
// those words. The key threshold takes a percentage. The format allows others too.
var knownMetadata = map[string][]string{
	"better": {"higher", "lower"},
	"assume": {"exact", "nothing"},
}

// meantAsUnitLine matches what is no Unit line, and no log either, as
// "Unit test coverage threshold: 80%" would be.
var meantAsUnitLine = regexp.MustCompile(`(?i)^units?:?\s(?:` +
	`.*\b(?:better|assume)(?:\s*=|[\s:]+(?:higher|lower|exact)\s*$)|` +
	`\s*(?:\S+\s+)?threshold(?:\s*=|[\s:]+[\d.]+%\s*$))`)

var unitLine = regexp.MustCompile(`^Unit[ \t]+\S+(?:[ \t]+[^\s=]+=\S*)+[ \t]*$`)

// isUnitLine reports whether line is, or was meant to be, like "Unit hit-% better=higher".
func isUnitLine(line string) bool {
	line = trimBlanks(line)
	return unitLine.MatchString(line) || meantAsUnitLine.MatchString(line)
}

func (s *stream) readUnitLine(line string) {
	if !unitLine.MatchString(trimBlanks(line)) {
		s.badUnitLine(`expected Unit, a unit, and key=value, as in "Unit hit-%% better=higher"`)
		return
	}
	fields := strings.Fields(line)
	unit := fields[1]
	_, tidy := benchunit.Tidy(1, unit)
	for _, field := range fields[2:] {
		key, value, _ := strings.Cut(field, "=")
		id := benchfmt.UnitMetadataKey{Unit: tidy, Key: key}
		have := s.run.Units[id]
		switch err := checkMetadata(key, value); {
		case err != nil:
			s.badUnitLine("unit %s has %.40s=%.40s, %v", unit, key, value, err)
		case have == nil:
			s.run.Units[id] = &benchfmt.UnitMetadata{UnitMetadataKey: id, OrigUnit: unit, Value: value}
		case !sameMetadata(key, have.Value, value):
			s.badUnitLine("metadata %s of unit %s already set to %s", key, unit, have.Value)
		}
	}
}

// checkMetadata returns the end of a sentence about a known key that is misspelt,
// or has a bad value.
func checkMetadata(key, value string) error {
	if key == "threshold" {
		if _, err := ParseThreshold(value); err != nil {
			return fmt.Errorf("but %w", err)
		}
	} else if strings.EqualFold(key, "threshold") {
		return errors.New("which means nothing; write threshold in lower case")
	}
	if slices.Contains(knownMetadata[key], value) {
		return nil
	}
	for known, values := range knownMetadata {
		hasItsValue := knownMetadata[strings.ToLower(key)] == nil && slices.Contains(values, strings.ToLower(value))
		if strings.EqualFold(key, known) || hasItsValue {
			return fmt.Errorf("which means nothing; write %s=%s or %[1]s=%[3]s", known, values[0], values[1])
		}
	}
	return nil
}

// sameMetadata reports whether two good values of a key mean the same, as 20% and 20.0 do.
func sameMetadata(key, a, b string) bool {
	if key != "threshold" {
		return a == b
	}
	x, _ := ParseThreshold(a)
	y, _ := ParseThreshold(b)
	return x == y
}

// MarksRecording reports whether a unit is declared with source=recording. The
// results that have such a unit are no benchmark's, but the requests of a recording.
func MarksRecording(units benchfmt.UnitMetadataMap, unit string) bool {
	source := units.Get(unit, "source")
	return source != nil && source.Value == "recording"
}

// ParseThreshold returns the fraction that is written "5%" or "5".
func ParseThreshold(text string) (float64, error) {
	digits, hasSign := strings.CutSuffix(text, "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	switch {
	case err != nil || v < 0 || math.IsNaN(v) || math.IsInf(v, 0):
		return 0, fmt.Errorf("threshold %.40q is not a percentage, such as 5%%", text)
	case !hasSign && 0 < v && v < 1:
		return 0, fmt.Errorf("threshold %s is ambiguous: write %.6g%% or %[1]s%%", text, v*100)
	}
	return v / 100, nil
}

func (s *stream) badUnitLine(format string, args ...any) {
	s.unreadable(s.line, format, args...)
	if s.run.UnitError == nil {
		s.run.UnitError = fmt.Errorf("a Unit line is wrong: "+format, args...)
	}
}
