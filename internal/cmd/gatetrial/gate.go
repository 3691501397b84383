package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/testbin"
)

// A report is the part of the gate's JSON that a trial records.
type report struct {
	Problems []struct{ Message string }
	Results  []struct {
		Package, Name, Unit, Status string
		Change                      *float64
	}
	Causes []struct {
		Package, Name string
		Rows          []struct{ Function string }
	}
}

// judgeByGate runs the gate on the edited clone, as a user would.
func judgeByGate(ctx context.Context, p *project, o options, t *trial, selection []string) error {
	args := append([]string{"gate", "-base", "HEAD", "-format", "json"}, o.gateFlags...)
	var kept string
	if o.keep != "" {
		var err error
		kept, err = newKeptDir(o.keep, t)
		if err != nil {
			return err
		}
		t.Kept = filepath.Base(kept)
		args = append(args, "-o", kept)
	}
	cmd := command(ctx, p.dir, o.report, slices.Concat(args, selection)...)
	// Messages then name no temporary directory but the one that is known here.
	cmd.Env = append(cmd.Env, "TMPDIR="+p.scratch, "TMP="+p.scratch)

	end := t.begin(ctx)
	out, runErr := testbin.Output(cmd)
	end()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	var r report
	if err := json.Unmarshal(out, &r); err != nil {
		return fmt.Errorf("the gate gave no report: %w", cmp.Or(runErr, err))
	}
	t.Exit = cmd.ProcessState.ExitCode()
	t.record(r, p.scratch)

	if kept == "" {
		return nil
	}
	patch, err := p.diff(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(kept, "report.json"), out, 0o666),
		os.WriteFile(filepath.Join(kept, "edit.patch"), patch, 0o666),
	)
}

// newKeptDir makes a directory for t under parent, and returns its absolute path.
func newKeptDir(parent string, t *trial) (string, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, t.Project+"-"+t.Kind+"-")
}

// record copies the verdict of r into t, leaving out the path of scratch.
func (t *trial) record(r report, scratch string) {
	for _, problem := range r.Problems {
		t.Problems = append(t.Problems, strings.ReplaceAll(problem.Message, scratch, "$TMPDIR"))
	}
	judged := map[string]bool{}
	for _, result := range r.Results {
		f := finding{resultName(result.Package, result.Name), result.Unit, result.Change}
		switch result.Status {
		case "regressed":
			t.Regressed = append(t.Regressed, f)
		case "unclear":
			t.Unclear = append(t.Unclear, f)
		}
		if f.Unit != timeUnit {
			continue
		}
		if !slices.Contains([]string{"unjudged", "added", "removed"}, result.Status) {
			judged[f.Benchmark] = true
		}
		if f.Benchmark == t.Target {
			t.TargetStatus, t.TargetChange = result.Status, f.Change
		}
	}
	t.Judged = len(judged)
	if t.Kind == cause {
		t.Rank = new(r.rank(t.Target, t.Function))
	}
}

// rank returns the place of function in the first cause that is about target,
// counting from 1, or 0 if it has none.
func (r report) rank(target, function string) int {
	for _, c := range r.Causes {
		if resultName(c.Package, c.Name) != target {
			continue
		}
		for i, row := range c.Rows {
			if withoutTypeArguments(row.Function) == function {
				return i + 1
			}
		}
		return 0
	}
	return 0
}
