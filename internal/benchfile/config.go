package benchfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// maxKeys bounds the configuration, which every result carries. A program
// that prints more keys than this is logging.
const maxKeys = 200

type setting struct{ key, value string }

var (
	settingLine = regexp.MustCompile(`^(\p{Ll}[^\s\p{Lu}:]*):(?:[ \t]+(.*))?$`)
	// toolMessage matches what the go command, the runtime and loggers print
	// in the form of configuration.
	toolMessage = regexp.MustCompile(
		`^(?:go: [a-z]+[ :]|(?:coverage|debug|error|fatal|hint|info|signal|testing|warn|warning):)`)
)

// cutSetting splits a "key: value" line. For any other line, key is empty.
func cutSetting(line string) (key, value string) {
	m := settingLine.FindStringSubmatch(line)
	if m == nil || toolMessage.MatchString(line) && !strings.HasPrefix(line, "go: devel") {
		return "", ""
	}
	return m[1], m[2]
}

// readConfigOrLog reads a line that is no part of a result. The format takes
// every "key: value" line for configuration, but programs print them too, so
// its place decides.
func (s *stream) readConfigOrLog(line string) {
	key, value := cutSetting(line)
	if key == "goos" {
		s.padded = isBlank(line[len(line)-1])
		s.begin()
	}
	// Some processors end their names in blanks, and benchstat keeps those.
	if key != "cpu" || s.padded {
		value = strings.TrimRight(value, blanks)
	}
	if key != "" && !s.isHeader(key) && s.started.state != idle {
		s.logKeys[key] = true // a benchmark printed it
	}
	if key == "" || !s.isHeader(key) && s.isLog(key) {
		s.inTestLog = strings.Contains(line, ".go:") // b.Log, after a print without a newline
		s.logged()
		return
	}
	s.spaced = true
	s.proposed = append(s.proposed, setting{key, value})
	// A new key, once anything has run or logged, waits to see what follows it.
	if s.isHeader(key) || s.result.GetConfig(key) != "" || !s.noisy && !s.running {
		s.adoptConfig()
	}
}

// isHeader reports whether go test itself prints key at this point.
func (s *stream) isHeader(key string) bool {
	switch key {
	case "goos", "goarch":
		return true
	case "pkg":
		return s.started.state != named
	case "cpu":
		return s.started.state != named && !s.measured
	}
	return false
}

// isLog reports whether a line with key, outside the header, is a program's own.
func (s *stream) isLog(key string) bool {
	amongResults := s.running && s.measured && !s.spaced
	if amongResults && (s.result.GetConfig(key) == "" || key == "cpu") { // as in "cpu: 45%"
		return true
	}
	return s.logKeys[key] || len(s.result.Config)+len(s.proposed) > maxKeys
}

// logged notes a program's own line. What stood just before it was no header.
func (s *stream) logged() {
	s.proposed = nil
	s.noisy, s.spaced = true, false
}

func (s *stream) adoptConfig() {
	for _, set := range s.proposed {
		SetConfig(s.result, set.key, set.value)
		if set.key == "pkg" {
			s.seenPackages[set.value] = true
		}
	}
	s.proposed = nil
}

// SetConfig sets a key of r as a line in a file would.
func SetConfig(r *benchfmt.Result, key, value string) {
	r.SetConfig(key, value)
	if i, ok := r.ConfigIndex(key); ok {
		r.Config[i].File = true
	}
	if key == "pkg" {
		r.SetConfig(originKey, "")
	}
}

// SameConfig reports whether two results have the same configuration.
func SameConfig(a, b []benchfmt.Config) bool {
	return slices.EqualFunc(a, b, func(a, b benchfmt.Config) bool {
		return a.Key == b.Key && bytes.Equal(a.Value, b.Value)
	})
}
