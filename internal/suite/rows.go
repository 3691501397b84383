package suite

import (
	"fmt"
	"slices"

	"github.com/waitbench/waitbench/scenarios"
)

// find returns the first row that matches, or nil.
func (f *Finding) find(match func(*row) bool) *row {
	for _, r := range f.rows {
		if match(r) {
			return r
		}
	}
	return nil
}

// at returns the row of a style on an engine, or nil.
func (f *Finding) at(style *scenarios.Style, engine scenarios.Engine) *row {
	return f.find(func(r *row) bool { return r.Style == style && r.Engine == engine })
}

// styles returns the styles that have results, as they are declared.
func (f *Finding) styles() []*scenarios.Style {
	var styles []*scenarios.Style
	for i := range f.Scenario.Styles {
		style := &f.Scenario.Styles[i]
		if f.find(func(r *row) bool { return r.Style == style }) != nil {
			styles = append(styles, style)
		}
	}
	return styles
}

// engines returns the engines that have results. Styles are compared on the first.
func (f *Finding) engines() []scenarios.Engine {
	return slices.DeleteFunc(slices.Clone(scenarios.Engines), func(engine scenarios.Engine) bool {
		return f.find(func(r *row) bool { return r.Engine == engine }) == nil
	})
}

// baseline returns the row that r's style is held against, which may be r. It
// is the first with the same value, since failing early is not being fast.
func (f *Finding) baseline(r *row) *row {
	return f.find(func(b *row) bool {
		return b.Engine == r.Engine && b.Style.N == r.Style.N && b.Style.SameValue(r.Style)
	})
}

func (r *row) label() string { return styleLabel(r.Style) }

func styleLabel(style *scenarios.Style) string {
	if style.N == 0 {
		return style.Name
	}
	return style.Name + " n=" + withCommas(style.N)
}

// withCommas writes a size so that 100,000 can be told from 1,000,000.
func withCommas(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", withCommas(n/1000), n%1000)
}
