package basegate

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/paired"
)

// The default budget.
const (
	budgetEach = 3 * time.Second
	minBudget  = 30 * time.Second
)

// sample runs rounds until every benchmark is settled or the budget is spent.
// Each round has a layout of its own, so that luck in layout is noise like any
// other, and the test sees it.
func (s *session) sample(ctx context.Context, benchmarks []*benchmark) {
	budget, assured := s.Budget, 0
	if budget == 0 {
		budget, assured = max(minBudget, budgetEach*time.Duration(len(benchmarks))), paired.MinToFail
	}
	deadline := time.Now().Add(budget)
	spent := func(round int) bool { return ctx.Err() != nil || round > assured && time.Now().After(deadline) }

	open := slices.Clone(benchmarks)
	for round := 1; len(open) > 0 && round <= slices.Max(paired.Looks[:]) && !spent(round); round++ {
		if round > 1 {
			s.link(ctx, packagesOf(open), func(int) {})
		}
		rand.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
		for _, b := range open {
			if spent(round) {
				break
			}
			s.Progress(len(benchmarks)-len(open), len(benchmarks), fmt.Sprintf("round %d: %s", round, b.id.Name))
			if round == 1 {
				s.calibrate(ctx, b)
			}
			if !b.settled {
				s.runRound(ctx, b)
			}
		}
		if round == 1 || slices.Contains(paired.Looks[:], round) {
			s.settle(benchmarks)
		}
		open = slices.DeleteFunc(open, func(b *benchmark) bool { return b.settled })
	}
	for _, b := range open {
		if len(b.samples[head]) < paired.MinToPass {
			b.samples = [2][]*benchfmt.Result{}
			s.list(b.id, gate.Unjudged, fmt.Sprintf("the budget ran out before %d rounds; raise -budget, or split the suite with -shard", paired.MinToPass))
		}
	}
}

func packagesOf(benchmarks []*benchmark) []*pkg {
	packages := map[*pkg]bool{}
	for _, b := range benchmarks {
		packages[b.pkg] = true
	}
	return slices.Collect(maps.Keys(packages))
}

// settle marks the benchmarks that more samples would not help.
func (s *session) settle(benchmarks []*benchmark) {
	doubtful := map[gate.ID]bool{}
	for _, row := range s.judge(benchmarks).Rows {
		// Only counts and exact units that agree are believed at once.
		agree := !row.Rule.Timed && row.Status == gate.Fine
		if row.Rule.Exact {
			agree = slices.Equal(row.Old, row.New)
		}
		early := len(row.New) < paired.MinToPass && !agree && (row.Rule.Judged() || row.Old == nil)
		if early || row.Status == gate.Unclear {
			doubtful[row.ID] = true
		}
	}
	for _, b := range benchmarks {
		if len(b.samples[head]) > 0 && !doubtful[b.id] {
			b.settled = true
		}
	}
}

// raw returns every sample of a side in the Go benchmark format.
func (s *session) raw(side int, benchmarks []*benchmark) string {
	var text bytes.Buffer
	w := benchfmt.NewWriter(&text)
	for _, unit := range s.units {
		_ = w.Write(unit) // a Buffer does not fail
	}
	for _, b := range benchmarks {
		for _, p := range b.pairs {
			if p[side] != nil {
				_ = w.Write(p[side])
			}
		}
	}
	return text.String()
}
