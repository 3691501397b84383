package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/render"
)

// Page returns the comparison as a page to read from the top: the largest
// changes, and then every result. Where [Comparison.Blocks] keeps to
// benchstat's layout, it puts all packages in one table, and shortens paths.
func (c *Comparison) Page() []render.Block {
	var files, packages []string
	for _, t := range c.Tables {
		packages = append(packages, valueOf(t.Config, packageKey))
		for _, col := range t.Columns {
			files = append(files, valueOf(col.Labels, fileKey))
		}
	}
	// A package's last element alone is too often cmd, core or v2.
	fileNames, packageNames := shorten(files, 1), shorten(packages, 2)
	if len(packageNames) == 1 {
		packageNames = nil
	}
	joined := c.join(fileNames, packageNames)

	blocks := []render.Block{c.headline()}
	if largest := joined.largestChanges(); len(largest) > 0 {
		blocks = append(blocks, largest...)
		blocks = append(blocks, render.Heading{Level: 2, Text: "All results"})
	}
	blocks = append(blocks, joined.Blocks()...)
	key := append(fileNames.key(), packageNames.key()...)
	if len(key) > 0 {
		blocks = append(blocks, render.Heading{Level: 2, Text: "Full names"}, key)
	}
	return blocks
}

const (
	fileKey    = ".file"
	packageKey = "pkg"
)

func valueOf(settings []Setting, key string) string {
	for _, s := range settings {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

// join returns c with short labels. Unless packages is nil, tables that differ
// only in their package become one, whose rows start with the package.
func (c *Comparison) join(files, packages shortNames) *Comparison {
	joined := &Comparison{Method: c.Method}
	byHead := map[string]*Table{}
	for _, t := range c.Tables {
		head := &Table{Config: t.Config, Unit: t.Unit}
		if packages != nil {
			head.Config = slices.DeleteFunc(slices.Clone(t.Config), func(s Setting) bool { return s.Key == packageKey })
		}
		var labels [][]Setting
		for _, col := range t.Columns {
			labels = append(labels, col.Labels)
			head.Columns = append(head.Columns, Column{Labels: files.relabel(col.Labels)})
		}
		key := fmt.Sprintf("%q %q %q", head.Config, t.Unit.Name, labels)
		if byHead[key] == nil {
			byHead[key] = head
			joined.Tables = append(joined.Tables, head)
		}
		prefix := packages[valueOf(t.Config, packageKey)]
		for _, row := range t.Rows {
			row.Name = strings.TrimSpace(prefix + " " + row.Name)
			byHead[key].Rows = append(byHead[key].Rows, row)
		}
	}
	for _, t := range joined.Tables {
		for i := range t.Columns {
			t.summarizeColumn(i)
		}
	}
	return joined
}
