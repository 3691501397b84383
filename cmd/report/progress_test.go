package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressInALogIsOccasionalAndPlain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		p := &progress{w: &log, logged: time.Now()}
		for i := range 25 {
			p.update(i, 25, "timing")
			time.Sleep(time.Second)
		}
		p.clear()
		if got, want := log.String(), "[10/25] timing\n[20/25] timing\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestProgressOnATerminalFitsAndClears(t *testing.T) {
	var screen strings.Builder
	p := &progress{w: &screen, columns: 60}
	p.update(2, 2, "building")
	p.update(1, 4, strings.Repeat("long", 40))
	p.clear()
	frames := strings.Split(screen.String(), "\r")
	for _, frame := range frames {
		if len([]rune(frame)) >= p.columns || strings.Contains(frame, "\n") {
			t.Errorf("frame %q does not fit one line", frame)
		}
	}
	if !strings.Contains(screen.String(), "1/4 long") {
		t.Errorf("nothing was drawn after a full bar: %q", screen.String())
	}
	if last := frames[len(frames)-2:]; strings.TrimSpace(last[0]+last[1]) != "" {
		t.Errorf("the bar was not erased: %q", last)
	}
}
