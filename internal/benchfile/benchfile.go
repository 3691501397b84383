// Package benchfile reads what go test printed, as people save it.
//
// It accepts the Go benchmark format with or without -v and -json, in UTF-8 or
// UTF-16, coloured or indented, behind a log collector's prefix, and with a
// program's own output before or in the middle of a result. It cleans each line,
// decides what the line is, and leaves the figures of results to a
// [benchfmt.Reader]. Unlike that alone, it also tells how the run ended, and it
// drops no result in silence.
package benchfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxLine is the length, in bytes, at which a line is refused.
	maxLine = 64 << 20
	// lookahead is how much input is studied before any of it is believed.
	lookahead = 256 << 10
)

// A Reader says what to do with the contents of a file. Every field is optional.
type Reader struct {
	// Label, if set, is the ".file" configuration of every result.
	Label string
	// Result is called for each result, in order, with tidied units such as
	// sec/op. The next call overwrites the result: Clone one to keep it.
	Result func(*benchfmt.Result)
	// Comment is called with the rest of each line that starts with "# ".
	Comment func(text string)
	// Pool says which results of one name the caller takes for samples of one
	// thing, for [Run.Mixed]: those for whose configuration it returns the same
	// string. The default is [Package].
	Pool func(*benchfmt.Result) string
}

// ReadFile reads the named file, as [Reader.Read] does.
func (r Reader) ReadFile(name string) (*Run, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return r.Read(f, name)
}

// Read reads in to its end; name is for messages. It fails only if in does, or
// if a line is too long. What is wrong with the contents, it tells in the Run.
func (r Reader) Read(in io.Reader, name string) (*Run, error) {
	text := bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), lookahead)
	head, err := text.Peek(lookahead)
	if err != nil && err != io.EOF {
		return nil, err
	}

	// Only later lines show what the first ones are: whether they carry a
	// prefix, whether "level: info" is configuration or a log, and whether
	// packages are named only after their results. So the head of the file is
	// read twice, and of the first time only these answers are kept.
	preview := newParser(Reader{}, name)
	preview.skims = true
	if err := preview.parse(bytes.NewReader(head)); err != nil {
		return nil, err
	}
	p := newParser(r, name)
	p.prefix = preview.firstPrefix
	p.logKeys = preview.logKeys
	p.namedAtEnd = preview.namedAtEnd
	if err := p.parse(text); err != nil {
		return nil, err
	}
	p.run.mixes = p.history.mixes(p.run.Units)
	return p.run, nil
}

// Parse returns the results that a process printed, and what else it said.
func Parse(output []byte) ([]*benchfmt.Result, *Run) {
	var results []*benchfmt.Result
	keep := func(r *benchfmt.Result) { results = append(results, r.Clone()) }
	run, err := Reader{Result: keep}.Read(bytes.NewReader(output), "output")
	if err != nil {
		return nil, &Run{Ending: CutOff} // a line is too long
	}
	return results, run
}

// A parser holds the state of one file.
type parser struct {
	Reader
	run   *Run
	skims bool // it passes over further samples, which tell a preview nothing

	line    int
	partial bool // the line lacks its newline

	prefix      prefix
	firstPrefix prefix // the prefix of the first result
	sawHeader   bool
	sawWrap     bool
	sawEnding   bool
	padded      bool // blanks were added to the ends of lines
	namedAtEnd  bool // the "pkg:" lines are gone, and the "ok" lines are left

	section      int // counts headers and endings
	history      history
	seenPackages map[string]bool

	logKeys map[string]bool // keys of "key: value" lines that are known to be logs
	units   map[string]bool // those that results have had, as printed
	clean   bytes.Buffer    // the input of reader
	reader  benchfmt.Reader

	plain    *stream
	packages map[string]*stream // -json interleaves the output of packages
	streams  []*stream
}

func newParser(r Reader, name string) *parser {
	if r.Pool == nil {
		r.Pool = Package
	}
	p := &parser{
		Reader:   r,
		run:      &Run{File: name, Units: benchfmt.UnitMetadataMap{}},
		logKeys:  map[string]bool{},
		units:    map[string]bool{},
		packages: map[string]*stream{},

		history:      history{poolOf: r.Pool, pools: map[string]map[string]*benchmark{}},
		seenPackages: map[string]bool{},
	}
	p.reader.Reset(&p.clean, "")
	p.plain = &stream{parser: p, result: new(benchfmt.Result)}
	p.plain.result.SetConfig(".file", r.Label)
	p.streams = []*stream{p.plain}
	return p
}

func (p *parser) parse(in io.Reader) error {
	limited := &io.LimitedReader{R: in}
	lines := bufio.NewReader(limited)
	for {
		limited.N = maxLine // so that a line without end does not fill the memory
		text, err := lines.ReadString('\n')
		if err != nil && err != io.EOF {
			return err
		}
		if text == "" {
			return p.close()
		}
		line, ended := strings.CutSuffix(text, "\n")
		p.line++
		p.partial = !ended
		if len(line) >= maxLine {
			return p.tooLong()
		}
		p.readLine(undecorate(line))
	}
}

func (p *parser) close() error {
	for _, s := range p.streams {
		if s.unfinished.Len() >= maxLine {
			return p.tooLong()
		}
		s.close()
	}
	if !p.sawEnding {
		p.end(Unmarked, p.line, "")
	} else if p.run.Ending == Stopped {
		p.run.Ending = CutOff // other runs in the file have their endings
	}
	return nil
}

func (p *parser) tooLong() error {
	return fmt.Errorf("%s:%d: line is longer than %d MiB; is this the output of go test?",
		p.run.File, p.line, maxLine>>20)
}

// end records an ending, unless one at least as bad is known.
func (p *parser) end(e Ending, line int, text string) {
	if e > p.run.Ending {
		p.run.Ending, p.run.EndLine, p.run.EndText = e, line, text
	}
}

func (p *parser) unreadable(line int, format string, args ...any) {
	err := &benchfmt.SyntaxError{FileName: p.run.File, Line: line, Msg: fmt.Sprintf(format, args...)}
	p.run.Unreadable = append(p.run.Unreadable, err)
}
