package recording

import (
	"encoding/binary"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/exp/trace"
)

// An action is a thing that a goroutine does, and that a trace gives a stack for.
type action int

const (
	anyAction action = iota
	blocks
	callsSystem
	startsGoroutine
	wakesGoroutine
)

// A service is what a wait is for. It begins the wait's label.
type service string

const (
	httpService   service = "HTTP"
	grpcService   service = "gRPC"
	sqlService    service = "SQL"
	cacheService  service = "cache"
	socketService service = "socket"
	execService   service = "subprocess"
	sleepService  service = "sleep"
)

// A callStep is the part that an action plays in a call to a service.
type callStep int

const (
	noStep      callStep = iota
	sendStep             // gets a connection, or sends some of a request
	openStep             // a send that happens once in a call
	awaitStep            // blocks until the reply begins, once in a call
	receiveStep          // takes some of the reply
)

// A stepRule recognises a step by a text in the names of a stack's functions.
// They are written innermost first, and each ends with a semicolon.
type stepRule struct {
	text    string
	action  action
	service service
	step    callStep
}

// stepRules are tried in order. Clients of HTTP and gRPC leave the socket to
// goroutines of their own, so their callers block on channels. Names of HTTP/2
// lack their package, as it has had three.
var stepRules = []stepRule{
	{text: "sync.(*Mutex)."}, // a client takes locks at every stage of a call

	{"runtime.chansend1;net/http.(*persistConn).roundTrip;", anyAction, httpService, sendStep},
	{"runtime.selectgo;net/http.(*persistConn).roundTrip;", blocks, httpService, awaitStep},
	{"net/http.(*persistConn).roundTrip;", anyAction, httpService, receiveStep},
	{"net/http.(*Transport).getConn;", anyAction, httpService, sendStep},
	{"net/http.(*bodyEOFSignal).", anyAction, httpService, receiveStep},
	{"lientConnPool).getClientConn;", blocks, httpService, sendStep},
	{"ClientConn).roundTrip;", startsGoroutine, httpService, openStep},
	{"ClientConn).roundTrip;", anyAction, httpService, receiveStep},
	{"ClientConn).RoundTrip;", startsGoroutine, httpService, openStep},
	{"ClientConn).RoundTrip;", anyAction, httpService, receiveStep},
	{"transportResponseBody.", anyAction, httpService, receiveStep},

	{"runtime.selectnbsend;" + grpcTransport + "(*controlBuffer).executeAndPut;" +
		grpcTransport + "(*http2Client).NewStream;", wakesGoroutine, grpcService, openStep},
	{"Stream).waitOnHeader;", blocks, grpcService, awaitStep},
	{"grpc.(*clientStream).RecvMsg;", anyAction, grpcService, receiveStep},
	{"grpc.(*clientStream).SendMsg;", anyAction, grpcService, sendStep},
	{"grpc.newClientStream;", blocks, grpcService, sendStep},

	{"os.StartProcess;", anyAction, execService, sendStep},
	{"os.(*Process).Wait;", anyAction, execService, receiveStep},
	{"os/exec.(*Cmd).Wait;", anyAction, execService, receiveStep},

	// A server that talks to its own client, and workers that wait for a job.
	{text: "net/http.(*connReader)."},
	{text: "net/http.(*response)."},
	{text: "net/http.checkConnErrorWriter."},
	{text: ".(*PubSub)."},
	{text: ".cmdable.BLPop;"},
	{text: ".cmdable.BRPop;"},
	{text: ".WaitForNotification;"},

	{"net.(*netFD).Write;", anyAction, socketService, sendStep},
	{"net.(*netFD).write", anyAction, socketService, sendStep},
	{"net.(*netFD).Read;", anyAction, socketService, receiveStep},
	{"net.(*netFD).read", anyAction, socketService, receiveStep},
	{"syscall.Connect", anyAction, socketService, sendStep},
	{"net.(*netFD).connect;", anyAction, socketService, receiveStep},
	{"net.(*Resolver).", startsGoroutine, socketService, sendStep},
	{"net.(*Resolver).", blocks, socketService, receiveStep},
	{"net.(*sysDialer).dialParallel;", startsGoroutine, socketService, sendStep},
	{"net.(*sysDialer).dialParallel;", blocks, socketService, receiveStep},

	// After a slow write, pgx leaves the read to another goroutine.
	{".exitPotentialWriteReadDeadlock;", anyAction, socketService, receiveStep},
	{"bgreader.(*BGReader).Read;", blocks, socketService, receiveStep},

	// A pool that has no connection to spare.
	{"runtime.selectgo;database/sql.(*DB).conn;", blocks, socketService, sendStep},
	{"pgxpool.(*Pool).Acquire;", blocks, socketService, sendStep},
	{"pool.(*ConnPool).Get;", blocks, socketService, sendStep},
}

const grpcTransport = "google.golang.org/grpc/internal/transport."

// helperFunctions begin the names of what a client's own goroutines run. These
// dial, read and write for a caller, whose wait covers theirs, or else they are idle.
var helperFunctions = []string{
	"net.", "internal/singleflight.", "crypto/tls.", "os/exec.", "database/sql.",
	"net/http.(*Transport).", "net/http.(*persistConn).", "net/http.(*http2", "net/http/internal/http2.",
	"golang.org/x/net/http2.", "google.golang.org/grpc", "github.com/jackc/",
	"github.com/redis/go-redis/v9/internal/",
}

// Servers call handlers through handlerCallers, some of them again and again from serverLoops.
var (
	handlerCallers = []string{
		"net/http.serverHandler.ServeHTTP;", "serverConn).runHandler;", "grpc.(*Server).handleStream;",
	}
	serverLoops = []string{"net/http.(*conn).serve;", "grpc.(*Server).serverWorker;"}
	// handlerStarters start a goroutine for each call.
	handlerStarters = []string{
		"serverConn).scheduleHandler", "serverConn).handlerDone", "grpc.(*Server).serveStreams.func",
	}
)

// A tracedStack is an action with its stack, and what the two mean.
type tracedStack struct {
	action action
	frames []runtime.Frame // innermost first

	service   service
	step      callStep
	queries   bool   // the client's method is one for reading, whatever the statement does
	statement string // of SQL, if the client's method gives it away
	callers   int    // how many frames lie outside the service's client
	toUser    int    // how many frames lead to the user's innermost, with it

	inHandler     bool
	namesHandler  bool
	betweenCalls  bool // in a server's loop, and not in a handler
	takesCall     bool // there, it reads a request of HTTP/1
	endsCall      bool // there, it finishes the reply
	startsHandler bool
	helps         bool // the goroutine is a client's own, or takes this very trace
	accepts       bool
	dials         bool
	asksPgx       bool // it sends what PostgreSQL will answer
	readsForPgx   bool // in the background
	collects      bool // garbage
	routers       int  // how many frames route a request
}

// A stackTable works out the meaning of each stack once.
type stackTable struct {
	sourceLayout
	recent map[stackUse]*tracedStack // of this part of the trace, which numbers its stacks afresh
	all    map[string]*tracedStack   // by action and program counters
}

type stackUse struct {
	stack  trace.Stack
	action action
}

func (t *stackTable) lookUp(stack trace.Stack, a action) *tracedStack {
	if s, ok := t.recent[stackUse{stack, a}]; ok {
		return s
	}
	key := []byte{byte(a)}
	var frames []runtime.Frame
	for f := range stack.Frames() {
		key = binary.AppendUvarint(key, f.PC)
		frames = append(frames, runtime.Frame{Function: f.Func, File: f.File, Line: int(f.Line)})
	}
	s, ok := t.all[string(key)]
	if !ok {
		s = t.classify(frames, a)
		t.all[string(key)] = s
	}
	t.recent[stackUse{stack, a}] = s
	return s
}

func (t *stackTable) classify(frames []runtime.Frame, a action) *tracedStack {
	s := &tracedStack{action: a, frames: frames, callers: len(frames)}
	for _, f := range frames {
		t.learn(f)
		if isRouter(f) {
			s.routers++
		}
	}
	if i := slices.IndexFunc(frames, t.isUsers); i >= 0 {
		s.toUser = len(frames) - i
	}

	names := functionNames(frames)
	has := func(text string) bool { return strings.Contains(names, text) }
	s.inHandler = slices.ContainsFunc(handlerCallers, has)
	s.betweenCalls = !s.inHandler && slices.ContainsFunc(serverLoops, has)
	s.helps = !s.inHandler && slices.ContainsFunc(helperFunctions, s.runs) || has("net/http/pprof.")
	s.endsCall = has("net/http.(*response).finishRequest;")
	s.takesCall = !s.endsCall && (has("net/http.(*connReader).Read;") || has(".startBackgroundRead;"))
	innermost, _, _ := strings.Cut(names, ";")
	isStarter := func(name string) bool { return strings.Contains(innermost, name) }
	s.startsHandler = a == startsGoroutine && slices.ContainsFunc(handlerStarters, isStarter)
	s.accepts = has("net.(*netFD).accept;")
	s.dials = has("net.(*Dialer).")
	s.asksPgx = has(".flushWithPotentialWriteReadDeadlock;") && !has("pgconn.(*PgConn).Close;")
	s.readsForPgx = has("bgreader.(*BGReader).bgRead;")
	// Whoever allocates may start the collector's goroutines, wake them or wait for them.
	s.collects = has("runtime.mallocgc") || has("runtime.gc")
	// Only a few of a handler's calls meet a lock or find another goroutine asleep. They are no kind of their own.
	byChance := s.collects || a == wakesGoroutine || has("sync.(*Mutex).") || has("sync.(*RWMutex).")
	s.namesHandler = !s.helps && !byChance && s.showsHandler()
	if !s.helps && !s.betweenCalls && !s.collects {
		call := t.lastCall(frames)
		s.findStep(call)
		s.findClient(call)
	}
	return s
}

// lastCall returns the frames of the innermost call out of the user's code. A
// Read or Write of the user's does not count, as it may wrap a client's connection.
func (t *stackTable) lastCall(frames []runtime.Frame) []runtime.Frame {
	for i, f := range frames {
		if t.isUsers(f) && !strings.HasSuffix(f.Function, ".Read") && !strings.HasSuffix(f.Function, ".Write") {
			return frames[:i]
		}
	}
	return frames
}

// findStep fills in what call, the inner frames of s, does for which service.
func (s *tracedStack) findStep(call []runtime.Frame) {
	names := functionNames(call)
	for _, rule := range stepRules {
		if (rule.action == anyAction || rule.action == s.action) && strings.Contains(names, rule.text) {
			s.service, s.step = rule.service, rule.step
			break
		}
	}
}

func functionNames(frames []runtime.Frame) string {
	var names strings.Builder
	for _, f := range frames {
		names.WriteString(f.Function)
		names.WriteByte(';')
	}
	return names.String()
}

// isRouter reports whether f passes a request on, or is an http.Handler.
func isRouter(f runtime.Frame) bool {
	name := f.Function
	return strings.HasSuffix(name, ".ServeHTTP") ||
		strings.HasSuffix(name, "/gin.(*Context).Next") ||
		strings.Contains(name, ".(*Echo).add.func") ||
		strings.Contains(name, "._") && strings.Contains(name, "_Handler") // generated for gRPC
}

// runs reports whether the name of the goroutine's own function begins with prefix.
func (s *tracedStack) runs(prefix string) bool {
	return len(s.frames) > 0 && strings.HasPrefix(s.frames[len(s.frames)-1].Function, prefix)
}

// runsWhatIsTraced reports whether the goroutine's work is what a trace is taken for.
func (s *tracedStack) runsWhatIsTraced() bool {
	return s.runs("testing.") || len(s.frames) > 0 && s.frames[len(s.frames)-1].Function == "main.main"
}

// isIn reports whether the name of the innermost function begins with prefix.
func (s *tracedStack) isIn(prefix string) bool {
	return len(s.frames) > 0 && strings.HasPrefix(s.frames[0].Function, prefix)
}

// outer returns the frames that called the service's client.
func (s *tracedStack) outer() []runtime.Frame { return s.frames[len(s.frames)-s.callers:] }

// fork compares two stacks from their outermost frames. It returns how many they
// share, and by how many lines s comes after old in the function where they part.
// That is negative if a loop has gone round, and 0 if they part in no one function.
func (s *tracedStack) fork(old *tracedStack) (shared, lines int) {
	for shared < min(len(s.frames), len(old.frames)) {
		a, b := &s.frames[len(s.frames)-1-shared], &old.frames[len(old.frames)-1-shared]
		if a.Function != b.Function {
			break
		}
		if a.Line != b.Line {
			return shared, a.Line - b.Line
		}
		shared++
	}
	return shared, 0
}

// goesOnFrom reports whether s comes further down in the function that paused.
func (s *tracedStack) goesOnFrom(pause *tracedStack) bool {
	shared, lines := s.fork(pause)
	return shared == len(pause.frames)-2 && lines > 0 // the innermost frame is the runtime's
}

// calls reports whether function is among the frames.
func (s *tracedStack) calls(function string) bool {
	return slices.ContainsFunc(s.frames, func(f runtime.Frame) bool { return f.Function == function })
}
