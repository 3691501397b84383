package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/aclements/go-moremath/stats"

	"github.com/waitbench/waitbench/internal/render"
)

// writeTable sums up the trials in the marked block of a page.
func writeTable(data, page string) error {
	lines, err := os.ReadFile(data)
	if err != nil {
		return err
	}
	var trials []trial
	for d := json.NewDecoder(bytes.NewReader(lines)); d.More(); {
		var t trial
		if err := d.Decode(&t); err != nil {
			return fmt.Errorf("%s: %w", data, err)
		}
		trials = append(trials, t)
	}
	doc, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	updated, err := render.Splice(string(doc), summary(trials))
	if err != nil {
		return fmt.Errorf("%s: %w", page, err)
	}
	return os.WriteFile(page, []byte(updated), 0o666)
}

func summary(trials []trial) render.Table {
	table := render.Table{Columns: []render.Column{{Title: "condition"}, {Title: "method"}}}
	for _, title := range []string{"trials", "false alarms", "caught", "left unclear", "median time", "longest"} {
		table.Columns = append(table.Columns, render.Column{Title: title, Right: true})
	}
	for _, condition := range conditions {
		var all, shared, usual tally
		for _, t := range trials {
			if t.Condition != condition {
				continue
			}
			if all.add(t, t.Gate); t.Usual != nil {
				shared.add(t, t.Gate)
				usual.add(t, *t.Usual)
			}
		}
		all.addRow(&table, condition, "gate -base")
		if len(shared.seconds) < len(all.seconds) {
			shared.addRow(&table, condition, "gate -base, on the usual rule's trials")
		}
		usual.addRow(&table, condition, "usual rule")
	}
	return table
}

// A tally counts the trials of one method under one condition.
type tally struct {
	falseAlarms, caught, unclear int
	seconds                      []float64
}

func (y *tally) add(t trial, o outcome) {
	y.seconds = append(y.seconds, o.Seconds)
	caught := slices.Contains(o.Regressed, t.Slowed)
	if caught {
		y.caught++
	}
	if o.Failed && (!caught || len(o.Regressed) > 1) {
		y.falseAlarms++
	}
	if len(o.Unclear) > 0 {
		y.unclear++
	}
}

func (y *tally) addRow(table *render.Table, condition, method string) {
	if len(y.seconds) == 0 {
		return
	}
	caught := ""
	if condition == slowed {
		caught = fmt.Sprint(y.caught)
	}
	table.Rows = append(table.Rows, []render.Cell{
		{Text: condition}, {Text: method}, {Text: fmt.Sprint(len(y.seconds))},
		{Text: fmt.Sprint(y.falseAlarms)}, {Text: caught}, {Text: fmt.Sprint(y.unclear)},
		{Text: fmt.Sprintf("%.0f s", median(y.seconds))}, {Text: fmt.Sprintf("%.0f s", slices.Max(y.seconds))},
	})
}

func median(xs []float64) float64 { return stats.Sample{Xs: xs}.Quantile(0.5) }
