package wait

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// Clues are what the constants and types that went into a value say about a call that is given it.
type Clues uint16

const (
	httpRead Clues = 1 << iota
	httpWrite
	sqlRead
	sqlWrite
	graphRead
	graphWrite
	operationRead
	operationWrite
	rpcProtocol
	sqlPage

	// Transaction marks a transaction or a single connection.
	Transaction
	// FromContext marks a value that a context held.
	FromContext
	// carried marks a way to the database that a context held, which is how a caller hands down its transaction.
	carried
)

func (c Clues) has(clue Clues) bool { return c&clue != 0 }

// HasSelect reports whether the value has a part of a statement of SQL that reads.
func (c Clues) HasSelect() bool { return c.has(sqlRead) }

// As returns the clues of a value that is asserted to be a t.
func (c Clues) As(t types.Type) Clues {
	if !c.has(FromContext) {
		return c
	}
	_, name := TypeName(t)
	if namesTransaction(name) || handle.MatchString(name) {
		c |= carried
	}
	return c &^ FromContext
}

// IsPool reports whether t is a database or a cache, as opposed to a query that is being built for one.
func IsPool(t types.Type) bool {
	pkg, name := TypeName(t)
	return matches("DB Pool Conn *Client Collection", name) && !strings.HasSuffix(pkg, "gorm")
}

var (
	handle      = regexp.MustCompile(`(?i)^(db|dbtx|conn|session|query|queries|queri?y?er|execut?[eo]r)$`)
	sqlComments = regexp.MustCompile(`^(\s|\(|--.*|/\*(?s:.*?)\*/)+`)
	sqlChange   = regexp.MustCompile(`(?is)\b(insert\s+into|delete\s+from|update\s+\S+\s+set|for\s+update)\b`)
	sqlOffset   = regexp.MustCompile(`(?i)\boffset\s+[?$:@%]`)
	graphQuery  = regexp.MustCompile(`^(query\b[\s\w]*[({]|\{\s*\w+\s*[({])`)
	graphChange = regexp.MustCompile(`^mutation\b[\s\w]*[({]`)
)

// InText returns the clues in a constant string.
func InText(text string) Clues {
	switch text {
	case "GET", "HEAD", "OPTIONS":
		return httpRead
	case "POST", "PUT", "PATCH", "DELETE":
		return httpWrite
	}
	text = strings.TrimLeft(text, " \t\r\n")
	if !strings.ContainsAny(text, " \t\n{") {
		return inOperation(text)
	}
	switch {
	case graphQuery.MatchString(text):
		return graphRead | rpcProtocol
	case graphChange.MatchString(text):
		return graphWrite | rpcProtocol
	case strings.Contains(text, `"jsonrpc"`):
		return rpcProtocol
	}
	return inSQL(text)
}

func inSQL(text string) Clues {
	text = text[len(sqlComments.FindString(text)):]
	end := strings.IndexAny(text, " \t\r\n")
	if end < 0 {
		return 0
	}
	switch strings.ToLower(text[:end]) {
	case "select", "with", "show", "explain":
		if sqlChange.MatchString(text) {
			return sqlWrite
		}
		if sqlOffset.MatchString(text) {
			return sqlRead | sqlPage
		}
		return sqlRead
	case "insert", "update", "delete", "replace", "merge", "upsert", "create", "alter", "drop", "truncate",
		"grant", "revoke", "lock", "set", "call", "use", "vacuum":
		return sqlWrite
	}
	return 0
}

// inOperation reads a word that may name an operation: a subcommand, "eth_getBalance" or "/shop.Cart/AddItem".
func inOperation(text string) Clues {
	const longest = 100
	if len(text) > longest {
		return 0
	}
	if text == "fetch" { // as git does, into its repository
		return operationWrite
	}
	var clues Clues
	if namesProtocol(text) {
		clues = rpcProtocol
	}
	switch AccessOf(text[strings.LastIndexAny(text, "/.")+1:]) {
	case Read:
		clues |= operationRead
	case Write:
		clues |= operationWrite
	}
	return clues
}

// InCall returns the clues in the result of a function that does not wait, as a builder of queries does not.
func InCall(name string) Clues {
	switch name {
	case "Insert", "InsertInto", "NewInsert", "Update", "NewUpdate", "Delete", "DeleteFrom", "NewDelete":
		return sqlWrite
	}
	if Begins(name) {
		return Transaction
	}
	return 0
}

// Begins reports whether a function of this name starts a transaction, or runs its argument in one.
func Begins(name string) bool {
	return strings.HasPrefix(name, "Begin") || name == "MustBegin" || namesTransaction(name)
}

// InVariable returns the clues in the name and type of a variable or field.
func InVariable(v *types.Var) Clues {
	pkg, name := TypeName(v.Type())
	single := name == "Conn" && (pkg == "database/sql" || strings.HasPrefix(pkg, "github.com/jackc/"))
	if single || namesTransaction(name) || name != "" && namesTransaction(v.Name()) {
		return Transaction
	}
	return 0
}

func namesTransaction(name string) bool {
	switch name {
	case "tx", "txn", "trx":
		return true
	case "DBTX", "DBTx": // either a pool or a transaction
		return false
	}
	return slices.ContainsFunc([]string{"Tx", "TX", "Txn", "Transaction"}, func(end string) bool {
		return strings.HasSuffix(name, end)
	})
}

// TypeName returns the package path and name of t, or of what it points to.
func TypeName(t types.Type) (pkg, name string) {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return "", ""
	}
	if named.Obj().Pkg() == nil {
		return "", named.Obj().Name()
	}
	return named.Obj().Pkg().Path(), named.Obj().Name()
}

// InField returns the clues in the name of a field that a literal sets.
func InField(name string) Clues {
	if strings.EqualFold(name, "jsonrpc") {
		return rpcProtocol
	}
	return 0
}
