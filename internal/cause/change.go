package cause

import (
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/waitbench/waitbench/internal/callsite"
)

// A change is the difference between two trees.
type change struct {
	old, new *tree
	edits    map[*decl]*edit // by new declaration

	importPath string // of the benchmark's package in the new tree
}

// An edit is what a change did to one declaration.
type edit struct {
	added   bool
	touched bool         // added, or its code differs
	edited  map[int]bool // the new lines that the old version lacks
	moved   map[int]int  // the new line for each old one
}

func newChange(before, after Side, importPath string) *change {
	module := strings.TrimSuffix(importPath, "/"+after.dir())
	return &change{
		old:        newTree(before, after, module),
		new:        newTree(after, before, module),
		edits:      map[*decl]*edit{},
		importPath: importPath,
	}
}

// editOf returns what became of a declaration of the new tree.
func (c *change) editOf(d *decl) *edit {
	if c.edits[d] == nil {
		c.edits[d] = compareDecls(c.old.counterpart(d), d)
	}
	return c.edits[d]
}

// compareDecls matches lines by their text, and equal lines by their order.
// An old line that is gone is matched with the most similar of those that are new.
func compareDecls(before, after *decl) *edit {
	if before == nil {
		return &edit{added: true, touched: true}
	}
	e := &edit{touched: !before.sameCode(after), edited: map[int]bool{}, moved: map[int]int{}}
	unmatched := map[string][]int{}
	for i, text := range before.lines {
		unmatched[text] = append(unmatched[text], before.first+i)
	}
	var fresh []int
	for i, text := range after.lines {
		line := after.first + i
		if same := unmatched[text]; len(same) > 0 {
			e.moved[same[0]] = line
			unmatched[text] = same[1:]
		} else {
			e.edited[line] = true
			fresh = append(fresh, line)
		}
	}
	for text, gone := range unmatched {
		for _, old := range gone {
			e.moved[old] = after.mostLike(text, fresh)
		}
	}
	return e
}

// mostLike returns the one of lines that shares the most with text at its two
// ends, or else d's first line.
func (d *decl) mostLike(text string, lines []int) int {
	best, most := d.first, -1
	for _, line := range lines {
		other := d.lines[line-d.first]
		n := min(len(text), len(other))
		head, tail := 0, 0
		for head < n && text[head] == other[head] {
			head++
		}
		for head+tail < n && text[len(text)-1-tail] == other[len(other)-1-tail] {
			tail++
		}
		if head+tail > most {
			best, most = line, head+tail
		}
	}
	return best
}

// align cuts two profiles down to the timed work, and rewrites both to name
// the files and lines of the new tree. Code that is gone gets line 0.
func (c *change) align(before, after *profile.Profile) {
	c.old.dropUntimed(before)
	c.new.dropUntimed(after)

	files := map[*profile.Function]string{}
	for _, location := range before.Location {
		for i := range location.Line {
			l := &location.Line[i]
			if file, line, ok := c.follow(l.Function.Filename, int(l.Line)); ok {
				files[l.Function] = file
				l.Line = int64(line)
			}
		}
	}
	for f, file := range files {
		was, _ := c.old.relative(f.Filename)
		if path.Dir(was) != path.Dir(file) {
			f.Name = inPackage(f.Name, c.importPath)
			f.SystemName = f.Name
		}
	}
	for _, f := range after.Function {
		if file, ok := c.new.relative(f.Filename); ok {
			files[f] = file
		}
	}
	for f, file := range files {
		f.Filename = c.new.prefixes[0] + file
	}
}

// follow returns the place in the new tree for a line of an old profile,
// unless that is outside the tree.
func (c *change) follow(name string, line int) (file string, newLine int, ok bool) {
	file, ok = c.old.relative(name)
	before := c.old.declAt(name, line)
	if before == nil {
		return file, line, ok
	}
	after := c.new.counterpart(before)
	if after == nil {
		return file, 0, true
	}
	return after.file, c.editOf(after).moved[line], true
}

// An origin says whose code a frame is. A greater one is of more interest.
type origin int

const (
	standard origin = iota
	dependency
	own
)

// A frame is a call in a stack, with what the change did to it.
type frame struct {
	symbol string
	file   string
	line   int
	origin origin
	// function is equal for the frames of one declaration, on both sides.
	function       string
	added, touched bool // the declaration
	edited         bool // this line
}

// frame describes a line of an aligned profile.
func (c *change) frame(l profile.Line) frame {
	f := frame{symbol: l.Function.Name, function: l.Function.Name, line: int(l.Line)}
	importPath := callsite.Package(f.symbol)
	host, _, _ := strings.Cut(importPath, "/")
	file, inTree := c.new.relative(l.Function.Filename)
	switch {
	case inTree && slices.Contains(strings.Split(file, "/"), "vendor"):
		f.origin = dependency
	case inTree:
		f.origin = own
	case strings.Contains(host, "."):
		f.origin = dependency
	}
	f.file = file
	if !inTree {
		f.file = path.Join(importPath, path.Base(l.Function.Filename))
	}
	if d := c.new.declAt(l.Function.Filename, f.line); d != nil {
		e := c.editOf(d)
		f.function = d.file + " " + d.name
		f.added, f.touched, f.edited = e.added, e.touched, e.edited[f.line]
	}
	return f
}

// inPackage returns what a symbol is called once it has moved to another package.
func inPackage(symbol, importPath string) string {
	escape := func(importPath string) string {
		dir, name := path.Split(importPath)
		return dir + strings.ReplaceAll(name, ".", "%2e")
	}
	was := strings.TrimSuffix(callsite.Package(symbol), "_test")
	return escape(importPath) + strings.TrimPrefix(symbol, escape(was))
}
