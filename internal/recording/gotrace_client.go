package recording

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/callsite"
)

// clientFunctions are those of a service's client whose names have a prefix.
type clientFunctions struct {
	prefix  string
	service service
}

// socketClients say what a socket is for.
var socketClients = []clientFunctions{
	{"database/sql.", sqlService},
	{"github.com/jackc/", sqlService},
	{"github.com/lib/pq", sqlService},
	{"github.com/go-sql-driver/", sqlService},
	{"github.com/redis/", cacheService},
	{"github.com/go-redis/", cacheService},
	{"github.com/gomodule/redigo/", cacheService},
	{"github.com/bradfitz/gomemcache/", cacheService},
	{"crypto/tls.", socketService},
	{"net.", socketService},
}

var statementOfMethod = map[string]string{".BeginTx": "BEGIN", ".Commit": "COMMIT", ".Rollback": "ROLLBACK"}

// clientEntries are where a call enters a client that may then call the user's code on
// the way to the wire: a RoundTripper, an interceptor, a hook, or a driver around another.
var clientEntries = []clientFunctions{
	{"net/http.(*Client).", httpService},
	{"google.golang.org/grpc.(*ClientConn).", grpcService},
	{"database/sql.(*DB).", sqlService},
	{"database/sql.(*Tx).", sqlService},
	{"database/sql.(*Stmt).", sqlService},
	{"database/sql.(*Rows).", sqlService},
	{"github.com/redis/go-redis/v9.(*hooksMixin).process", cacheService},
	{"github.com/redis/go-redis/v9.(*Pipeline).Exec", cacheService},
}

// findClient fills in which client s is a step of. The inner frames of s are call.
func (s *tracedStack) findClient(call []runtime.Frame) {
	if s.service == socketService {
		for i, f := range call {
			if service := serviceOf(f, socketClients); service != "" {
				s.service, s.callers = service, len(s.frames)-i-1
			}
		}
	}
	// A client may enter itself again, to log in. A RoundTripper that fetches a token makes a call of its own.
	for passed := s.passWrappers(); passed && s.service != httpService; {
		passed = s.passWrappers()
	}
	if s.service != sqlService && s.service != cacheService {
		return
	}
	for _, f := range s.frames[:len(s.frames)-s.callers] {
		method := path.Ext(f.Function)
		switch serviceOf(f, socketClients) {
		case sqlService:
			s.statement = cmp.Or(s.statement, statementOfMethod[method])
			s.queries = s.queries || strings.HasPrefix(method, ".Query")
		case cacheService:
			s.queries = s.queries || strings.Contains(method, "Get")
		}
	}
}

// passWrappers counts the user's code within a client as the client's, since every call
// goes through it. It reports whether s.outer had an entry of the client.
func (s *tracedStack) passWrappers() bool {
	outer := s.outer()
	i := slices.IndexFunc(outer, func(f runtime.Frame) bool {
		entered := serviceOf(f, clientEntries)
		usesSocket := entered == sqlService || entered == cacheService
		return entered != "" && (entered == s.service || usesSocket && s.service == socketService)
	})
	if i < 0 {
		return false
	}
	s.service = serviceOf(outer[i], clientEntries)
	client := callsite.Package(outer[i].Function)
	for i < len(outer) && callsite.Package(outer[i].Function) == client {
		i++
	}
	s.callers = len(outer) - i
	return true
}

// serviceOf returns the service of the first of clients that f is in, or "".
func serviceOf(f runtime.Frame, clients []clientFunctions) service {
	for _, client := range clients {
		if strings.HasPrefix(f.Function, client.prefix) {
			return client.service
		}
	}
	return ""
}
