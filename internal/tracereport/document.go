package tracereport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/internal/timeline"
)

// What a document shows unless it is asked for everything. It comes to two screens.
const (
	maxKinds        = 12 // in the table
	maxSeries       = 8  // of a kind
	maxNotes        = 5
	maxSectionLines = 64 // of all the kinds' own sections
)

// Blocks returns the report as a document. Unless it is to be whole, it has
// what matters most, and counts the rest.
func (r *Report) Blocks(whole bool) []render.Block {
	blocks := []render.Block{render.Heading{Level: 1, Text: r.headline()}}
	if notes, omitted := first(r.Notes, maxNotes, whole); len(notes) > 0 {
		list := render.List(slices.Clone(notes))
		if omitted > 0 {
			list = append(list, fmt.Sprintf("and %s, which -v lists", count(omitted, "more note")))
		}
		blocks = append(blocks, list)
	}
	kinds, unlisted := first(r.Kinds, maxKinds, whole)
	if len(r.Kinds) > 1 {
		blocks = append(blocks, overview(kinds))
	}

	lines, undrawn := 0, 0
	for _, k := range r.Kinds {
		if len(r.Kinds) > 1 && len(k.typical().Waits) == 0 && len(k.Series) == 0 {
			continue // the table says all there is
		}
		if undrawn > 0 {
			undrawn++
			continue
		}
		section, height := r.section(k, whole)
		if !whole && lines > 0 && lines+height > maxSectionLines {
			undrawn++
			continue
		}
		blocks = append(blocks, section...)
		lines += height
	}

	if len(r.Series()) > 0 {
		blocks = append(blocks, render.Paragraph("A recording cannot show whether calls depend on each other. "+
			"Check that none needs the result of the one before, and that the server can take them together. "+
			"Each saving is the most that its change alone could give, so savings do not add up."))
	}
	if unlisted > 0 || undrawn > 0 {
		blocks = append(blocks, leftOut(unlisted, undrawn))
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

func leftOut(unlisted, undrawn int) render.Block {
	var parts []string
	if unlisted > 0 {
		parts = append(parts, count(unlisted, "kind")+" in the table")
	}
	if undrawn > 0 {
		parts = append(parts, "the waterfall and series of "+count(undrawn, "kind"))
	}
	return render.Paragraph("Left out: " + strings.Join(parts, ", and ") +
		". -kind TEXT picks kinds by name, and -v shows all.")
}

func (r *Report) headline() string {
	if len(r.Kinds) == 0 {
		return "No requests"
	}
	requests, series := 0, 0
	for _, k := range r.Kinds {
		requests += len(k.Requests)
		series += len(k.Series)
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

func overview(kinds []*Kind) render.Table {
	t := render.Table{Columns: []render.Column{{Title: "request"}}}
	for _, title := range []string{"count", "median", "p95", "slowest", "series", "saves up to"} {
		t.Columns = append(t.Columns, render.Column{Title: title, Right: true})
	}
	for _, k := range kinds {
		row := cells(timeline.OneLine(k.Name), strconv.Itoa(len(k.Requests)),
			duration(k.median()), duration(k.percentile(95)), duration(k.percentile(100)))
		if len(k.Series) > 0 {
			row = append(row, cells(strconv.Itoa(len(k.Series)), duration(k.saving()))...)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// section describes one kind, and says about how many lines of text that takes.
func (r *Report) section(k *Kind, whole bool) (blocks []render.Block, height int) {
	t := k.typical()
	path := t.CriticalPath()
	waterfall := t.Waterfall(path)
	blocks = []render.Block{render.Heading{Level: 2, Text: timeline.OneLine(k.Name)}, render.Paragraph(k.summary())}
	if len(t.Waits) > 0 {
		blocks = append(blocks, render.Code{Text: waterfall}, render.Paragraph(largestShares(k.shares(path))))
	}
	series, omitted := first(k.Series, maxSeries, whole)
	if len(series) > 0 {
		blocks = append(blocks, r.seriesTable(k, series))
	}
	if len(series) > 0 && len(k.Requests) > 1 {
		blocks = append(blocks, render.Paragraph("The times of a series are means over the requests that have it."))
	}
	if omitted > 0 {
		blocks = append(blocks, render.Paragraph(fmt.Sprintf("%d more series save no more than the last. -v lists them.", omitted)))
	}
	const aroundBlock = 2 // a blank line, and a line of prose or a table's head
	return blocks, aroundBlock*len(blocks) + strings.Count(waterfall, "\n") + len(series)
}

func (k *Kind) summary() string {
	t := k.typical()
	shape := "no recorded wait"
	if len(t.Waits) > 0 {
		shape = count(len(t.Waits), "wait") + " in " + count(t.Rounds(), "round")
	}
	if len(k.Requests) == 1 {
		return fmt.Sprintf("1 request took %s, with %s.", duration(t.Elapsed), shape)
	}
	return fmt.Sprintf("%d requests took a median of %s; p95 %s, slowest %s. A typical one took %s, with %s.",
		len(k.Requests), duration(k.median()), duration(k.percentile(95)), duration(k.percentile(100)),
		duration(t.Elapsed), shape)
}

func largestShares(shares []share) string {
	const most = 3
	var parts []string
	for _, s := range shares[:min(len(shares), most)] {
		name := timeline.OneLine(s.Label)
		if s.count == 0 {
			name = "the request itself"
		}
		if s.time > 0 || len(parts) == 0 {
			parts = append(parts, duration(s.time)+" in "+name)
		}
	}
	return "Most time on the critical path: " + strings.Join(parts, "; ") + "."
}

func (r *Report) seriesTable(k *Kind, series []Series) render.Table {
	together := "together"
	if r.Limit > 0 {
		together = fmt.Sprintf("%d at a time", r.Limit)
	}
	titles := []string{"in a row", "time", together, "saves up to"}
	if len(k.Requests) > 1 {
		titles = append(titles, "requests")
	}
	t := render.Table{Columns: []render.Column{{Title: "series"}}}
	for _, title := range titles {
		t.Columns = append(t.Columns, render.Column{Title: title, Right: true})
	}
	t.Columns = append(t.Columns, render.Column{Title: "where"})

	for _, s := range series {
		row := []render.Cell{s.labelCell(), s.countCell(), {Text: duration(s.Time)}, {Text: duration(s.Together)}, s.savingCell()}
		if len(k.Requests) > 1 {
			row = append(row, render.Cell{Text: strconv.Itoa(s.Requests)})
		}
		t.Rows = append(t.Rows, append(row, render.Cell{Text: s.where()}))
	}
	return t
}

func (s Series) labelCell() render.Cell {
	c := render.Cell{Text: timeline.OneLine(s.Label)}
	if s.Query {
		c.Notes = []string{"An N+1 query: one query for all the items would do."}
	}
	return c
}

func (s Series) countCell() render.Cell {
	c := render.Cell{Text: strconv.Itoa(s.Count)}
	if s.Fewest < s.Count {
		c.Text = fmt.Sprintf("%d–%d", s.Fewest, s.Count)
	}
	if s.Runs > 1 {
		c.Notes = []string{fmt.Sprintf("A request has up to %d such runs. The times are of them all.", s.Runs)}
	}
	return c
}

func (s Series) savingCell() render.Cell {
	c := render.Cell{Text: duration(s.Saving)}
	if own := s.Time - s.Together; s.Saving < own-own/10 {
		c.Notes = []string{"Less than the series itself would gain, since other waits go on beside it or after the request."}
	}
	if s.Saving == 0 {
		c.Text, c.Tone = "nothing", render.Muted
	}
	return c
}

// where returns what best leads to the code of the series.
func (s Series) where() string {
	if s.Within == "" {
		return cmp.Or(s.Site, timeline.OneLine(s.Service))
	}
	return cmp.Or(s.Site, "in "+timeline.OneLine(s.Within))
}

func cells(texts ...string) []render.Cell {
	row := make([]render.Cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	return row
}

func duration(d time.Duration) string { return render.Duration(d.Seconds()) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
