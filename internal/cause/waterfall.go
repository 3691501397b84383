package cause

import (
	"context"
	"os"
	"slices"

	"github.com/waitbench/waitbench/internal/gate"
)

// waterfalls draws the waits of a benchmark on both sides. One that draws none
// now, as any but package waittest's, has no such cause.
func (e *explainer) waterfalls(ctx context.Context) ([]gate.Cause, error) {
	after, _ := e.waterfall(ctx, e.new)
	if after == "" {
		return nil, nil
	}
	before, err := e.waterfall(ctx, e.old)
	cause := gate.Cause{Kind: gate.Waterfall, Before: before, After: after}
	switch {
	case err != nil:
		cause.Summary = "These are the waits now. Those of the base could not be drawn: " + brief(err) + "."
	case before == "":
		cause.Summary = "These are the waits now. The base's version of the benchmark draws no waterfall."
	default:
		cause.Summary = "These are the waits before and after, each on its own scale."
	}
	return []gate.Cause{cause}, nil
}

// waterfall returns "" if the side's benchmark does not know the request.
func (e *explainer) waterfall(ctx context.Context, s Side) (string, error) {
	file, err := scratchFile()
	if err != nil {
		return "", err
	}
	defer os.Remove(file)

	b := s.Binary
	b.Env = append(slices.Clone(b.Env), "WAITTEST_WATERFALL="+file)
	if _, err := e.run(ctx, b, 1); err != nil {
		return "", err
	}
	text, err := os.ReadFile(file)
	return string(text), err
}
