package waittest

import (
	"runtime"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/callsite"
)

// behindDB reports whether frames are those of a driver at work for [Env.DB],
// whose latency stands for the real server's.
//
// Whatever starts a round trip goes through a wrapper in this package, which
// tells it from the same call on another database. Rows and the like are not
// wrapped, but on another database they follow a call that has been caught.
func behindDB(frames []runtime.Frame) bool {
	inSQL := func(i int) bool { return callsite.Package(frames[i].Function) == "database/sql" }
	var callees []string // of database/sql, which a driver may use in its turn
	for i := 1; i < len(frames); i++ {
		if inSQL(i) && !inSQL(i-1) {
			callees = append(callees, frames[i-1].Function)
		}
	}
	if len(callees) == 0 {
		return false
	}
	isWrapper := func(function string) bool { return callsite.Package(function) == thisPackage }
	return slices.ContainsFunc(callees, isWrapper) || !startsRoundTrip(callees[0])
}

func startsRoundTrip(function string) bool {
	method := function[strings.LastIndex(function, ".")+1:]
	return slices.Contains(roundTripMethods, strings.TrimSuffix(method, "Context"))
}

var roundTripMethods = []string{"Open", "Connect", "Ping", "Prepare", "Query", "Exec", "Begin", "BeginTx"}
