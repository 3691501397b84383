package suite

import (
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// PictureDir is where Markdown looks for the pictures, from the repository's root.
const PictureDir = "results/img"

// picturePath returns the file for a picture of a metric.
func (f *Finding) picturePath(m *scenarios.Metric) string {
	name := f.name()
	if m != f.Scenario.About {
		name += " " + m.Noun
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return path.Join(PictureDir, strings.ToLower(strings.Join(words, "-"))+".svg")
}

// timeline draws the waits of each style, on the first engine that recorded any.
func (f *Finding) timeline() []render.Block {
	first := f.find(func(r *row) bool { return len(r.waits) > 0 })
	if first == nil {
		return nil
	}
	var timeline render.Timeline
	timeline.Title = fmt.Sprintf("%s on %s: when each wait of one run ends", f.Scenario.Name, first.Engine)
	for _, r := range f.rows {
		if r.Engine == first.Engine && len(r.waits) > 0 {
			timeline.Lanes = append(timeline.Lanes, render.Lane{Name: r.label(), Waits: r.waits})
		}
	}
	return []render.Block{timeline.Figure(f.picturePath(f.Scenario.About))}
}

// chart compares the engines on each style that loop runs, if there are several.
func (f *Finding) chart(m *scenarios.Metric) []render.Block {
	chart := render.Chart{
		Title:  fmt.Sprintf("%s: %s (log scale, lower is better)", f.Scenario.Name, f.caption(m)),
		Series: f.engineNames(),
		Format: func(v float64) string { return trimZeros(format(m, v)) },
	}
	for _, s := range f.styles() {
		if f.at(s, scenarios.Loop).median(m) > 0 {
			row := render.ChartRow{Label: styleLabel(s)}
			for _, engine := range f.engines() {
				row.Values = append(row.Values, f.at(s, engine).median(m))
			}
			chart.Rows = append(chart.Rows, row)
		}
	}
	if !f.Scenario.Topic.Peers || len(chart.Rows) < 2 {
		return nil
	}
	return []render.Block{chart.Figure(f.picturePath(m))}
}

// plotSamples gives each row of the main table a lane of samples for each engine.
func (f *Finding) plotSamples(table *render.Table) {
	table.SharedAxis = true
	table.Series = f.engineNames()
	for _, style := range f.styles() {
		plot := make(render.Plot, len(table.Series))
		for i, engine := range f.engines() {
			if r := f.at(style, engine); r != nil {
				plot[i] = r.values(f.Scenario.About)
			}
		}
		table.Plots = append(table.Plots, plot)
	}
}

func (f *Finding) engineNames() []string {
	var names []string
	for _, engine := range f.engines() {
		names = append(names, string(engine))
	}
	return names
}
