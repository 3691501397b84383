package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aclements/go-moremath/stats"
	"golang.org/x/perf/benchmath"
)

// usualCount is the number of samples that benchstat's manual asks for.
const usualCount = 10

// judgeAsUsual runs go test before a harmless edit and after it. It fails a
// time that benchstat finds significant, and slower by more than the threshold.
func judgeAsUsual(ctx context.Context, p *project, t *trial) error {
	end := t.begin(ctx)
	defer end()
	before, err := goTestTimes(ctx, p, t)
	if err != nil {
		return err
	}
	if err := p.pad(); err != nil {
		return err
	}
	after, err := goTestTimes(ctx, p, t)
	if err != nil {
		return err
	}
	return t.recordUsual(before, after)
}

// goTestTimes returns the samples of each benchmark's time.
func goTestTimes(ctx context.Context, p *project, t *trial) (map[string][]float64, error) {
	args := []string{"test", "-run", "^$", "-bench", t.Bench, "-benchmem", "-count", fmt.Sprint(usualCount)}
	found, err := results(ctx, p.dir, "go", append(args, t.Packages...)...)
	if err != nil {
		return nil, err
	}
	times := map[string][]float64{}
	for _, r := range found {
		if seconds, ok := r.Value(timeUnit); ok {
			name := resultName(r.GetConfig("pkg"), r.Name.String())
			times[name] = append(times[name], seconds)
		}
	}
	return times, nil
}

func (t *trial) recordUsual(before, after map[string][]float64) error {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if len(before[name]) != usualCount || len(after[name]) != usualCount {
			return fmt.Errorf("go test did not give %d samples of %s on each side", usualCount, name)
		}
		was := benchmath.NewSample(before[name], &benchmath.DefaultThresholds)
		is := benchmath.NewSample(after[name], &benchmath.DefaultThresholds)
		comparison := benchmath.AssumeNothing.Compare(was, is)
		change := median(is.Values)/median(was.Values) - 1
		if comparison.P <= comparison.Alpha && change > t.Threshold {
			t.Exit = 1
			t.Regressed = append(t.Regressed, finding{name, timeUnit, &change})
		}
		t.Judged++
	}
	return nil
}

func median(xs []float64) float64 { return stats.Sample{Xs: xs}.Quantile(0.5) }
