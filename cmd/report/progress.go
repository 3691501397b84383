package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/clipperhouse/displaywidth"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// logInterval is the least time between two lines of progress in a log.
const logInterval = 10 * time.Second

// A progress tells how far a long job has come: with a bar on a terminal, and
// elsewhere with an occasional plain line. It is safe for concurrent use.
type progress struct {
	mu      sync.Mutex
	w       io.Writer
	columns int // of the terminal; 0 for a log
	bar     *progressbar.ProgressBar
	logged  time.Time
}

// newProgress returns a progress on standard error. It shows nothing until updated.
func newProgress() *progress {
	p := &progress{w: os.Stderr, logged: time.Now()}
	if columns, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && os.Getenv("TERM") != "dumb" {
		p.columns = columns
	}
	return p
}

// update says that done steps of total are behind, and what is going on now.
func (p *progress) update(done, total int, doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.columns == 0 {
		if time.Since(p.logged) >= logInterval {
			p.logged = time.Now()
			fmt.Fprintf(p.w, "[%d/%d] %s\n", done, total, doing)
		}
		return
	}
	// The library never draws again once it is full, so it gets a scale that it cannot fill.
	const scale, barWidth = 1000, 20
	if p.bar == nil {
		p.bar = progressbar.NewOptions(scale+1,
			progressbar.OptionSetWriter(p.w),
			progressbar.OptionSetWidth(barWidth),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	// A line that wraps cannot be erased.
	const trimWidth = 14 // what the library draws around the bar
	room := max(p.columns-barWidth-trimWidth, 1)
	p.bar.Describe(displaywidth.TruncateString(fmt.Sprintf("%d/%d %s", done, total, doing), room, ""))
	_ = p.bar.Set(scale * min(done, total) / max(total, 1))
}

// clear erases the bar. The next update brings it back.
func (p *progress) clear() { p.aside(func() {}) }

// aside erases the bar, and holds updates off while write prints something else.
func (p *progress) aside(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
	write()
}
