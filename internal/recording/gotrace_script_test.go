package recording

import (
	"hash/crc32"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/exp/trace"

	"github.com/waitbench/waitbench/internal/callsite"
)

// A script makes up the events of goroutine 1, for orders that a real run takes too seldom to test.
type script struct{ *tracker }

// add adds an event, whose stack is written as "function:line", innermost first.
func (s script) add(by, of trace.GoID, from, to trace.GoState, reason, stack string) {
	var frames []trace.StackFrame
	for frame := range strings.FieldsSeq(stack) {
		function, line, _ := strings.Cut(frame, ":")
		folder := callsite.Package(function)
		if strings.HasPrefix(folder, "github.com/") {
			folder += "@v1.0.0"
		}
		frames = append(frames, trace.StackFrame{
			PC:   uint64(crc32.ChecksumIEEE([]byte(frame))),
			Func: function,
			File: folder + "/file.go",
			Line: must(strconv.ParseUint(line, 10, 64)),
		})
	}
	change := trace.MakeGoStateTransition(of, from, to)
	change.Reason, change.Stack = reason, trace.MakeStack(frames)
	e := must(trace.MakeEvent(trace.EventConfig[trace.StateTransition]{
		Time: s.now + 1000, Kind: trace.EventStateTransition, Goroutine: by, Stack: change.Stack, Details: change,
	}))
	s.follow(&traceEvent{Event: e})
}

func (s script) wakes(stack string) { s.add(1, 2, trace.GoWaiting, trace.GoRunnable, "", stack) }

func (s script) blocks(reason, stack, waker string) {
	s.add(1, 1, trace.GoRunning, trace.GoWaiting, reason, stack)
	s.add(2, 1, trace.GoWaiting, trace.GoRunnable, "", waker)
}

func (s script) want(t *testing.T, want string) {
	t.Helper()
	wantWaits(t, withoutFragments(s.finish(nil)), "main.main", want)
}

const (
	inRoundTrip = " net/http.(*persistConn).roundTrip:"
	sending     = "runtime.chansend1:1" + inRoundTrip + "10"
	awaiting    = "runtime.selectgo:1" + inRoundTrip + "20"
	writeLoop   = "net/http.(*persistConn).writeLoop:1"
	readLoop    = "net/http.(*persistConn).readLoop:1"
)

func TestInterruptedCall(t *testing.T) {
	for reason, stack := range map[string]string{
		"preempted":                    awaiting,
		"sync":                         "sync.(*Mutex).Lock:1" + inRoundTrip + "15",
		"GC mark assist wait for work": "runtime.gcParkAssist:1 runtime.mallocgc:1" + inRoundTrip + "15",
	} {
		t.Run(reason, func(t *testing.T) {
			const caller = " main.main:1"
			s := script{newTracker()}
			s.wakes(sending + caller)
			s.blocks(reason, stack+caller, "runtime.other:1")
			s.blocks("select", awaiting+caller, writeLoop)
			s.blocks("select", awaiting+caller, readLoop)
			s.want(t, "1 HTTP in main.main")
		})
	}
}

func TestReplyThatLeavesNoSign(t *testing.T) {
	s := script{newTracker()}
	for _, caller := range []string{" main.main:1", " main.main:2"} {
		s.wakes(sending + caller)
		s.blocks("select", awaiting+caller, writeLoop)
	}
	s.want(t, "2 HTTP in main.main")
}

func TestTicksThatHoldUpAHandler(t *testing.T) {
	const caller = " main.serve:1 net/http.serverHandler.ServeHTTP:1"
	for _, receive := range []string{"runtime.chanrecv1:1", "runtime.chanrecv2:1", "runtime.selectgo:1"} {
		s := script{newTracker()}
		for range 3 {
			s.add(1, 1, trace.GoRunning, trace.GoWaiting, "", receive+caller)
			s.add(trace.NoGoroutine, 1, trace.GoWaiting, trace.GoRunnable, "", "")
		}
		wantWaits(t, withoutFragments(s.finish(nil)), "main.serve", "3 sleep in main.serve")
	}
}

func TestHeartbeatOfATask(t *testing.T) {
	s := script{newTracker()}
	owner := s.goroutine(3)
	s.beginTask(owner, trace.Task{ID: 1, Type: "job"})
	s.add(3, 1, trace.GoNotExist, trace.GoRunnable, "", "main.main:1")
	for i := range 4 {
		s.add(1, 1, trace.GoRunning, trace.GoWaiting, "sleep", "time.Sleep:1 main.beat:1")
		if i == 3 {
			s.endTask(owner, 1)
		}
		s.add(trace.NoGoroutine, 1, trace.GoWaiting, trace.GoRunnable, "", "")
		s.blocks("select", awaiting+" main.beat:2", readLoop)
	}
	s.add(1, 1, trace.GoRunning, trace.GoNotExist, "", "")
	r := withoutFragments(s.finish(nil))
	wantWaits(t, r, "job", "3 HTTP in main.beat")
	wantWaits(t, r, "main.beat", "1 HTTP in main.beat")
}

func TestCanceledCall(t *testing.T) {
	for waker, want := range map[string]bool{readLoop: false, "context.(*cancelCtx).cancel:1": true} {
		s := script{newTracker()}
		s.blocks("select", awaiting+" main.main:1", waker)
		if w := s.finish(nil)[0].Waits[0]; w.Unfinished != want {
			t.Errorf("woken by %s: Unfinished = %t", waker, w.Unfinished)
		}
	}
}

func (s script) calls(g trace.GoID, stack string) {
	s.add(g, g, trace.GoRunning, trace.GoSyscall, "", stack)
	s.add(g, g, trace.GoSyscall, trace.GoRunning, "", "")
}

func TestSleepsJustBeforeTheEnd(t *testing.T) {
	for joined, want := range map[bool][]string{true: {"3 sleep in main.work"}, false: nil} {
		s := script{newTracker()}
		s.add(1, 2, trace.GoNotExist, trace.GoRunnable, "", "main.main:1")
		s.add(1, 1, trace.GoRunning, trace.GoWaiting, "sync", "sync.(*WaitGroup).Wait:1 main.main:2")
		for range 3 {
			s.add(2, 2, trace.GoRunning, trace.GoWaiting, "sleep", "time.Sleep:1 main.work:1")
			s.add(trace.NoGoroutine, 2, trace.GoWaiting, trace.GoRunnable, "", "")
		}
		if joined { // and the trace ends before the goroutine does
			s.add(2, 1, trace.GoWaiting, trace.GoRunnable, "", "sync.(*WaitGroup).Done:1 main.work:2")
		}
		wantWaits(t, withoutFragments(s.finish(nil)), "main.main", want...)
	}
}

func TestServerThatSpeaksFirstIsIdle(t *testing.T) {
	s := script{newTracker()}
	s.calls(1, "net.(*netFD).accept:1 main.main:1")
	s.add(1, 2, trace.GoNotExist, trace.GoRunnable, "", "main.main:2")
	for range 3 {
		s.calls(2, "net.(*netFD).Write:1 main.serve:2")
		s.calls(2, "net.(*netFD).Read:1 main.serve:1")
	}
	if r := withoutFragments(s.finish(nil)); len(r.Requests) > 0 {
		t.Errorf("got %+v", r.Requests)
	}
}

func TestRepliesThatPgxReadsInTheBackground(t *testing.T) {
	const (
		pgconn = " github.com/jackc/pgx/v5/pgconn"
		write  = "net.(*netFD).Write:1" + pgconn + ".(*PgConn).flushWithPotentialWriteReadDeadlock:1"
	)
	s := script{newTracker()}
	for reader := trace.GoID(2); reader < 5; reader++ {
		s.calls(1, write+" main.main:1")
		s.calls(1, write+" main.main:1") // the rest of a long statement
		s.calls(reader, "net.(*netFD).Read:1"+pgconn+"/internal/bgreader.(*BGReader).bgRead:1")
		s.add(reader, reader, trace.GoRunning, trace.GoNotExist, "", "")
	}
	s.calls(1, write+pgconn+".(*PgConn).Close:1 main.main:2")
	s.want(t, "3 SQL in main.main")
}

func TestCallsOfGRPCThatLeaveNoName(t *testing.T) {
	const grpc = " google.golang.org/grpc"
	s := script{newTracker()}
	for g, stack := range []string{"", "syscall.Read:1" + grpc + ".recv:1", "os.Stat:1 main.server.Get:1"} {
		g := trace.GoID(2 + g)
		s.add(1, g, trace.GoNotExist, trace.GoRunnable, "", grpc+".(*Server).serveStreams.func2:1")
		if stack != "" {
			s.calls(g, stack+" pb._Shop_Get_Handler:1"+grpc+".(*Server).handleStream:1")
		}
		s.add(g, g, trace.GoRunning, trace.GoNotExist, "", "")
	}
	r := withoutFragments(s.finish(nil))
	wantWaits(t, r, UnknownHandler, "", "")
	wantWaits(t, r, "main.server.Get", "")
}

func TestChanceNamesNoHandler(t *testing.T) {
	const caller = " main.count:1 net/http.(*http2serverConn).runHandler:1"
	s := script{newTracker()}
	s.add(3, 1, trace.GoNotExist, trace.GoRunnable, "", "net/http.(*http2serverConn).scheduleHandler:1")
	s.blocks("sync", "sync.(*Mutex).Lock:1"+caller, "")
	s.wakes("runtime.chansend1:1" + caller)
	s.add(1, 1, trace.GoRunning, trace.GoNotExist, "", "")
	wantWaits(t, withoutFragments(s.finish(nil)), UnknownHandler, "")
}

func TestLongWriteAfterARoundTrip(t *testing.T) {
	const (
		write = " net.(*netFD).Write:1"
		read  = "net.(*netFD).Read:1"
		exec  = " database/sql.(*DB).Exec:"
	)
	s := script{newTracker()}
	for range 2 {
		s.calls(1, write+exec+"1 main.main:1")
		s.calls(1, read+exec+"1 main.main:1")
		for range 3 {
			s.calls(1, "internal/poll.(*FD).Write:1"+write+exec+"2 main.main:1")
			s.blocks("network", "internal/poll.(*FD).Write:2"+write+exec+"2 main.main:1", "")
		}
		s.calls(1, read+exec+"2 main.main:1")
		s.calls(1, write+exec+"3 main.main:1") // to close the statement, with no reply
	}
	s.want(t, "2 SQL in main.main")
}

func TestTaskThatIsNamedAfterAURL(t *testing.T) {
	s := script{newTracker()}
	s.beginTask(s.goroutine(1), trace.Task{ID: 1, Type: "GET /a?key=secret"})
	if got := s.finish(nil)[0].Kind; got != "GET /a" {
		t.Errorf("Kind = %q", got)
	}
}
