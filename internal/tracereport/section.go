package tracereport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/internal/timeline"
)

// section describes one kind: its times, a typical request, and its series.
func (r *Report) section(k *Kind, whole bool) []render.Block {
	blocks := []render.Block{render.Heading{Level: 2, Text: timeline.OneLine(k.Name)}, k.summary()}
	if t := k.typical(); len(t.Waits) > 0 {
		path := t.CriticalPath()
		blocks = append(blocks, render.Code{Text: t.Waterfall(path)})
		if len(t.Waits) > 1 {
			blocks = append(blocks, largestShares(k.shares(path)))
		}
	}
	series, omitted := first(k.Series, maxSeries, whole)
	if len(series) > 0 {
		blocks = append(blocks, r.seriesTable(k, series, whole))
	}
	if omitted > 0 {
		blocks = append(blocks, render.Paragraph(fmt.Sprintf("-v lists %d more, with no larger saving.", omitted)))
	}
	return blocks
}

func (k *Kind) summary() render.Paragraph {
	t := k.typical()
	shape := "no recorded wait"
	if len(t.Waits) > 0 {
		fewest, rounds, most := t.RoundsBetween()
		in := " in "
		if fewest < most {
			in = " in about "
		}
		shape = count(len(t.Waits), "wait") + in + count(rounds, "round")
	}
	took := fmt.Sprintf("took %s, with %s.", duration(t.Elapsed), shape)
	if len(k.Requests) == 1 {
		return render.Paragraph("1 request " + took)
	}
	slow := "slowest " + duration(k.percentile(100))
	if k.percentile(95) < k.percentile(100) {
		slow = "p95 " + duration(k.percentile(95)) + ", " + slow
	}
	return render.Paragraph(fmt.Sprintf("%d requests: median %s, %s. A typical one %s",
		len(k.Requests), duration(k.median()), slow, took))
}

func largestShares(shares []share) render.Paragraph {
	const most = 3
	var parts []string
	for _, s := range shares[:min(len(shares), most)] {
		name := timeline.OneLine(s.Label)
		if s.count == 0 {
			name = "the request itself"
		}
		if s.time > 0 || len(parts) == 0 {
			parts = append(parts, fmt.Sprintf("%s (%s)", name, duration(s.time)))
		}
	}
	return render.Paragraph("Most time on the critical path: " + strings.Join(parts, "; ") + ".")
}

// seriesTable has a row for each of series, and only the columns that say something.
func (r *Report) seriesTable(k *Kind, series []Series, whole bool) render.Table {
	t := render.Table{Rows: make([][]render.Cell, len(series))}
	add := func(column render.Column, cellOf func(Series) render.Cell) {
		t.Columns = append(t.Columns, column)
		for i, s := range series {
			t.Rows[i] = append(t.Rows[i], cellOf(s))
		}
	}
	add(render.Column{Title: "series"}, Series.labelCell)
	add(figure("in a row"), func(s Series) render.Cell { return cell(s.counts()) })
	if slices.ContainsFunc(series, func(s Series) bool { return s.Runs > 1 }) {
		add(figure("runs"), Series.runsCell)
	}
	add(figure("time"), func(s Series) render.Cell { return cell(duration(s.Time)) })
	add(figure(r.manner()), func(s Series) render.Cell { return cell(duration(s.Together)) })
	add(figure("saves up to"), Series.savingCell)
	if n := len(k.Requests); n > 1 {
		t.Caption = "Times are means over the requests that have the series."
		add(figure("requests"), func(s Series) render.Cell { return cell(fmt.Sprintf("%d of %d", s.Requests, n)) })
	}
	if slices.ContainsFunc(series, func(s Series) bool { return s.Site != "" || s.Within != "" }) {
		add(render.Column{Title: "where"}, func(s Series) render.Cell { return s.whereCell(whole) })
	}
	return t
}

func (s Series) labelCell() render.Cell {
	c := cell(timeline.OneLine(s.Label))
	switch {
	case s.Query && s.Stack != "": // an execution trace has the method, and no statement
		c.Notes = []string{"If its statement only reads, this is an N+1 query: one query for all the items would do."}
	case s.Query:
		c.Notes = []string{"An N+1 query: one query for all the items would do."}
	}
	return c
}

// counts returns how many waits are in a row: a range, if requests differ.
func (s Series) counts() string {
	if s.Fewest < s.Count {
		return fmt.Sprintf("%d–%d", s.Fewest, s.Count)
	}
	return strconv.Itoa(s.Count)
}

func (s Series) runsCell() render.Cell {
	c := cell(strconv.Itoa(s.Runs))
	if s.Runs > 1 {
		c.Notes = []string{"The same code makes the series this often in one request. The times are of all its runs."}
	}
	return c
}

func (s Series) savingCell() render.Cell {
	c := cell(duration(s.Saving))
	if s.Saving == 0 {
		c = render.Cell{Text: "nothing", Tone: render.Muted}
	}
	switch own := s.Time - s.Together; {
	case s.maySaveMore():
		c = cell(c.Text + " or " + duration(s.Ceiling))
		c.Notes = []string{"The larger holds " + ifUnneeded + ", which may be background work."}
	case s.Saving < own-own/10:
		c.Notes = []string{"In the shadow of other waits, which would still hold up the request."}
	}
	return c
}

// whereCell has what best leads to the code of the series.
func (s Series) whereCell(allCallers bool) render.Cell {
	c := cell(cmp.Or(s.Site, "in "+timeline.OneLine(cmp.Or(s.Within, s.Kind))))
	if allCallers && s.Stack != "" {
		c.Text = s.Stack
	}
	if s.Sequence {
		c.Notes = []string{"The first of the calls. The others reach the same line from other callers."}
	}
	return c
}
