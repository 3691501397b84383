package loop_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/waitbench/waitbench/loop"
)

func hog() { time.Sleep(60 * ms) }

func hogAfterSleep(t *loop.Task) (int, error) {
	ctx, cancel := t.WithCancel(t.Context())
	defer cancel()
	wait(t, t.SleepContext(ctx, ms))
	hog()
	return 0, nil
}

func hogHandler(int) (int, error) { hog(); return 0, nil }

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
		"main 0s 60ms run.func1":        func(*loop.Task) { hog() },
		"check 0s 60ms hog":             func(t *loop.Task) { t.SetImmediate(hog) },
		"timers 1ms 60ms hog":           func(t *loop.Task) { t.SetTimeout(0, hog) },
		"timers 1ms 60ms hogAfterSleep": func(t *loop.Task) { loop.Async(t.Loop, hogAfterSleep) },
		"poll 0s 60ms hogHandler": func(t *loop.Task) {
			loop.Then(loop.Go(t.Loop, func(context.Context) (int, error) { return 0, nil }), hogHandler)
		},
	} {
		var m *loop.Monitor
		run(t, "", func(t *loop.Task, _ *trace) { m = t.Monitor(); main(t) })
		if len(m.LongTurns) != 1 {
			t.Fatalf("got %+v, want %s", m.LongTurns, want)
		}
		turn := m.LongTurns[0]
		_, function, _ := strings.Cut(turn.Func, "loop_test.")
		if got := fmt.Sprint(turn.Phase, " ", turn.Start, " ", turn.Duration, " ", function); !strings.HasPrefix(got, want+" ") || !strings.Contains(got, "_test.go:") {
			t.Errorf("got %s, want %s and its place", got, want)
		}
	}
}

func TestMonitorKeepsTheLatestTurns(t *testing.T) {
	var m *loop.Monitor
	run(t, "", func(t *loop.Task, _ *trace) {
		m = t.Monitor()
		for range 1010 {
			t.SetImmediate(hog)
		}
	})
	if len(m.LongTurns) != 1000 || m.LongTurns[0].Start != 10*60*ms {
		t.Errorf("%d turns, from %+v", len(m.LongTurns), m.LongTurns[0])
	}
}
