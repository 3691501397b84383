package tracereport

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/internal/timeline"
)

// What a document shows unless it is asked for everything.
const (
	maxKinds    = 30 // in the table
	maxSections = 10 // kinds with a waterfall and series of their own
	maxSeries   = 10 // of a kind
	maxNotes    = 5
)

const (
	noRequests = "Nothing in the recording waited for a server, a subprocess or a sleep. " +
		"Record while the program does its work."
	ifUnneeded = "if the request does not need the other waits that ended meanwhile"
	caveat     = "A recording cannot show whether calls depend on each other. " +
		"Check that none needs the result of the one before, and that the server can take them together. " +
		"Each saving is for that change alone, so savings do not add up."
)

// Blocks returns the report as a document. Unless it is to be whole, it has
// what matters most, and counts the rest.
func (r *Report) Blocks(whole bool) []render.Block {
	series := r.Series()
	blocks := []render.Block{render.Heading{Level: 1, Text: r.headline(len(series))}}
	if notes, omitted := first(r.Notes, maxNotes, whole); len(notes) > 0 {
		list := render.List(slices.Clone(notes))
		if omitted > 0 {
			list = append(list, fmt.Sprintf("and %s, which -v lists", count(omitted, "more note")))
		}
		blocks = append(blocks, list)
	}
	if len(r.Kinds) == 0 && len(r.Notes) == 0 { // a note would give a better reason
		blocks = append(blocks, render.Paragraph(noRequests))
	}
	if len(series) > 0 && series[0].Ceiling > 0 {
		s := series[0]
		blocks = append(blocks, r.finding(s))
		if s.Stack != s.Site { // the loop may be further out
			blocks = append(blocks, render.Paragraph("With all its callers: "+s.Stack))
		}
	}

	listed, unlisted := first(r.Kinds, maxKinds, whole)
	if len(r.Kinds) > 1 {
		blocks = append(blocks, overview(listed))
	}
	drawn, undrawn := r.kindsToDraw(whole)
	for _, k := range drawn {
		blocks = append(blocks, r.section(k, whole)...)
	}

	if len(series) > 0 {
		blocks = append(blocks, render.Paragraph(caveat))
	}
	if unlisted > 0 || undrawn > 0 {
		blocks = append(blocks, r.leftOut(unlisted, undrawn))
	}
	return blocks
}

// first returns at most n elements of s, or all if whole is set, and counts the others.
func first[E any](s []E, n int, whole bool) (shown []E, omitted int) {
	if whole || len(s) <= n {
		return s, 0
	}
	return s[:n], len(s) - n
}

// kindsToDraw returns the kinds that get a section, and counts those that lack
// one only for want of room.
func (r *Report) kindsToDraw(whole bool) (drawn []*Kind, omitted int) {
	if len(r.Kinds) == 1 {
		return r.Kinds, 0
	}
	withWaits := func(n int) []*Kind {
		hasFewer := func(k *Kind) bool { return len(k.Series) == 0 && len(k.typical().Waits) < n }
		return slices.DeleteFunc(slices.Clone(r.Kinds), hasFewer)
	}
	all := withWaits(1) // of the others, the table says all there is
	if whole || len(all) <= maxSections {
		return all, 0
	}
	drawn, _ = first(withWaits(2), maxSections, false) // a single wait has no order to show
	return drawn, len(all) - len(drawn)
}

func (r *Report) leftOut(unlisted, undrawn int) render.Paragraph {
	var text string
	if unlisted > 0 {
		text = fmt.Sprintf("The table has %d of the %d kinds. ", maxKinds, len(r.Kinds))
	}
	if undrawn > 0 {
		text += "Not drawn: " + count(undrawn, "kind") + ". "
	}
	return render.Paragraph(text + "-kind TEXT picks kinds by name, and -v shows all.")
}

func (r *Report) headline(series int) string {
	if len(r.Kinds) == 0 {
		return "No requests"
	}
	requests := 0
	for _, k := range r.Kinds {
		requests += len(k.Requests)
	}
	s := count(requests, "request")
	if len(r.Kinds) > 1 {
		s += " of " + count(len(r.Kinds), "kind")
	}
	if series == 0 {
		return s + ", with no series of like waits in a row"
	}
	return fmt.Sprintf("%s, with %d series of like waits in a row", s, series)
}

// finding tells of the series with the largest saving.
func (r *Report) finding(s Series) render.Paragraph {
	what := timeline.OneLine(s.Label)
	if s.Sequence {
		what += ", first at " + s.Site
	} else if s.Site != "" {
		what += " at " + s.Site
	}
	if len(r.Kinds) > 1 {
		what += ", in " + timeline.OneLine(s.Kind)
	}
	waits := s.counts() + " in a row"
	if s.Runs > 1 {
		waits = fmt.Sprintf("up to %d runs of %s", s.Runs, waits)
	}
	saving := "up to " + duration(s.Saving)
	if s.Saving == 0 {
		saving = "nothing"
	}
	if s.maySaveMore() {
		saving = fmt.Sprintf("%s, or up to %s %s", saving, duration(s.Ceiling), ifUnneeded)
	}
	return render.Paragraph(fmt.Sprintf("%s: %s take %s. Running them %s would save %s.",
		what, waits, duration(s.Time), r.manner(), saving))
}

// manner says how the waits of a series would be run.
func (r *Report) manner() string {
	if r.Limit > 0 {
		return fmt.Sprintf("%d at a time", r.Limit)
	}
	return "together"
}

// overview has a row for each of kinds, of which those with series come first.
func overview(kinds []*Kind) render.Table {
	t := render.Table{Columns: []render.Column{
		{Title: "request"}, figure("count"), figure("median"), figure("p95"), figure("slowest"),
	}}
	if len(kinds[0].Series) > 0 {
		t.Columns = append(t.Columns, figure("series"), figure("saves up to"))
	}
	for _, k := range kinds {
		row := []render.Cell{
			cell(timeline.OneLine(k.Name)),
			cell(strconv.Itoa(len(k.Requests))),
			cell(duration(k.median())),
			cell(duration(k.percentile(95))),
			cell(duration(k.percentile(100))),
		}
		if len(k.Series) > 0 {
			row = append(row, cell(strconv.Itoa(len(k.Series))), k.savingCell())
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// figure returns a column of numbers.
func figure(title string) render.Column { return render.Column{Title: title, Right: true} }

func cell(text string) render.Cell { return render.Cell{Text: text} }

// savingCell has the largest figures of any series of the kind.
func (k *Kind) savingCell() render.Cell {
	var most Series
	for _, s := range k.Series {
		most.Saving, most.Ceiling = max(most.Saving, s.Saving), max(most.Ceiling, s.Ceiling)
	}
	return most.savingCell()
}

func duration(d time.Duration) string { return render.Duration(d.Seconds()) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
