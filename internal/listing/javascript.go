package listing

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/scenarios/node"
)

// JavaScript is cut by its layout: a declaration starts in the first column, and
// a method of a scenario's object in the third.
var (
	topLevelStart = regexp.MustCompile(`^(?:export )?(?:async )?(?:function\*?|const|let|class) (\w+)`)
	methodStart   = regexp.MustCompile(`^  (?:async )?(\w+)`)
)

// cutJavaScript returns the scenario's object with the methods of the cases, and their helpers.
func cutJavaScript(cases []scenarios.Case) ([]string, error) {
	files, err := javaScriptFiles()
	if err != nil {
		return nil, err
	}
	var styles []string
	for _, c := range cases {
		styles = append(styles, c.Style.Name)
	}
	scenario := cases[0].Scenario.Name
	for _, file := range files {
		if named(file, scenario) != nil {
			return cutObject(file, scenario, styles)
		}
	}
	return nil, fmt.Errorf("the JavaScript of %s cannot be shown; no file has: export const %[1]s = {", scenario)
}

// cutObject returns one of a file's objects with only the given methods, and their helpers.
func cutObject(file []*declaration, name string, styles []string) ([]string, error) {
	head, body, _ := strings.Cut(named(file, name).text, " = {\n")
	methods := split(strings.TrimSuffix(body, "};"), methodStart)
	for _, style := range styles {
		if named(methods, style) == nil {
			return nil, fmt.Errorf("the JavaScript of %s.%s cannot be shown; start it on a new line", name, style)
		}
	}
	var texts []string
	for _, method := range methods {
		if slices.Contains(styles, method.name) || method.name == "warmUp" {
			texts = append(texts, method.text)
		}
	}
	object := &declaration{text: head + " = {\n" + strings.Join(texts, "\n\n") + "\n};"}
	helpers := slices.DeleteFunc(slices.Clone(file), func(d *declaration) bool { return d.name == name })
	object.uses = mentioned(object.text, helpers)
	return withHelpers([]*declaration{object}), nil
}

// javaScriptFiles returns the declarations of each file.
var javaScriptFiles = sync.OnceValues(func() ([][]*declaration, error) {
	names, err := fs.Glob(node.Files, "*.mjs")
	if err != nil {
		return nil, err
	}
	var files [][]*declaration
	for _, name := range names {
		text, err := readSource(node.Files, name)
		if err != nil {
			return nil, err
		}
		files = append(files, parseJavaScript(text))
	}
	return files, nil
})

func parseJavaScript(text string) []*declaration {
	declarations := split(text, topLevelStart)
	for _, d := range declarations {
		d.uses = mentioned(d.text, declarations)
	}
	return declarations
}

// split cuts text before each line that matches start, and before the comment
// over that line. What comes before the first is dropped.
func split(text string, start *regexp.Regexp) []*declaration {
	var declarations []*declaration
	current := &declaration{}
	comment := "" // the lines that belong with whatever comes next
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "//") {
			comment += line
			continue
		}
		if match := start.FindStringSubmatch(line); match != nil {
			current = &declaration{name: match[1]}
			declarations = append(declarations, current)
		}
		// A comment over an empty line is about a part of the file.
		if line == "\n" && !strings.HasPrefix(comment, " ") {
			comment = ""
		}
		current.text += comment + line
		comment = ""
	}
	for _, d := range declarations {
		d.text = strings.TrimRight(d.text, "\n")
	}
	return declarations
}

// mentioned returns the declarations whose names a program has, other than as a property.
func mentioned(program string, declarations []*declaration) []*declaration {
	var found []*declaration
	previous := ""
	for _, token := range tokens(program) {
		if d := named(declarations, token); d != nil && previous != "." {
			found = append(found, d)
		}
		for _, hole := range templateHole.FindAllStringSubmatch(token, -1) {
			found = append(found, mentioned(hole[1], declarations)...)
		}
		previous = token
	}
	return found
}

// templateHole matches the code in a template string.
var templateHole = regexp.MustCompile(`\$\{([^}]*)\}`)
