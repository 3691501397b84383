package benchfile

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// originKey is the configuration that says where a result comes from, if no
// "pkg:" line does. Like ".file" it is internal, so it splits no table.
const originKey = ".origin"

// Package returns the package of r, as well as its file tells: by a "pkg:"
// line, a Bazel target, or the "ok" line that ends the run. It may be empty.
func Package(r *benchfmt.Result) string {
	return cmp.Or(r.GetConfig(originKey), r.GetConfig("pkg"))
}

// targetLine matches what Bazel prints before a test's output: with
// --test_output=all, and in test.log or bazel run.
var targetLine = regexp.MustCompile(`(?:=== Test output for|Executing tests from) @*([^\s/]*//\S*?):?(?:\s|$)`)

// target returns the Bazel target that line names, or "". Its tests print no "pkg:".
func (s *stream) target(line string) string {
	likely := strings.Contains(line, "Test output for ") || strings.Contains(line, "Executing tests from ")
	if !likely || s.running && s.started.state != idle { // a benchmark may print anything
		return ""
	}
	if m := targetLine.FindStringSubmatch(line); m != nil {
		return m[1]
	}
	return ""
}

// deliver hands the stream's result to the caller, or holds it back for the
// line that will name its package.
func (s *stream) deliver() {
	r := placed{s.result, s.line, s.section, !s.running}
	if s.namedAtEnd && Package(s.result) == "" {
		r.Result = r.Clone()
		s.held = append(s.held, r)
		return
	}
	s.send(r)
}

// endPackage notes a line that ends a run. Its second field names
// the package, unless the line is the test binary's own.
func (s *stream) endPackage(line string) {
	s.finish()
	_, rest := cutField(line)
	pkg, _ := cutField(rest)
	if pkg != "" && s.run.Results > 0 && Package(s.result) == "" {
		s.namedAtEnd = true
		s.release(pkg)
	}
}

// release delivers the results that were held back, as those of pkg.
func (s *stream) release(pkg string) {
	for _, r := range s.held {
		r.SetConfig(originKey, pkg)
		s.send(r)
	}
	s.held = nil
}

func (s *stream) send(r placed) {
	s.history.add(r)
	if s.Result != nil {
		s.Result(r.Result)
	}
}
