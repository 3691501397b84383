package compare

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

// Hint says what flag would set results side by side, if none are. It is
// meant for the default layout, in which each file is a column.
func (c *Comparison) Hint() string {
	first := c.Tables[0]
	var other *Table // one from another file
	for _, t := range c.Tables {
		if len(t.Columns) > 1 {
			return ""
		}
		if other == nil && !slices.Equal(t.Columns[0].Labels, first.Columns[0].Labels) {
			other = t
		}
	}
	if other == nil {
		return c.columnHint()
	}
	var keys []string
	for i, s := range first.Config {
		if s != other.Config[i] {
			keys = append(keys, s.Key)
		}
	}
	if len(keys) == 0 {
		return ""
	}
	return fmt.Sprintf("the files differ in %[1]s, so nothing is compared; to compare them anyway, add -ignore %[1]s",
		strings.Join(keys, ","))
}

// columnHint picks the key of sub-benchmarks that looks most like a choice of
// implementation: one with names for values rather than sizes, and few of them.
func (c *Comparison) columnHint() string {
	var keys []string
	values := map[string]map[string]bool{}
	unkeyed := false
	for _, t := range c.Tables {
		for _, row := range t.Rows {
			_, parts := benchfmt.Name(row.Name).Parts()
			for _, part := range parts {
				key, value, ok := strings.Cut(string(part), "=")
				if !ok || value == "" {
					unkeyed = unkeyed || part[0] == '/'
					continue
				}
				if values[key] == nil {
					keys = append(keys, key)
					values[key] = map[string]bool{}
				}
				values[key][value] = true
			}
		}
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return len(values[key]) < 2 })
	cost := func(key string) int {
		for value := range values[key] {
			if value[0] < '0' || value[0] > '9' {
				return len(values[key])
			}
		}
		return len(values[key]) + 100 // sizes, which are a last resort
	}
	switch {
	case len(keys) > 0:
		best := slices.MinFunc(keys, func(a, b string) int { return cost(a) - cost(b) })
		return "to compare the sub-benchmarks with each other, add -col " + best
	case unkeyed:
		return `to compare sub-benchmarks with each other, name them as in b.Run("impl=fast", ...) and add -col /impl`
	}
	return ""
}
