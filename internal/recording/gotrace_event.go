package recording

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"golang.org/x/exp/trace"
)

// A traceEvent is an event that may be looked at while later ones are decoded.
//
// Stacks and changes of state come from tables that are complete before the first
// event that uses them. The names of tasks do not, so a task is looked up at once.
type traceEvent struct {
	trace.Event
	task trace.Task // that begins or ends, or that a region is of
}

// read follows the events of one trace. Decoding takes half of the time, so it runs alongside.
func (t *tracker) read(in io.Reader) error {
	var errDecode, errFollow error
	batches := make(chan []traceEvent)
	go func() {
		defer close(batches)
		errDecode = decodeEvents(in, batches)
	}()
	for batch := range batches {
		if errFollow == nil {
			errFollow = t.followAll(batch)
		}
	}
	return cmp.Or(errFollow, errDecode)
}

func (t *tracker) followAll(batch []traceEvent) (err error) {
	defer catchDamage(&err)
	for i := range batch {
		t.follow(&batch[i])
	}
	return nil
}

// decodeEvents sends the events of one trace on an unbuffered channel. A batch is
// reused once the next has been received.
func decodeEvents(in io.Reader, batches chan<- []traceEvent) (err error) {
	defer catchDamage(&err)
	events, err := trace.NewReader(in)
	if err != nil {
		return damagedTrace(err)
	}

	const batchSize = 8192
	var batch, spare []traceEvent
	defer func() { batches <- batch }()
	for {
		var e traceEvent
		e.Event, err = events.ReadEvent()
		if err == io.EOF { //nolint:errorlint // a wrapped io.EOF is a trace that ends too soon
			return nil
		}
		if err != nil {
			return damagedTrace(err)
		}
		switch e.Kind() {
		case trace.EventTaskBegin, trace.EventTaskEnd:
			e.task = e.Task()
		case trace.EventRegionBegin, trace.EventRegionEnd:
			e.task.ID = e.Region().Task
		}
		batch = append(batch, e)
		if len(batch) == batchSize {
			batches <- batch
			batch, spare = spare[:0], batch
		}
	}
}

// catchDamage is deferred, since package trace panics on some damage, such as a reference to a missing string.
func catchDamage(err *error) {
	if p := recover(); p != nil {
		*err = damagedTrace(fmt.Errorf("%v", p))
	}
}

func damagedTrace(err error) error {
	cause, _, _ := strings.Cut(err.Error(), "\n") // the parser's whole state may follow
	if strings.Contains(cause, "unsupported") {
		return fmt.Errorf("cannot read this execution trace: %s. If a newer Go wrote it, update report", cause)
	}
	return fmt.Errorf("the execution trace is damaged: %s. Record it again, and copy it as a binary file", cause)
}
