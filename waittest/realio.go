package waittest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"

	exptrace "golang.org/x/exp/trace"
)

// Real I/O takes no virtual time, so a run that does any must not be measured.
// A request on loopback can be over in microseconds without ever blocking, which
// no sampling of stacks would see. An execution trace has every system call,
// with its stack, and says which goroutine started which.

// startTrace starts to record the whole process, until stop is called.
func startTrace() (stop func() ([]byte, error), err error) {
	var data bytes.Buffer
	if trace.Start(&data) == nil {
		return func() ([]byte, error) {
			trace.Stop()
			return data.Bytes(), nil
		}, nil
	}

	// A flight recorder works beside go test -trace, but it is slower: it visits
	// every goroutine once to write, and once more to stop.
	keepAll := trace.FlightRecorderConfig{MinAge: math.MaxInt64, MaxBytes: math.MaxUint64}
	recorder := trace.NewFlightRecorder(keepAll)
	if err := recorder.Start(); err != nil {
		return nil, fmt.Errorf("cannot watch for real I/O beside both a trace and a flight recorder: %w.\n"+
			"Stop one of them, or pass waittest.RealClock", err)
	}
	return func() ([]byte, error) {
		defer recorder.Stop()
		_, err := recorder.WriteTo(&data)
		return data.Bytes(), err
	}, nil
}

// Categories of log events in the trace.
const (
	runStarts      = "waittest: a run starts"
	runEnds        = "waittest: a run ends"
	requestRefused = "waittest: a real request was refused"
)

func mark(category string) { trace.Log(context.Background(), category, "") }

const (
	usedSocket = "used a real socket"
	ranProcess = "ran a subprocess"
)

// realCalls are the functions that do real I/O, by how their names begin.
var realCalls = []struct{ prefix, did string }{
	{"net.(*netFD).Read", usedSocket},
	{"net.(*netFD).read", usedSocket},
	{"net.(*netFD).Write", usedSocket},
	{"net.(*netFD).write", usedSocket},
	{"net.(*netFD).dial", usedSocket},
	{"net.(*netFD).accept", usedSocket},
	{"net.(*rawConn).Read", usedSocket},
	{"net.(*rawConn).Write", usedSocket},
	{"net.sendFile", usedSocket},
	{"net.splice", usedSocket},
	{"os.StartProcess", ranProcess},
	{"os.(*Process).Wait", ranProcess},
	{"syscall.ForkExec", ranProcess},
}

// fileRead is real I/O only if it parks, as on the pipe of a subprocess from
// before the run. A read of a file on disk never does.
const fileRead = "os.(*File).read"

// checkTrace stops the trace, and returns an error if the run did real I/O.
func checkTrace(stop func() ([]byte, error)) error {
	mark(runEnds)
	data, err := stop()
	if err != nil {
		return traceError(err)
	}
	if !bytes.Contains(data, []byte(runStarts)) || !bytes.Contains(data, []byte(runEnds)) {
		return errTraceCut
	}
	if !mentionsRealIO(data) {
		return nil
	}
	return findRealIO(bytes.NewReader(data))
}

var errTraceCut = errors.New("cannot rule out real I/O: the execution trace lacks a part of the run.\n" +
	"Do not call trace.Stop during a run, or pass waittest.RealClock")

// mentionsRealIO spares most runs the parsing: a trace spells out the names of
// the functions in its stacks.
func mentionsRealIO(data []byte) bool {
	for _, call := range realCalls {
		if bytes.Contains(data, []byte(call.prefix)) {
			return true
		}
	}
	return bytes.Contains(data, []byte(fileRead)) || bytes.Contains(data, []byte(requestRefused))
}

func traceError(err error) error {
	return fmt.Errorf("cannot read the execution trace of %s, to rule out real I/O: %w.\n"+
		"Update golang.org/x/exp, or pass waittest.RealClock", runtime.Version(), err)
}

// A tracedCall is a stack of one of the run's goroutines.
type tracedCall struct {
	stack   exptrace.Stack
	starter *tracedCall // the go statement behind the goroutine
}

// findRealIO returns an error for the first real I/O of the goroutine that
// marked the start of the run, or of any that descends from it.
func findRealIO(data io.Reader) error {
	events, err := exptrace.NewReader(data)
	if err != nil {
		return traceError(err)
	}
	starters := make(map[exptrace.GoID]*tracedCall) // of the run's goroutines
	for {
		event, err := events.ReadEvent()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return traceError(err)
		}
		if logs(event, runStarts) {
			starters[event.Goroutine()] = nil
		}
		starter, inRun := starters[event.Goroutine()]
		if !inRun {
			continue
		}
		call := tracedCall{event.Stack(), starter}
		if child, ok := started(event); ok {
			starters[child] = new(call)
		}
		if did := realIO(event); did != "" && !call.behindDB() {
			return realIOError(did, goroutine{frames: call.lineage()})
		}
	}
}

func logs(event exptrace.Event, category string) bool {
	return event.Kind() == exptrace.EventLog && event.Log().Category == category
}

// transition returns the change of a goroutine's state that event is, if any.
func transition(event exptrace.Event) (id exptrace.GoID, from, to exptrace.GoState) {
	if event.Kind() != exptrace.EventStateTransition {
		return id, from, to
	}
	change := event.StateTransition()
	if change.Resource.Kind != exptrace.ResourceGoroutine {
		return id, from, to
	}
	from, to = change.Goroutine()
	return change.Resource.Goroutine(), from, to
}

// started returns the goroutine that event starts.
func started(event exptrace.Event) (exptrace.GoID, bool) {
	id, from, _ := transition(event)
	return id, from == exptrace.GoNotExist
}

// realIO says what real I/O event is, or returns "".
func realIO(event exptrace.Event) (did string) {
	if logs(event, requestRefused) {
		return "made a real HTTP request"
	}
	_, from, to := transition(event)
	parks := to == exptrace.GoWaiting && event.StateTransition().Reason == "network"
	if from != exptrace.GoRunning || to != exptrace.GoSyscall && !parks {
		return ""
	}
	for f := range event.Stack().Frames() {
		if parks && f.Func == fileRead {
			return "waited on a real pipe"
		}
		for _, call := range realCalls {
			if strings.HasPrefix(f.Func, call.prefix) {
				return call.did
			}
		}
	}
	return ""
}

func (c *tracedCall) frames() []runtime.Frame {
	var frames []runtime.Frame
	for f := range c.stack.Frames() {
		frames = append(frames, runtime.Frame{Function: f.Func, File: f.File, Line: int(f.Line)})
	}
	return frames
}

// lineage returns the frames of c, then those of the go statements that led to
// it, as far as the user's code. Clients dial and write on goroutines of their own.
func (c *tracedCall) lineage() []runtime.Frame {
	var g goroutine
	for ; c != nil && !g.runsUserCode(); c = c.starter {
		g.frames = append(g.frames, c.frames()...)
	}
	return g.frames
}

func (c *tracedCall) behindDB() bool {
	for ; c != nil; c = c.starter {
		if behindDB(c.frames()) {
			return true
		}
	}
	return false
}

// behindDB reports whether frames are those of a driver at work for [Env.DB],
// whose latency stands for the real server's.
//
// Whatever starts a round trip goes through a wrapper in this package, which
// tells it from the same call on another database. Rows and the like are not
// wrapped, but on another database they follow a call that has been caught.
func behindDB(frames []runtime.Frame) bool {
	inSQL := func(i int) bool { return packageOf(frames[i].Function) == "database/sql" }
	var callees []string // of database/sql, which a driver may use in its turn
	for i := 1; i < len(frames); i++ {
		if inSQL(i) && !inSQL(i-1) {
			callees = append(callees, frames[i-1].Function)
		}
	}
	if len(callees) == 0 {
		return false
	}
	isWrapper := func(function string) bool { return packageOf(function) == thisPackage }
	return slices.ContainsFunc(callees, isWrapper) || !startsRoundTrip(callees[0])
}

func startsRoundTrip(function string) bool {
	method := function[strings.LastIndex(function, ".")+1:]
	return slices.Contains(roundTripMethods, strings.TrimSuffix(method, "Context"))
}

var roundTripMethods = []string{"Open", "Connect", "Ping", "Prepare", "Query", "Exec", "Begin", "BeginTx"}
