package recording

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
)

// A call is what a span did, without the values in which like calls differ.
// Those may be secrets, so they go no further than this file and statement.go.
type call struct {
	action string // a method, a statement or a name
	host   string
	path   string // of an HTTP call; empty for any other
	routed bool   // the path is the program's own template, and no guess
	detail string // the GraphQL operation
	query  bool   // it reads from a database or a cache
}

func (c call) label() string {
	label := c.action
	if target := c.host + c.path; target != "" {
		label += " " + target
	}
	if c.detail != "" {
		label += " " + c.detail
	}
	return label
}

// answeredBy returns a client's call with what only its server knows.
func (c call) answeredBy(server call) call {
	if server.path != "" && (c.path == "" || server.routed && !c.routed && !strings.Contains(server.path, "*")) {
		c.action, c.path, c.routed = server.action, server.path, server.routed
	}
	c.detail = cmp.Or(c.detail, server.detail)
	return c
}

func describe(name string, role role, a attributes) call {
	switch {
	case a.database != "" || a.statement != "":
		return describeQuery(name, a)
	case a.rpcMethod != "" && a.rpcService != "":
		return call{action: a.rpcService + "/" + a.rpcMethod}
	case a.rpcMethod != "":
		return call{action: a.rpcMethod}
	case a.method != "" && cmp.Or(a.url, a.path, a.route) != "":
		return describeHTTP(name, role, a)
	}
	if start := statementStart(name); start >= 0 {
		return describeNamedStatement(name, start)
	}
	c := call{action: plainName(name)}
	if role == client {
		c.host, _ = splitURL(a.host)
	}
	return c
}

// describeNamedStatement describes a span whose name is a statement from start on.
func describeNamedStatement(name string, start int) call {
	c := describeStatement(plainSQL(name[start:], ""))
	if start == 0 {
		return c
	}
	lead := name[:start]
	if valueAndRest.MatchString(lead) { // the statement may be within a quotation or a URL's query
		return call{action: plainName(lead)}
	}
	c.action = strings.TrimSpace(plainName(lead)) + " " + c.action
	return c
}

// namedGroup matches a value in a route that is a regular expression, as Django's
// may be. Its question mark would be taken for the start of a query.
var namedGroup = regexp.MustCompile(`\(\?P?<(\w+)>[^)]*\)`)

func describeHTTP(name string, role role, a attributes) call {
	host, path := splitURL(cmp.Or(a.url, a.path))
	if host == "" && a.host != "" {
		if a.port != "" && !strings.Contains(a.host, ":") {
			a.host += ":" + a.port
		}
		host, _ = splitURL(a.host)
	}
	if role == server {
		host = "" // one server has many names
	}
	c := call{action: strings.ToUpper(a.method), host: host, detail: a.graphQL}

	// A route may be missing, or be a prefix that serves everything.
	route := cmp.Or(a.route, routeInName(name))
	if route == "" || route == "/" {
		c.path = plainPath(path)
		return c
	}
	if strings.HasPrefix(route, "^") || strings.HasSuffix(route, "$") {
		route = namedGroup.ReplaceAllString(strings.Trim(route, "^$"), "{$1}")
	}
	_, c.path = splitURL("/" + strings.TrimPrefix(strings.TrimPrefix(route, c.action+" "), "/"))
	c.routed = true
	return c
}

// routeInName returns the template in a name such as "GET /users/{id}", if any.
func routeInName(name string) string {
	i := strings.IndexByte(name, '/')
	if i < 0 || i > 0 && name[i-1] != ' ' {
		return ""
	}
	_, route := splitURL(name[i:])
	if strings.Contains(route, "/{") || strings.Contains(route, "/:") {
		return route
	}
	return ""
}

// userAndPassword matches what comes before a host. A password that was not
// escaped may hold a slash, so what follows a colon and is no port is one too.
var userAndPassword = regexp.MustCompile(`^([^/?#]*|[^/?#:\[]*:\d*[^\d/?#][^@]*)@`)

// splitURL returns the host and path of a URL, which may lack a scheme or a host.
// It does what url.Parse cannot do for one that is malformed: drop the password.
func splitURL(s string) (host, path string) {
	if scheme, rest, ok := strings.Cut(s, "://"); ok && !strings.ContainsAny(scheme, "/?#") {
		s = rest
	}
	if strings.Contains(s, "@") {
		s = userAndPassword.ReplaceAllLiteralString(s, "")
	}
	if i := strings.IndexAny(s, "?#;"); i >= 0 { // a semicolon leads to a session's id, or JDBC's password
		s = s[:i]
	}
	host, path, _ = strings.Cut(s, "/")
	host = strings.TrimSuffix(strings.TrimSuffix(host, ":80"), ":443")
	return host, "/" + path
}

// placeholder stands for a value in a path or a name.
const placeholder = "{id}"

// plainPath returns a path with a placeholder for each segment that looks like a value.
func plainPath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if isValue(segment) {
			segments[i] = placeholder
		}
	}
	return strings.Join(segments, "/")
}

// isValue tells 42, a hash and an address from v2, oauth2 and s3.
func isValue(segment string) bool {
	digits := 0
	for _, r := range segment {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	const longestWord, shortestCode = 40, 6
	switch {
	case strings.ContainsAny(segment, "@%="), len(segment) > longestWord, digits >= 3:
		return true
	case digits == 0:
		return false
	}
	return unicode.IsDigit(rune(segment[0])) || len(segment) >= shortestCode && segment == strings.ToUpper(segment)
}

var (
	number = regexp.MustCompile(`\b([0-9a-fA-F]{8}[0-9a-fA-F-]*|0[xX][0-9a-fA-F]+|\d+)\b`)
	// password matches a user with one, in a URL or in a connection string that has no scheme.
	// It does not match a host and a port.
	password = regexp.MustCompile(`(^|\s|://)[^\s:/]*:\d*([^\d\s/?#]\S*)?@`)
	// valueAndRest matches from where a value begins that nothing says the end of for sure. Its
	// groups are what leads to the value.
	valueAndRest = regexp.MustCompile(`(?s)(?:[?'"\x60]` + // a URL's query, or a quotation
		`|(=\s*)` + // a value after its key
		`|(^|[^\pL\d_.$?'"\x60])` + dollarTag + // the names of Java and Scala have such tags within them
		`).*`)
)

// valueMarks are the characters at which valueAndRest may match.
const valueMarks = "?'\"`=$"

// withoutPassword replaces a match of password. If a value may begin within it, so that the
// @ is part of that value, a question mark is left to say so.
func withoutPassword(match string) string {
	if strings.ContainsAny(match, valueMarks) {
		return password.ReplaceAllString(match, "$1?")
	}
	return password.ReplaceAllString(match, "$1")
}

// plainName returns a span's name without its numbers, and without all from the start of any other value.
func plainName(name string) string {
	if name == "" {
		return "(no name)"
	}
	if strings.Contains(name, "@") {
		name = password.ReplaceAllStringFunc(name, withoutPassword)
	}
	if strings.ContainsAny(name, valueMarks) {
		name = valueAndRest.ReplaceAllString(name, "$1$2?")
	}
	if !strings.ContainsAny(name, "0123456789/") {
		return name
	}
	words := strings.Fields(name)
	for i, word := range words {
		if strings.HasPrefix(word, "/") || strings.Contains(word, "://") {
			host, path := splitURL(word)
			words[i] = host + plainPath(path)
			continue
		}
		words[i] = number.ReplaceAllLiteralString(word, placeholder)
	}
	return strings.Join(words, " ")
}
