package suite

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/render"
	"github.com/waitbench/waitbench/scenarios"
)

// PictureDir is where Markdown looks for the pictures, from the repository's root.
const PictureDir = "results/img"

func (f *Finding) picturePath(suffix string) string {
	return path.Join(PictureDir, strings.ToLower(f.Scenario.Name)+suffix+".svg")
}

func (f *Finding) figures() []render.Figure {
	var figures []render.Figure
	if t := f.timeline(); len(t.Lanes) > 0 {
		figures = append(figures, t.Figure(f.picturePath("")))
	}
	if !f.Scenario.Topic.Peers || len(f.Scenario.Styles) == 1 {
		return figures
	}
	for i, m := range f.Scenario.Metrics() {
		if chart := f.chart(m); len(chart.Series) > 0 {
			figures = append(figures, chart.Figure(f.picturePath([]string{"", "-memory"}[i])))
		}
	}
	return figures
}

// timeline has a lane for each style of the first engine that recorded waits.
func (f *Finding) timeline() render.Timeline {
	var t render.Timeline
	first := f.find(func(r *row) bool { return f.run.waits[recording{f.clock, r.Name()}] != nil })
	for _, r := range f.rows {
		if waits := f.run.waits[recording{f.clock, r.Name()}]; waits != nil && r.Engine == first.Engine {
			t.Title = fmt.Sprintf("%s: the waits of one run on %s", f.Scenario.Name, r.Engine)
			t.Lanes = append(t.Lanes, render.Lane{Name: r.label(), Waits: waits})
		}
	}
	t.Format = seconds
	return t
}

// chart sets the engines side by side: against size where that varies, and
// otherwise style by style.
func (f *Finding) chart(m *scenarios.Metric) render.Chart {
	sized := f.Scenario.Styles[0].N != 0
	chart := render.Chart{
		Title:  fmt.Sprintf("%s: %s, lower is better", f.Scenario.Name, m.Label),
		Lines:  sized,
		Format: func(v float64) string { return round(format(m, v)) },
	}
	for _, r := range f.rows {
		series, category := string(r.Engine), r.Style.Name
		if sized {
			// Every style on every engine would be a tangle; the table has them all.
			first := r.Style.Name == f.Scenario.Styles[0].Name
			if r.Engine.JavaScript() && !first || r.Engine == scenarios.Go && !first && r.Style.Name != "errgroup" {
				continue
			}
			series, category = series+" "+r.Style.Name, fmt.Sprint("n=", r.Style.N)
		}
		v := r.median(m)
		if math.IsNaN(v) || v <= 0 {
			continue
		}
		if !slices.Contains(chart.Categories, category) {
			chart.Categories = append(chart.Categories, category)
		}
		s := findOrAdd(&chart.Series, &render.Series{Name: series, Values: map[string]float64{}}, func(s *render.Series) bool {
			return s.Name == series
		})
		s.Values[category] = v
	}
	return chart
}
