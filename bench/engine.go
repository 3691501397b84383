package bench

import (
	"bufio"
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/waitbench/waitbench/internal/testbin"
	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/scenarios/node"
)

// harnessFiles is the JavaScript that runs the twins. An engine starts at serve.mjs.
//
//go:embed *.mjs
var harnessFiles embed.FS

// An engine is a running Node or Bun. It reads an order a line, and answers with
// a line for each run.
type engine struct {
	dir    string // of the JavaScript files
	child  *testbin.Child
	pid    int // as the engine gives it, since the child may be a version manager's wrapper
	orders io.Writer
	output *os.File // its standard output and error
	lines  *bufio.Scanner
	log    []byte // the last that it printed besides answers
}

// An order asks serve.mjs for the runs of one sample.
type order struct {
	Scenario string           `json:"scenario"`
	Style    string           `json:"style"`
	Params   scenarios.Params `json:"params"`
	N        int              `json:"n"`
	Location string           `json:"location"`
	Runs     int              `json:"runs"`
}

// An answer is what serve.mjs prints of one run.
type answer struct {
	scenarios.Sample
	Pid int
}

const (
	sampleMark = "sample: " // precedes an answer, since an engine may print other lines too
	maxLine    = 64 << 20
	maxLog     = 16 << 10
)

// startEngine starts the JavaScript engine on PATH. It must be stopped.
func startEngine(name scenarios.Engine) (_ *engine, err error) {
	e := new(engine)
	defer func() {
		if err != nil {
			e.stop()
		}
	}()
	e.dir, err = os.MkdirTemp("", "waitbench-")
	if err != nil {
		return nil, err
	}
	// The files import one another by their paths in the repository.
	if err := os.CopyFS(filepath.Join(e.dir, "bench"), harnessFiles); err != nil {
		return nil, err
	}
	if err := os.CopyFS(filepath.Join(e.dir, "scenarios", "node"), node.Files); err != nil {
		return nil, err
	}
	output, printed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer printed.Close()
	e.output = output
	e.lines = bufio.NewScanner(output)
	e.lines.Buffer(nil, maxLine)

	cmd := exec.Command(string(name), filepath.Join(e.dir, "bench", "serve.mjs"))
	cmd.Env = append(os.Environ(), "NO_PROXY=*", "no_proxy=*") // the only server is on loopback
	cmd.Stdout, cmd.Stderr = printed, printed
	e.orders, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	e.child, err = testbin.Start(cmd)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// stop ends the engine and removes its files.
func (e *engine) stop() {
	if e.child != nil {
		e.child.Stop()
	}
	e.output.Close()
	os.RemoveAll(e.dir)
}

// run makes the runs of one sample. After an error the engine has ended.
func (e *engine) run(ctx context.Context, c scenarios.Case, n int, location string) ([]scenarios.Sample, error) {
	runs := make([]scenarios.Sample, runsPerSample(c.Scenario))
	request, err := json.Marshal(order{
		Scenario: c.Scenario.Name, Style: c.Style.Name, Params: c.Scenario.Params,
		N: n, Location: location, Runs: len(runs),
	})
	if err != nil {
		return nil, err
	}
	timeout := 10*time.Second + 5*c.Style.Ideal
	if c.Scenario.RealOnly {
		timeout = 2 * time.Minute // work takes as long as the machine needs
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("hung for %v", timeout))
	defer cancel()
	keepEngine := context.AfterFunc(ctx, e.stop) // which ends a read that waits
	defer keepEngine()

	// The engine may fill the pipe before it reads. If it never reads, its output says why.
	go fmt.Fprintf(e.orders, "%s\n", request)
	for i := range runs {
		a, ok := e.nextAnswer()
		if !ok {
			return nil, fmt.Errorf("%s %w; its output:\n%s", c.Engine, e.whyEnded(ctx), e.log)
		}
		runs[i] = a.Sample
		e.pid = a.Pid
	}
	return runs, nil
}

// nextAnswer logs the lines before an answer. It reports false at the end of the output.
func (e *engine) nextAnswer() (answer, bool) {
	for e.lines.Scan() {
		var a answer
		_, text, found := bytes.Cut(e.lines.Bytes(), []byte(sampleMark))
		if found && json.Unmarshal(text, &a) == nil {
			return a, true
		}
		e.log = fmt.Appendf(e.log, "%s\n", e.lines.Bytes())
		e.log = e.log[max(0, len(e.log)-maxLog):]
	}
	return answer{}, false
}

// whyEnded waits for an engine whose output has ended.
func (e *engine) whyEnded(ctx context.Context) error {
	err := e.child.Wait()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return fmt.Errorf("ended with no result (%w)", err)
	}
	return errors.New("ended with no result (exit status 0)")
}
