package revision

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/waitbench/waitbench/internal/revision/checkout"
	"github.com/waitbench/waitbench/internal/testbin"
)

// resolvedWorkspace returns the go.work that holds in dir, a path with symbolic
// links, in a form that holds where those lead. It returns "" if there is none.
func (c *Comparison) resolvedWorkspace(ctx context.Context, dir string) (string, error) {
	b := testbin.Builder{Dir: dir}
	if err := b.ReadSettings(ctx); err != nil || b.Settings.GOWORK == "" || b.Settings.GOWORK == "off" {
		return "", err
	}
	return c.checkout.RewriteWorkspace(resolve(b.Settings.GOWORK), resolve)
}

// workspaceSetting returns the setting of GOWORK, if any, that b needs.
func (t *tree) workspaceSetting(b testbin.Builder) (_ []string, err error) {
	found := b.Settings.GOWORK
	if found == "" || found == "off" {
		return nil, nil
	}
	file := found
	if t.isBase {
		if !checkout.Within(t.scratch, file) {
			file = t.path(resolve(file)) // the user has set GOWORK
		}
		file, err = t.checkout.RewriteWorkspace(file, t.checkout.Redirect)
	}
	switch {
	case errors.Is(err, os.ErrNotExist): // the base has none
		file = "off"
	case err != nil:
		return nil, err
	case !usesModule(file, moduleOf(b.Dir)):
		file = "off"
	case file == found:
		return nil, nil
	}
	return []string{"GOWORK=" + file}, nil
}

// usesModule reports whether the go command can build the module in dir under a
// go.work. A file that cannot be read is left for it to report.
func usesModule(workspace, dir string) bool {
	text, _ := os.ReadFile(workspace)
	work, err := modfile.ParseWork(workspace, text, nil)
	if err != nil || dir == "" {
		return true
	}
	return slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		return resolve(checkout.Absolute(filepath.Dir(workspace), use.Path)) == resolve(dir)
	})
}
