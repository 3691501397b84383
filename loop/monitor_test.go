package loop_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/waitbench/waitbench/loop"
)

func block() { time.Sleep(60 * ms) }

func blockAfterSleep(t *loop.Task) (int, error) {
	ctx, cancel := t.WithCancel(t.Context())
	defer cancel()
	wait(t, t.SleepContext(ctx, ms))
	block()
	return 0, nil
}

func blockHandler(int) (int, error) {
	block()
	return 0, nil
}

func TestMonitorMeasuresLag(t *testing.T) {
	var m *loop.Monitor
	run(t, "", func(t *loop.Task, _ *trace) {
		m = t.Monitor()
		t.Sleep(10 * ms)
		t.Sleep(30 * ms)
		t.Sleep(80 * ms)
		time.Sleep(50 * ms)
	})
	if m.Timers != 3 || m.MaxLag != 40*ms || m.TotalLag != 60*ms || len(m.LongTurns) != 0 {
		t.Errorf("got %+v", m)
	}
}

func TestMonitorNamesLongTurns(t *testing.T) {
	for want, main := range map[string]func(*loop.Task){
		"main 0s 60ms run.func1":          func(*loop.Task) { block() },
		"check 0s 60ms block":             func(t *loop.Task) { t.SetImmediate(block) },
		"timers 1ms 60ms block":           func(t *loop.Task) { t.SetTimeout(0, block) },
		"timers 1ms 60ms blockAfterSleep": func(t *loop.Task) { loop.Async(t.Loop, blockAfterSleep) },
		"poll 0s 60ms blockHandler": func(t *loop.Task) {
			loop.Then(loop.Go(t.Loop, func(context.Context) (int, error) { return 0, nil }), blockHandler)
		},
	} {
		var m *loop.Monitor
		run(t, "", func(t *loop.Task, _ *trace) {
			m = t.Monitor()
			main(t)
		})
		if len(m.LongTurns) != 1 {
			t.Fatalf("got %+v, want %s", m.LongTurns, want)
		}
		turn := m.LongTurns[0]
		_, function, _ := strings.Cut(turn.Func, "loop_test.")
		got := fmt.Sprintf("%s %v %v %s", turn.Phase, turn.Start, turn.Duration, function)
		if !strings.HasPrefix(got, want+" ") || !strings.Contains(got, "_test.go:") {
			t.Errorf("got %s, want %s and its place", got, want)
		}
	}
}

func TestMonitorKeepsTheLatestTurns(t *testing.T) {
	var m *loop.Monitor
	run(t, "", func(t *loop.Task, _ *trace) {
		m = t.Monitor()
		for range 1010 {
			t.SetImmediate(block)
		}
	})
	if len(m.LongTurns) != 1000 || m.LongTurns[0].Start != 10*60*ms {
		t.Errorf("%d turns, from %+v", len(m.LongTurns), m.LongTurns[0])
	}
}
