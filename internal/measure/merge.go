package measure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/bench"
)

// A merger joins the outputs of test binaries, with one header and one ending.
type merger struct {
	header  []string
	body    strings.Builder
	flushed int
	failed  bool
}

func (m *merger) add(output string) {
	for line := range strings.Lines(output) {
		switch word, _, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "PASS", "FAIL":
		case "goos:", "goarch:", "cpu:", "Unit":
			if !slices.Contains(m.header, line) {
				m.header = append(m.header, line)
			}
		default:
			m.body.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		}
	}
}

// flush returns what was added since the last flush.
func (m *merger) flush() string {
	text := m.body.String()[m.flushed:]
	m.flushed = m.body.Len()
	return text
}

func (m *merger) String() string {
	ending := "PASS"
	if m.failed {
		ending = "FAIL"
	}
	return fmt.Sprintf("pkg: %s\n%s%s%s\n", bench.Package, strings.Join(m.header, ""), &m.body, ending)
}
