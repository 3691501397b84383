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
	for _, part := range []string{c.host + c.path, c.detail} {
		if part != "" {
			label += " " + part
		}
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
	case isSQL(name):
		return describeQuery(name, attributes{statement: name})
	case role == client:
		return call{action: plainName(name), host: a.host}
	}
	return call{action: plainName(name)}
}

func describeHTTP(name string, role role, a attributes) call {
	host, path := splitURL(cmp.Or(a.url, a.path))
	if host == "" && a.host != "" {
		host = a.host
		if a.port != "" && !strings.Contains(host, ":") {
			host += ":" + a.port
		}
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

// splitURL returns the host and path of a URL, which may lack a scheme or a host.
// It does what url.Parse cannot do for one that is malformed: drop the password.
func splitURL(s string) (host, path string) {
	if i := strings.IndexAny(s, "?#"); i >= 0 {
		s = s[:i]
	}
	if scheme, rest, ok := strings.Cut(s, "://"); ok && !strings.Contains(scheme, "/") {
		s = rest
	}
	host, path, _ = strings.Cut(s, "/")
	host = host[strings.LastIndexByte(host, '@')+1:]
	host = strings.TrimSuffix(strings.TrimSuffix(host, ":80"), ":443")
	path, _, _ = strings.Cut(path, ";") // a session's id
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

var number = regexp.MustCompile(`\b([0-9a-fA-F]{8}[0-9a-fA-F-]*|\d+)\b`)

// plainName returns a span's name without the URLs' queries and the numbers in it.
func plainName(name string) string {
	if name == "" {
		return "(no name)"
	}
	if !strings.ContainsAny(name, "0123456789/?") {
		return name
	}
	words := strings.Fields(name)
	for i, word := range words {
		if strings.HasPrefix(word, "/") || strings.Contains(word, "://") {
			host, path := splitURL(word)
			words[i] = host + plainPath(path)
			continue
		}
		word, _, _ = strings.Cut(word, "?")
		words[i] = number.ReplaceAllLiteralString(word, placeholder)
	}
	return strings.Join(words, " ")
}
