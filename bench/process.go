package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/scenarios/node"
)

// A process is an engine outside this one: a JavaScript engine, or this
// program again. It reads an order a line, and answers each with a Sample.
type process struct {
	cmd     *exec.Cmd
	orders  io.WriteCloser
	stdout  io.Closer
	samples *bufio.Reader
	chatter bytes.Buffer // what else it printed on standard output
	stderr  bytes.Buffer
	dir     string // of the JavaScript files
}

// An order asks a process for one sample.
type order struct {
	Case     string           `json:"case"`
	Scenario string           `json:"scenario"`
	Style    string           `json:"style"`
	Params   scenarios.Params `json:"params"`
	N        int              `json:"n"`
	Location string           `json:"location"`
	Repeats  int              `json:"repeats"`
}

// engineFlag marks a copy of this program that is to serve orders.
const engineFlag = "-waitbench.engine"

// sampleMark starts the line of a sample. An engine may print other lines too.
const sampleMark = "sample: "

// serveIfEngine takes over the process, if a [Runner] started it as an engine.
// A program that runs isolated scenarios calls it first.
func serveIfEngine() {
	if len(os.Args) != 2 || os.Args[1] != engineFlag {
		return
	}
	if err := serve(); !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

func serve() error {
	for orders := json.NewDecoder(os.Stdin); ; {
		var o order
		if err := orders.Decode(&o); err != nil {
			return err
		}
		c, ok := scenarios.Lookup(scenarios.Real, o.Case)
		if !ok {
			return fmt.Errorf("no case %q", o.Case)
		}
		s, err := runHere(context.Background(), c, &scenarios.Env{N: o.N, Location: o.Location})
		if err == nil {
			fmt.Print(sampleMark)
			err = json.NewEncoder(os.Stdout).Encode(s)
		}
		if err != nil {
			return err
		}
	}
}

// maxChatter is how much of an engine's other output is kept for an error.
const maxChatter = 16 << 10

// warmUpSize is enough for a compiler to see an isolated scenario's code, and
// too small to show in its memory.
const warmUpSize = 2000

func (r *Runner) runInProcess(ctx context.Context, n int) (s scenarios.Sample, err error) {
	if r.process == nil {
		r.process = new(process)
		if err := r.process.start(r.c.Engine); err != nil {
			r.stopProcess()
			return s, fmt.Errorf("starting %s: %w", r.c.Engine, err)
		}
	}
	if !r.c.Scenario.Isolated {
		return r.ask(ctx, n)
	}
	defer r.stopProcess()
	if _, err = r.ask(ctx, min(n, warmUpSize)); err == nil {
		s, err = r.ask(ctx, n)
	}
	if err == nil {
		s.PeakRSS, err = peakRSS(r.process.cmd.Process.Pid)
	}
	return s, err
}

func (r *Runner) ask(ctx context.Context, n int) (s scenarios.Sample, err error) {
	c, p := r.c, r.process
	patience := 10*time.Second + 5*c.Style.Ideal
	if c.Scenario.RealOnly {
		patience = 2 * time.Minute // work takes as long as the machine needs
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("hung for %v", patience))
	defer cancel()
	defer context.AfterFunc(ctx, p.kill)()

	err = json.NewEncoder(p.orders).Encode(order{
		c.Name(), c.Scenario.Name, c.Style.Name, c.Scenario.Params, n, r.location, c.Scenario.Repeats,
	})
	for err == nil {
		var line []byte
		line, err = p.samples.ReadBytes('\n')
		_, sample, found := bytes.Cut(line, []byte(sampleMark))
		if found && json.Unmarshal(sample, &s) == nil {
			return s, nil
		}
		p.chatter.Write(line[:min(len(line), max(0, maxChatter-p.chatter.Len()))])
	}
	exit := r.stopProcess()
	if err = context.Cause(ctx); err == nil {
		err = fmt.Errorf("ended with no result (%s)", exit)
	}
	return s, fmt.Errorf("%s %w; its output:\n%s%s", c.Engine, err, &p.chatter, &p.stderr)
}

func (p *process) start(engine scenarios.Engine) (err error) {
	if engine.JavaScript() {
		if p.dir, err = os.MkdirTemp("", "waitbench-"); err != nil {
			return err
		}
		if p.cmd, err = node.Command(string(engine), p.dir); err != nil {
			return err
		}
	} else {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		p.cmd = exec.Command(self, engineFlag)
		p.cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0)))
	}
	p.cmd.Stderr, p.cmd.WaitDelay = &p.stderr, time.Second
	if p.orders, err = p.cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	p.stdout, p.samples = stdout, bufio.NewReader(stdout)
	return p.cmd.Start()
}

// kill also ends a read, since a wrapper script's child may hold the pipe open.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	p.stdout.Close()
}

// stopProcess ends the runner's process, if it has one, and says how it ended.
func (r *Runner) stopProcess() (exit string) {
	p := r.process
	if p == nil {
		return ""
	}
	r.process = nil
	if p.cmd != nil && p.cmd.Process != nil {
		p.orders.Close()
		defer time.AfterFunc(time.Second, p.kill).Stop()
		_ = p.cmd.Wait()
		exit = p.cmd.ProcessState.String()
	}
	os.RemoveAll(p.dir)
	return exit
}
