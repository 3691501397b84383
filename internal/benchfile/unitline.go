package benchfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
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

// unitLine reads a line such as "Unit hit-% better=higher".
func (s *stream) unitLine(line []byte) bool {
	line = trimBlanks(line)
	if len(line) < len("Unit") || !bytes.EqualFold(line[:len("Unit")], []byte("Unit")) {
		return false
	}
	fields := strings.Fields(string(line))
	malformed := func(field string) bool { return strings.Index(field, "=") < 1 }
	if fields[0] != "Unit" || len(fields) < 3 || slices.ContainsFunc(fields[2:], malformed) {
		if !meantAsUnitLine.Match(line) {
			return false // "Unit tests passed"
		}
		s.badUnitLine("expected Unit, a unit, and key=value, as in \"Unit hit-%% better=higher\"")
		return true
	}
	for _, field := range fields[2:] {
		key, value, _ := strings.Cut(field, "=")
		s.setMetadata(fields[1], key, value)
	}
	return true
}

func (s *stream) setMetadata(unit, key, value string) {
	if err := checkMetadata(key, value); err != nil {
		s.badUnitLine("unit %s has %.40s=%.40s, %v", unit, key, value, err)
		return
	}
	_, tidy := benchunit.Tidy(1, unit)
	id := benchfmt.UnitMetadataKey{Unit: tidy, Key: key}
	switch have := s.run.Units[id]; {
	case have == nil:
		s.run.Units[id] = &benchfmt.UnitMetadata{UnitMetadataKey: id, OrigUnit: unit, Value: value}
	case have.Value != value:
		s.badUnitLine("metadata %s of unit %s already set to %s", key, unit, have.Value)
	}
}

// checkMetadata returns the end of a sentence about a known key that is misspelt,
// or has a bad value.
func checkMetadata(key, value string) error {
	if key == "threshold" {
		if _, err := ParseThreshold(value); err != nil {
			return fmt.Errorf("but %w", err)
		}
		return nil
	}
	if strings.EqualFold(key, "threshold") {
		return errors.New("which means nothing; write threshold in lower case")
	}
	for known, values := range knownMetadata {
		if key == known && slices.Contains(values, value) {
			return nil
		}
		sameValue := func(v string) bool { return strings.EqualFold(v, value) }
		misspeltKey := knownMetadata[strings.ToLower(key)] == nil && slices.ContainsFunc(values, sameValue)
		if strings.EqualFold(key, known) || misspeltKey {
			return fmt.Errorf("which means nothing; write %s=%s or %[1]s=%[3]s", known, values[0], values[1])
		}
	}
	return nil
}

func (s *stream) badUnitLine(format string, args ...any) {
	s.unreadable(s.line, format, args...)
	if s.run.UnitError == nil {
		s.run.UnitError = fmt.Errorf("a Unit line is wrong: "+format, args...)
	}
}
