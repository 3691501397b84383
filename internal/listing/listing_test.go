package listing

import (
	"go/format"
	"io/fs"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/waitbench/waitbench/loop"
	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/scenarios/node"
)

func TestEveryCaseHasItsCode(t *testing.T) {
	for _, s := range scenarios.All() {
		onReal, onVirtual := s.Cases(scenarios.Real, scenarios.Engines), s.Cases(scenarios.Virtual, scenarios.Engines)
		for _, c := range append(onReal, onVirtual...) {
			program, err := Of([]scenarios.Case{c})
			if err != nil {
				t.Error(err)
				continue
			}
			if c.Engine.JavaScript() {
				balanced := strings.Count(program, "{") == strings.Count(program, "}")
				if !balanced || !strings.Contains(program, c.Style.Name+"(") {
					t.Errorf("%s is cut badly:\n%s", c.Name(), program)
				}
			} else if _, err := format.Source([]byte(program)); err != nil {
				t.Errorf("%s: %v:\n%s", c.Name(), err, program)
			}
		}
	}
}

// A listing has only its own file's JavaScript, so a helper from another topic would be missing.
func TestJavaScriptImportsOnlyTheWorld(t *testing.T) {
	imports := regexp.MustCompile(`from '\./(.*)'`)
	names, _ := fs.Glob(node.Files, "*.mjs")
	checked := 0
	for _, name := range names {
		text, err := readSource(node.Files, name)
		if err != nil {
			t.Fatal(err)
		}
		declarations := parseJavaScript(text)
		for _, s := range scenarios.All() {
			if named(declarations, s.Name) == nil {
				continue
			}
			checked++
			for _, match := range imports.FindAllStringSubmatch(text, -1) {
				if from := match[1]; from != "env.mjs" && from != "call.mjs" {
					t.Errorf("the listing of %s lacks what %s imports from %s", s.Name, name, from)
				}
			}
		}
	}
	if checked != len(scenarios.All()) {
		t.Errorf("found the JavaScript of %d scenarios, want %d", checked, len(scenarios.All()))
	}
}

func TestAClosureIsRefused(t *testing.T) {
	c := scenarios.All()[0].Cases(scenarios.Real, []scenarios.Engine{scenarios.Loop})[0]
	c.Style = &scenarios.Style{Name: "closure", Loop: func(*scenarios.Env, *loop.Task) (any, error) { return nil, nil }}
	if _, err := Of([]scenarios.Case{c}); err == nil || !strings.Contains(err.Error(), "top-level function") {
		t.Errorf("got %v", err)
	}
}

func TestGoHelpers(t *testing.T) {
	const topic = `package scenarios

import "example.com/absent"

func init() {}

const tries = 3 // at most

type counter struct{ n int }

func (c *counter) add() { c.n += tries }

func (c *counter) String() string { return "" }

func shadowed() {}

// style counts.
func style(e *Env) {
	shadowed := new(counter)
	absent.Run(func() { shadowed.add() }, e.Request(), again)
}

func again() { again() }
`
	declarations, err := parseGo(fstest.MapFS{
		"topic.go": {Data: []byte(strings.ReplaceAll(topic, "\n", "\r\n"))},
		"env.go":   {Data: []byte("package scenarios\ntype Env int\nfunc (*Env) Request() int")},
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"// style counts.\nfunc style(e *Env) {\n\tshadowed := new(counter)\n" +
			"\tabsent.Run(func() { shadowed.add() }, e.Request(), again)\n}",
		"type counter struct{ n int }",
		"func (c *counter) add() { c.n += tries }",
		"const tries = 3 // at most",
		`func (c *counter) String() string { return "" }`,
		"func again() { again() }",
	}
	style := named(declarations, "style")
	if diff := cmp.Diff(want, withHelpers([]*declaration{style, style})); diff != "" {
		t.Error(diff)
	}
}

func TestJavaScriptHelpers(t *testing.T) {
	file := parseJavaScript(`import { log } from './env.mjs';

// spread is used.
function spread() {
  return log(` + "`${inTemplate()}`" + `);
}

// About the rest of the file.

const inTemplate = () => 1;

function unused() {}

export const Echo = {
  warmUp() {},
  // The first.
  async first(p) {
    // unused

    return [...spread(), p.unused, 'unused'];
  },

  second() {
    return unused();
  },
};
`)
	want := []string{`export const Echo = {
  warmUp() {},

  // The first.
  async first(p) {
    // unused

    return [...spread(), p.unused, 'unused'];
  },
};`,
		"// spread is used.\nfunction spread() {\n  return log(`${inTemplate()}`);\n}",
		"const inTemplate = () => 1;",
	}
	got, err := cutObject(file, "Echo", []string{"first"})
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
	if _, err := cutObject(file, "Echo", []string{"third"}); err == nil {
		t.Error("found a method that is not there")
	}
}

func TestDigest(t *testing.T) {
	const program = `get("http://a", 10) // ten`
	for other, same := range map[string]bool{
		`get("http://a", 10) // it's ten`:          true,
		"// Get.\nget( /* a */ \"http://a\",\n10)": true,
		`get("http://b", 10) // ten`:               false,
		`get("http://a", 11) // ten`:               false,
		`get("http://a ", 10) // ten`:              false,
		`// get("http://a", 10)`:                   false,
	} {
		if got := digest(other) == digest(program); got != same {
			t.Errorf("%s: the same digest is %v, want %v", other, got, same)
		}
	}
}
