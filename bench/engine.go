package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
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

// An engine is a running Node or Bun. It reads an order a line, and answers each
// with a sample.
type engine struct {
	dir    string // of the JavaScript files
	child  *testbin.Child
	orders io.Writer
	output *os.File // its standard output and error
	lines  *bufio.Scanner
	log    []byte // the last that it printed besides samples
}

// An order asks serve.mjs for one sample.
type order struct {
	Scenario string           `json:"scenario"`
	Style    string           `json:"style"`
	Params   scenarios.Params `json:"params"`
	N        int              `json:"n"`
	Location string           `json:"location"`
	Repeats  int              `json:"repeats"`
}

const (
	sampleMark = "sample: " // precedes a sample, since an engine may print other lines too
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
	if err := os.CopyFS(e.dir, node.Files); err != nil {
		return nil, err
	}
	output, printed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer printed.Close()
	e.output, e.lines = output, bufio.NewScanner(output)
	e.lines.Buffer(nil, maxLine)

	cmd := exec.Command(string(name), filepath.Join(e.dir, "serve.mjs"))
	cmd.Env = append(os.Environ(), "NO_PROXY=*", "no_proxy=*") // the only server is on loopback
	cmd.Stdout, cmd.Stderr = printed, printed
	e.orders, err = cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	e.child, err = testbin.Start(cmd)
	return e, err
}

// stop ends the engine and removes its files.
func (e *engine) stop() {
	if e.child != nil {
		e.child.Stop()
	}
	e.output.Close()
	os.RemoveAll(e.dir)
}

// run has the engine run a case once. After an error the engine has ended.
func (e *engine) run(ctx context.Context, c scenarios.Case, env scenarios.Env) (s scenarios.Sample, _ error) {
	request, err := json.Marshal(order{
		Scenario: c.Scenario.Name, Style: c.Style.Name, Params: c.Scenario.Params,
		N: env.N, Location: env.Location, Repeats: c.Scenario.Repeats,
	})
	if err != nil {
		return s, err
	}
	patience := 10*time.Second + 5*c.Style.Ideal
	if c.Scenario.RealOnly {
		patience = 2 * time.Minute // work takes as long as the machine needs
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("hung for %v", patience))
	defer cancel()
	defer context.AfterFunc(ctx, e.stop)()

	// The engine may fill the pipe before it reads. If it never reads, its output says why.
	go fmt.Fprintf(e.orders, "%s\n", request)
	for e.lines.Scan() {
		_, sample, found := bytes.Cut(e.lines.Bytes(), []byte(sampleMark))
		if found && json.Unmarshal(sample, &s) == nil {
			return s, nil
		}
		e.log = fmt.Appendf(e.log, "%s\n", e.lines.Bytes())
		e.log = e.log[max(0, len(e.log)-maxLog):]
	}

	exit := cmp.Or(e.child.Wait(), errors.New("exit status 0"))
	why := cmp.Or(context.Cause(ctx), fmt.Errorf("ended with no result (%w)", exit))
	return s, fmt.Errorf("%s %w; its output:\n%s", c.Engine, why, e.log)
}
