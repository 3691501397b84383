package recording

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	sqlVerbs = strings.Fields(`SELECT INSERT UPDATE DELETE WITH MERGE REPLACE UPSERT CALL EXEC EXECUTE
		CREATE ALTER DROP BEGIN COMMIT ROLLBACK`)
	// readVerbs begin the names of reads, in SQL and in the stores that have none.
	readVerbs = strings.Fields("SELECT GET HGET MGET HMGET FIND EXISTS SMEMBERS LRANGE ZRANGE COUNT AGGREGATE")
	// keyStores have commands that look like SQL, and values without quotes.
	keyStores = strings.Fields("redis valkey memcache memcached")
)

func describeQuery(name string, a attributes) call {
	a.database = strings.ToLower(a.database)
	if !slices.Contains(keyStores, a.database) {
		for _, text := range []string{a.statement, name} {
			statement := plainSQL(text, a.database)
			if verb := firstWord(statement); slices.Contains(sqlVerbs, verb) {
				reads := verb == "SELECT" || verb == "WITH" && !changesRows.MatchString(statement)
				return call{action: statement, query: reads}
			}
			if a.statement != "" {
				break
			}
		}
	}

	// No other language marks its values, so only the command is kept.
	command := cmp.Or(firstWord(a.operation), firstWord(a.statement), firstWord(name))
	c := call{query: slices.ContainsFunc(readVerbs, func(verb string) bool { return strings.HasPrefix(command, verb) })}
	if a.statement == "" && !strings.Contains(name, " ") {
		c.action = plainName(name)
	} else {
		c.action = strings.Join(strings.Fields(a.database+" "+command+" "+a.collection), " ")
	}
	c.action = cmp.Or(c.action, "query")
	return c
}

var (
	changesRows = regexp.MustCompile(`(?i)\b(INSERT|UPDATE|DELETE|MERGE)\b`)
	sqlInName   = regexp.MustCompile(`(?is)^\s*(SELECT\s.*\sFROM|INSERT\s+INTO|UPDATE\s.*\sSET|DELETE\s+FROM)\s`)
)

// isSQL reports whether a span is named after a whole statement.
func isSQL(name string) bool { return strings.ContainsAny(name, " \n") && sqlInName.MatchString(name) }

// firstWord returns the letters that s starts with, in upper case.
func firstWord(s string) string {
	s = strings.TrimLeft(s, " \t\r\n(")
	rest := strings.TrimLeftFunc(s, unicode.IsLetter)
	return strings.ToUpper(s[:len(s)-len(rest)])
}

// valueList matches what differs between batches of different sizes.
var valueList = regexp.MustCompile(`\( ?\?( ?, ?\?)* ?\)( ?, ?\( ?\?( ?, ?\?)* ?\))*`)

// plainSQL returns a statement on one line, with no comments, and with ? for
// each literal and parameter.
func plainSQL(text, database string) string {
	var out []byte
	for text != "" {
		n, class := nextToken(text)
		token := text[:n]
		text = text[n:]
		if class == quoted && !isIdentifier(out, text, database) {
			class = literal
		}
		switch {
		case class == literal:
			out = append(out, '?')
		case class != space:
			out = append(out, token...)
		case len(out) > 0 && out[len(out)-1] != ' ':
			out = append(out, ' ')
		}
	}
	statement := strings.TrimRight(string(out), " ;")
	if strings.Contains(statement, "?,") || strings.Contains(statement, "?)") {
		statement = valueList.ReplaceAllLiteralString(statement, "(?)")
	}
	return statement
}

// A tokenClass says what becomes of a piece of SQL.
type tokenClass int

const (
	kept    tokenClass = iota
	space              // or a comment
	literal            // or a parameter
	quoted             // in double quotes, which MySQL and SQLite also put around text
)

var (
	dollarQuote = regexp.MustCompile(`^\$([\pL_][\pL\d_]*)?\$`)
	// quotePrefix matches a word that says what kind of text is in the quotes after it.
	quotePrefix = regexp.MustCompile(`(?i)^([benrx]|_\w+)$`)
	uuid        = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`) // CQL's have no quotes
)

// nextToken returns the length and class of the token that text starts with.
// Where the end of a literal is in doubt, all the rest is taken for it.
func nextToken(text string) (int, tokenClass) {
	through := func(from int, closer string) int {
		if i := strings.Index(text[from:], closer); i >= 0 {
			return from + i + len(closer)
		}
		return len(text)
	}
	switch c := text[0]; {
	case c <= ' ':
		return 1, space
	case strings.HasPrefix(text, "--"), strings.HasPrefix(text, "# "):
		return through(2, "\n"), space
	case strings.HasPrefix(text, "/*"):
		return through(2, "*/"), space
	case strings.HasPrefix(text, `'''`), strings.HasPrefix(text, `"""`): // BigQuery's may hold single ones
		return len(text), literal
	case c == '\'' || c == '"' || c == '`':
		return quotedToken(text)
	case c == '$' && dollarQuote.MatchString(text):
		quote := dollarQuote.FindString(text)
		return through(len(quote), quote), literal
	case isDigit(c), (c == '$' || c == '-' || c == '.') && len(text) > 1 && isDigit(text[1]):
		return len(text) - len(strings.TrimLeftFunc(text[1:], isNumberRune)), literal
	}
	n := len(text) - len(strings.TrimLeftFunc(text, isWordRune))
	switch word := text[:n]; {
	case n > 0 && strings.HasPrefix(text[n:], "'") && !quotePrefix.MatchString(word):
		return len(text), literal // Oracle's q'[...]', or an apostrophe in a comment or a name
	case strings.EqualFold(word, "identified"):
		return len(text), literal // Oracle's passwords have no quotes
	case strings.HasPrefix(text[n:], "-") && uuid.MatchString(text):
		return len(uuid.FindString(text)), literal
	case strings.EqualFold(word, "true"), strings.EqualFold(word, "false"):
		return n, literal
	}
	return max(n, 1), kept
}

// quotedToken is nextToken for text that starts with a quote. Dialects disagree
// on whether a backslash escapes one, so after that all is taken for a literal.
func quotedToken(text string) (int, tokenClass) {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] != quote:
		case text[i-1] == '\\':
			return len(text), literal
		case i+1 < len(text) && text[i+1] == quote:
			i++
		case quote == '"':
			return i + 1, quoted
		case quote == '`':
			return i + 1, kept
		default:
			return i + 1, literal
		}
	}
	return len(text), literal
}

// isIdentifier reports whether something in double quotes is surely a name.
func isIdentifier(before []byte, after, database string) bool {
	if strings.HasPrefix(database, "postgres") || strings.HasPrefix(after, ".") {
		return true
	}
	tail := strings.ToUpper(string(before[max(len(before)-len("DISTINCT FROM "), 0):]))
	if tail == "DISTINCT FROM " || strings.HasSuffix(tail, "FROM ") && strings.HasPrefix(after, ")") {
		return false // a comparison, or an argument as of TRIM
	}
	leads := []string{".", "FROM ", "JOIN ", "INTO ", "UPDATE "}
	return slices.ContainsFunc(leads, func(lead string) bool { return strings.HasSuffix(tail, lead) })
}

func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isWordRune(r rune) bool   { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
func isNumberRune(r rune) bool { return r == '.' || r == '-' || isWordRune(r) }
