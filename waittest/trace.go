package waittest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/trace"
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
	databaseOpened = "waittest: a database was opened"
	processIdle    = "waittest: the process sleeps"
)

func mark(category string) { trace.Log(context.Background(), category, "") }

// checkTrace stops the trace, and returns an error if the run waited for anything real.
func checkTrace(stop func() ([]byte, error)) error {
	mark(runEnds)
	data, err := stop()
	if err != nil {
		return traceError(err)
	}
	if !bytes.Contains(data, []byte(runStarts)) || !bytes.Contains(data, []byte(runEnds)) {
		return errTraceCut
	}
	return findRealWait(bytes.NewReader(data))
}

var errTraceCut = errors.New("cannot rule out real I/O: the execution trace lacks a part of the run.\n" +
	"Do not call trace.Stop during a run, or pass waittest.RealClock")

func traceError(err error) error {
	return fmt.Errorf("cannot read the execution trace of %s, to rule out real I/O: %w.\n"+
		"Update golang.org/x/exp, or pass waittest.RealClock", runtime.Version(), err)
}
