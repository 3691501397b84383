package recording

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenient accepts what exporters really write. It also saves time.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A scanner finds the JSON objects in a stream of text.
type scanner struct {
	in      *bufio.Reader
	decoder jsontext.Decoder
	lent    []byte // what the decoder was given last; it is still in the buffer

	line   int
	inList bool  // a comma alone has come since the last object
	err    error // of reading, other than io.EOF
}

func newScanner(text io.Reader) *scanner {
	return &scanner{in: bufio.NewReaderSize(text, 64<<10), line: 1}
}

// seek goes to the next opening brace, and reports whether there is one.
func (s *scanner) seek() bool {
	first := true
	s.inList = false
	for {
		text := s.peek()
		between, _, found := bytes.Cut(text, []byte("{"))
		if trimmed := bytes.TrimFunc(between, unicode.IsSpace); len(trimmed) > 0 {
			s.inList = first && string(trimmed) == ","
			first = false
		}
		s.pass(between)
		if found || len(text) == 0 {
			return found
		}
	}
}

// decode reads the object that seek found. After an error, o has what came before it.
func (s *scanner) decode(o *object) error {
	s.decoder.Reset(s, lenient)
	err := json.UnmarshalDecode(&s.decoder, o)
	used := max(len(s.lent)-len(s.decoder.UnreadBuffer()), 0)
	s.pass(s.lent[:used])
	s.lent = nil
	return err
}

// Read feeds the decoder. A decoder reads ahead, so the text is passed only once
// it asks for more.
func (s *scanner) Read(p []byte) (int, error) {
	s.pass(s.lent)
	text := s.peek()
	s.lent = text[:copy(p, text)]
	if len(s.lent) == 0 {
		return 0, io.EOF
	}
	return len(s.lent), nil
}

// peek returns some of the text to come, or none at its end.
func (s *scanner) peek() []byte {
	const most = 4096 // what is read ahead of a small object is copied in vain
	if s.err != nil {
		return nil
	}
	_, err := s.in.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	text, _ := s.in.Peek(min(s.in.Buffered(), most))
	return text
}

// pass moves past text that peek returned.
func (s *scanner) pass(text []byte) {
	s.line += bytes.Count(text, []byte("\n"))
	_, _ = s.in.Discard(len(text)) // it is in the buffer
}
