package main

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/waitbench/waitbench/internal/testbin"
)

// The kinds of trial. The package's comment describes them.
const (
	harmless = "harmless"
	slower   = "slower"
	periodic = "periodic"
	cause    = "cause"
	usual    = "usual"
)

var kinds = []string{harmless, slower, periodic, cause, usual}

// A trial is one line of the data file. Shares and changes are fractions.
type trial struct {
	Project   string   `json:"project"`
	Commit    string   `json:"commit"`
	Dir       string   `json:"dir"`
	Bench     string   `json:"bench"`
	Packages  []string `json:"packages"`
	Kind      string   `json:"kind"`
	Load      bool     `json:"load"`
	Threshold float64  `json:"threshold"`

	// The edit.
	Target   string  `json:"target,omitempty"`   // the benchmark that was made slower
	By       float64 `json:"by,omitempty"`       // the share that it was charged
	Period   int     `json:"period,omitempty"`   // in operations
	Function string  `json:"function,omitempty"` // the one at fault
	Fault    string  `json:"fault,omitempty"`
	Decoys   int     `json:"decoys,omitempty"`   // other functions that it runs, edited at no cost
	Slowdown float64 `json:"slowdown,omitempty"` // of the fault, as measured before the gate ran

	// The verdict.
	Exit         int       `json:"exit"`
	Seconds      float64   `json:"seconds"`
	Judged       int       `json:"judged"` // benchmarks
	Regressed    []finding `json:"regressed,omitempty"`
	Unclear      []finding `json:"unclear,omitempty"`
	TargetStatus string    `json:"target_status,omitempty"` // of its time
	TargetChange *float64  `json:"target_change,omitempty"`
	Rank         *int      `json:"rank,omitempty"` // of Function in the gate's explanation; 0 if absent
	Problems     []string  `json:"problems,omitempty"`
	Kept         string    `json:"kept,omitempty"` // the trial's directory under -keep
}

// A finding is a unit of a benchmark that did not pass.
type finding struct {
	Benchmark string   `json:"benchmark"`
	Unit      string   `json:"unit"`
	Change    *float64 `json:"change"` // nil if infinite
}

func (t *trial) write(w io.Writer) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return e.Encode(t)
}

func runTrial(ctx context.Context, p *project, o options) (*trial, error) {
	t := &trial{
		Project: p.name, Commit: p.commit, Dir: o.dir, Bench: o.bench, Packages: o.packages,
		Kind: o.kind, Load: o.load, Threshold: o.threshold.Fraction,
	}
	if err := p.reset(ctx); err != nil {
		return nil, err
	}
	if o.kind == usual {
		return t, judgeAsUsual(ctx, p, t)
	}
	selection, err := edit(ctx, p, o, t)
	if err != nil {
		return nil, err
	}
	return t, judgeByGate(ctx, p, o, t, selection)
}

// edit changes the clone, and records how in t. It returns the arguments that
// select the benchmarks for the gate.
func edit(ctx context.Context, p *project, o options, t *trial) (selection []string, err error) {
	if o.kind == cause {
		target, err := p.plantAtRandom(ctx, t)
		if err != nil {
			return nil, err
		}
		t.Target = target.String()
		bench := testbin.ExactPattern(target.name)
		return []string{"-bench", bench, "-skip", testbin.PatternBelow(target.name), target.pkg.ImportPath}, nil
	}

	target := draw(p.benchmarks)
	switch o.kind {
	case slower:
		t.Target, t.By = target.String(), o.by.Fraction
		err = p.surcharge(target, t.By, 1)
	case periodic:
		t.Target, t.By = target.String(), periodicShare
		t.Period, err = drawPeriod(ctx, target)
		if err != nil {
			return nil, err
		}
		err = p.surcharge(target, t.By, t.Period)
	}
	if err != nil {
		return nil, err
	}
	return append([]string{"-bench", o.bench}, o.packages...), p.pad()
}

// begin starts the trial's clock, and its load if it has one, until end is called.
func (t *trial) begin(ctx context.Context) (end func()) {
	ctx, cancel := context.WithCancel(ctx)
	if t.Load {
		go loadInBursts(ctx)
	}
	start := time.Now()
	return func() {
		t.Seconds = round(time.Since(start).Seconds())
		cancel()
	}
}

// loadInBursts keeps a core busy half of the time, in bursts of up to 2 s.
func loadInBursts(ctx context.Context) {
	const longest = 2 * time.Second
	for ctx.Err() == nil {
		end := time.Now().Add(rand.N(longest))
		for time.Now().Before(end) && ctx.Err() == nil {
			continue
		}
		time.Sleep(rand.N(longest))
	}
}

// round keeps three decimal places.
func round(x float64) float64 { return math.Round(x*1000) / 1000 }
