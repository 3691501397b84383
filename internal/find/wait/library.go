package wait

import (
	"go/types"
	"path"
	"slices"
	"strings"
)

// An entry describes calls at which waiting begins. Those outside the standard
// library are here because they reach the network through lists of callbacks
// or a protocol of their own, which cannot be followed.
type entry struct {
	pkg       string // the path, or how it begins if it ends with a slash
	receivers string // the names of types; "-" is a plain function
	names     string // patterns of path.Match
	service   Service
	access    Access // a guess if it is Read, and told by the name if it is zero
}

// library is tried in order. An entry with no service keeps calls from counting.
var library = []entry{
	{"net/http", "- Client", "Get Head", HTTP, Read},
	{"net/http", "- Client", "Post PostForm", HTTP, Write},
	{"net/http", "Client Transport", "Do RoundTrip", HTTP, Unknown},
	{"net", "- Dialer Resolver", "Dial DialTimeout DialContext DialTCP Lookup[ACHIMNST]*", Socket, Read},
	{"crypto/tls", "- Dialer", "Dial*", Socket, Read},
	{"net/smtp", "- Client", "SendMail Data", Socket, Write},
	{"net/rpc", "Client", "Call", RPC, Unknown},
	{"os/exec", "Cmd", "Output", Subprocess, Read},
	{"os/exec", "Cmd", "Run CombinedOutput", Subprocess, Unknown},
	{"database/sql", "DB Tx Conn Stmt", "Query* Ping*", Database, Read},
	{"database/sql", "DB Tx Conn Stmt", "Exec* Commit", Database, Write},

	{"github.com/jackc/", "Conn Tx Pool ConnPool", "Query QueryRow QueryEx QueryRowEx Ping", Database, Read},
	{"github.com/jackc/", "Conn Tx Pool ConnPool", "Exec ExecEx CopyFrom Commit", Database, Write},
	{"github.com/jackc/", "Conn Tx Pool", "SendBatch", Database, Unknown},
	{"github.com/jackc/", "Conn Tx Pool", "*", None, 0},
	{"gorm.io/gorm", "DB Association", gormReads, Database, Read},
	{"gorm.io/gorm", "DB Association", gormWrites, Database, Write},
	{"gorm.io/gorm", "DB Association", "*", None, 0},
	{"github.com/jinzhu/gorm", "DB Association", gormReads, Database, Read},
	{"github.com/jinzhu/gorm", "DB Association", gormWrites, Database, Write},
	{"github.com/jinzhu/gorm", "DB Association", "*", None, 0},
	{"go.mongodb.org/", "Collection", "Find FindOne Aggregate Distinct *Count*", Database, Read},
	{"go.mongodb.org/", "Collection", "Insert* Update* Delete* Replace* FindOneAnd* BulkWrite Drop", Database, Write},
	{"go.mongodb.org/", "SingleResult Cursor", "*", None, 0}, // part of the call that made them
	{"github.com/gocql/gocql", "Query", "Scan MapScan Iter", Database, Read},
	{"github.com/gocql/gocql", "Query", "Exec *CAS", Database, Write},
	{"github.com/redis/go-redis/", "Pipeline Pipeliner", "Exec", Cache, Unknown},
	{"github.com/go-redis/redis/", "Pipeline Pipeliner", "Exec", Cache, Unknown},
	{"github.com/gomodule/redigo/", "Conn", "Do", Cache, Unknown},
	{"github.com/bradfitz/gomemcache/", "Client", "Get* Set Add Replace Delete* Increment Decrement", Cache, 0},

	{"google.golang.org/grpc", "- ClientConn ClientConnInterface", "Invoke", RPC, Unknown},
	{"connectrpc.com/connect", "Client", "CallUnary", RPC, Unknown},
	{"github.com/aws/aws-sdk-go/aws/request", "Request", "Send", RPC, Unknown},
	{"github.com/aws/aws-sdk-go-v2/service/", "Client", "invokeOperation", RPC, Unknown},
	{"github.com/aws/aws-sdk-go-v2/service/", "PresignClient", "*", None, 0},
	{"github.com/aws/aws-sdk-go-v2/config", "-", "*", None, 0}, // asks for credentials only later
	{"github.com/valyala/fasthttp", "- Client HostClient", "Do Do[TDR]*", HTTP, Unknown},
	{"github.com/valyala/fasthttp", "- Client HostClient", "Get GetTimeout GetDeadline Post", HTTP, 0},
	{"golang.org/x/crypto/ssh", "Session", "Run Output CombinedOutput", Subprocess, Unknown},
	{"sigs.k8s.io/controller-runtime/pkg/client", "Reader", "Get List", None, 0}, // a controller reads its cache
}

const (
	gormReads  = "Find FindInBatches First FirstOrInit Take Last Count Pluck Scan Row Rows Related"
	gormWrites = "Create* Save Update* Delete Exec FirstOrCreate Append Replace Clear Commit"
)

// OfLibrary returns the wait of a call to fn on a value of type receiver, which
// is nil for a plain function. It reports whether fn is one that it knows.
func OfLibrary(fn *types.Func, receiver types.Type) (Wait, bool) {
	if fn.Pkg() == nil {
		return Wait{}, false
	}
	if isRedisCommand(fn) {
		return redisWait(fn, receiver), true
	}
	pkg := fn.Pkg().Path()
	for _, e := range library {
		inPackage := pkg == e.pkg || strings.HasSuffix(e.pkg, "/") && strings.HasPrefix(pkg, e.pkg)
		if inPackage && matches(e.receivers, receiverName(fn)) && matches(e.names, fn.Name()) {
			return e.wait(fn), true
		}
	}
	return Wait{}, false
}

func (e entry) wait(fn *types.Func) Wait {
	if e.service == None {
		return Wait{}
	}
	w := Wait{Service: e.service, Access: e.access, Path: []string{Name(fn)}}
	if w.Access == 0 {
		w.Access = AccessOf(fn.Name())
	}
	// Query may run an INSERT, but Exec is for the effect, even of a SELECT. The method of http.Get is certain.
	w.Sure = e.service == HTTP && w.Access != Unknown || w.Access == Write
	w.Pinned = e.service.IsQuery() && matches("Tx Conn", receiverName(fn))
	return w
}

func matches(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if ok, _ := path.Match(pattern, name); ok { // the patterns are constants
			return true
		}
	}
	return false
}

// isRedisCommand knows the hundreds of commands of go-redis by the type of their result.
func isRedisCommand(fn *types.Func) bool {
	pkg := fn.Pkg().Path()
	if !strings.HasPrefix(pkg, "github.com/redis/go-redis") && !strings.HasPrefix(pkg, "github.com/go-redis/redis") {
		return false
	}
	_, result := firstResult(fn.Signature())
	return fn.Signature().Recv() != nil && strings.HasSuffix(result, "Cmd")
}

func redisWait(fn *types.Func, receiver types.Type) Wait {
	if _, name := TypeName(receiver); strings.HasPrefix(name, "Pipeline") {
		return Wait{} // only queues the command
	}
	const (
		reads  = "*Get HGetAll GetRange *Exists *Range* *Member* *Scan *Len *Card *TTL *Keys *Vals *Score *Count *Rank"
		writes = "ZRem* *Store"
	)
	w := Wait{Service: Cache, Access: Write, Sure: true, Path: []string{"redis." + fn.Name()}}
	if matches(reads, fn.Name()) && !matches(writes, fn.Name()) {
		w.Access = Read
	}
	return w
}

// OfSignature returns the wait of an interface method or a func value that has
// the shape of a client's, whatever may be behind it.
func OfSignature(name string, sig *types.Signature) Wait {
	pkg, result := firstResult(sig)
	isSQL := pkg == "database/sql" || pkg == "github.com/jmoiron/sqlx" || strings.HasPrefix(pkg, "github.com/jackc/")
	switch {
	case pkg == "net/http" && result == "Response" && sendsRequest(sig):
		return Wait{Service: HTTP, Access: AccessOf(name)}
	case isSQL && (result == "Rows" || result == "Row"):
		return Wait{Service: Database, Access: Read}
	case isSQL && (result == "Result" || result == "CommandTag"):
		return Wait{Service: Database, Access: Write, Sure: true}
	}
	return Wait{}
}

// sendsRequest tells a function that gets a response from one that is handed one.
func sendsRequest(sig *types.Signature) bool {
	for param := range sig.Params().Variables() {
		if pkg, name := TypeName(param.Type()); pkg == "net/http" && name == "Response" {
			return false
		}
	}
	return sig.Results().Len() == 2 && sig.Params().Len() > 0
}

func firstResult(sig *types.Signature) (pkg, name string) {
	if sig.Results().Len() == 0 {
		return "", ""
	}
	return TypeName(sig.Results().At(0).Type())
}

func receiverName(fn *types.Func) string {
	recv := fn.Signature().Recv()
	if recv == nil {
		return "-"
	}
	_, name := TypeName(recv.Type())
	return name
}

// Name returns a short name for fn, such as "http.Client.Do".
func Name(fn *types.Func) string {
	parts := []string{"", receiverName(fn), fn.Name()}
	if fn.Pkg() != nil {
		parts[0] = fn.Pkg().Name()
	}
	return strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" || p == "-" }), ".")
}
