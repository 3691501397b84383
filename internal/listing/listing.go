// Package listing cuts the code of the scenarios' styles out of their sources.
//
// A listing has the styles, and then all that they use of the topics' files:
// helpers, types and inputs. It leaves out the made-up world that every style
// shares, such as the requests of call.go and env.mjs.
package listing

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/scenarios"
)

// Of returns the code of the cases, which are of one scenario and one language.
func Of(cases []scenarios.Case) (string, error) {
	if len(cases) == 0 {
		return "", nil
	}
	cut := cutGo
	if cases[0].Engine.JavaScript() {
		cut = cutJavaScript
	}
	declarations, err := cut(cases)
	if err != nil {
		return "", err
	}
	return lintDirective.ReplaceAllString(strings.Join(declarations, "\n\n")+"\n", ""), nil
}

// lintDirective matches a line that is written for a linter, and not a reader.
var lintDirective = regexp.MustCompile(`(?m)^[ \t]*// ?(?:oxlint-|nolint).*\n`)

// Digest identifies the code of all of a scenario's styles. Comments and layout
// make no difference to it.
func Digest(s *scenarios.Scenario) (string, error) {
	var programs []string
	for _, engine := range []scenarios.Engine{scenarios.Loop, scenarios.Go, scenarios.Node} {
		engines := []scenarios.Engine{engine}
		program, err := Of(slices.Concat(s.Cases(scenarios.Real, engines), s.Cases(scenarios.Virtual, engines)))
		if err != nil {
			return "", err
		}
		programs = append(programs, program)
	}
	return digest(strings.Join(programs, "\n")), nil
}

func digest(program string) string {
	sum := sha256.Sum256([]byte(strings.Join(tokens(program), " ")))
	return fmt.Sprintf("%x", sum[:8])
}

// tokenPattern matches a comment, a string, a word or a sign, in Go or JavaScript.
var tokenPattern = regexp.MustCompile(
	`//.*|(?s:/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`" + `|\w+|\.\.\.|\S`)

// tokens splits a program, and drops its comments.
func tokens(program string) []string {
	return slices.DeleteFunc(tokenPattern.FindAllString(program, -1), func(token string) bool {
		return strings.HasPrefix(token, "//") || strings.HasPrefix(token, "/*")
	})
}

// A declaration is a top-level piece of a source file, with its comment.
type declaration struct {
	name string // in Go, only of a function
	text string
	uses []*declaration
}

// withHelpers returns the text of each of the styles, and then of all that they
// use. Each comes once, and what a helper uses follows it.
func withHelpers(styles []*declaration) []string {
	var listed []*declaration
	for _, d := range styles {
		if !slices.Contains(listed, d) {
			listed = append(listed, d)
		}
	}
	var addHelpers func(*declaration)
	addHelpers = func(d *declaration) {
		for _, helper := range d.uses {
			if !slices.Contains(listed, helper) {
				listed = append(listed, helper)
				addHelpers(helper)
			}
		}
	}
	for _, d := range styles {
		addHelpers(d)
	}

	var texts []string
	for _, d := range listed {
		texts = append(texts, d.text)
	}
	return texts
}

// named returns the declaration of the given name, or nil.
func named(declarations []*declaration, name string) *declaration {
	for _, d := range declarations {
		if d.name == name {
			return d
		}
	}
	return nil
}

// readSource returns a file with Unix line ends, however git checked it out.
func readSource(files fs.FS, name string) (string, error) {
	data, err := fs.ReadFile(files, name)
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}
