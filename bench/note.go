package bench

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/waitbench/waitbench/internal/timeline"
	"github.com/waitbench/waitbench/scenarios"
)

// A Note is a line "# kind: text" among the results. It is not configuration,
// which would split a comparison of two runs.
type Note struct {
	Kind, Text string
}

// The kinds of note.
const (
	NoteGo      = "go"
	NoteCores   = "cores"
	NoteDate    = "date"
	NoteCommand = "command"
	NoteSkipped = "skipped"
	NoteCode    = "code"  // a scenario's name, and the digest of its styles' code
	NoteWaits   = "waits" // a case's name, and the waits of its last sample as JSON
	NoteWrong   = "wrong" // a case's name, and how its value was wrong
	NoteError   = "error" // a line of what a failed case printed
)

// ParseNote reads the rest of a line that starts with "# ".
func ParseNote(comment string) Note {
	kind, text, _ := strings.Cut(comment, ": ")
	return Note{kind, text}
}

// String returns the note's line, without a newline.
func (n Note) String() string {
	return fmt.Sprintf("# %s: %s", n.Kind, strings.ReplaceAll(n.Text, "\n", " "))
}

// Case splits the text of a note that is about one case.
func (n Note) Case() (name, rest string) {
	name, rest, _ = strings.Cut(n.Text, " ")
	return name, rest
}

func waitsNote(c scenarios.Case, waits []timeline.Wait) Note {
	type stored struct {
		Label      string
		Start, End int64
		Unfinished bool `json:",omitempty"`
	}
	var list []stored
	for _, w := range waits {
		list = append(list, stored{w.Label, int64(w.Start), int64(w.End), w.Unfinished})
	}
	text, _ := json.Marshal(list) // these types cannot fail
	return Note{NoteWaits, c.Name() + " " + string(text)}
}
