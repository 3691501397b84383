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
	readVerbs         = strings.Fields("SELECT GET HGET MGET HMGET FIND EXISTS SMEMBERS LRANGE ZRANGE COUNT AGGREGATE")
	readAndWriteVerbs = strings.Fields("GETSET GETDEL FINDANDMODIFY FINDONEAND")
	// keyStores have commands that look like SQL, and values without quotes.
	keyStores = strings.Fields("redis valkey memcache memcached")
)

// sessionOptions matches what Entity Framework sends to SQL Server before each write.
var sessionOptions = regexp.MustCompile(`^(SET \w+ (ON|OFF);\s*)+\b`)

func describeQuery(name string, a attributes) call {
	a.database = strings.ToLower(a.database)
	if !slices.Contains(keyStores, a.database) {
		for _, text := range []string{a.statement, name} {
			statement := plainSQL(text[len(sessionOptions.FindString(text)):], a.database)
			if slices.Contains(sqlVerbs, firstWord(statement)) {
				return describeStatement(statement)
			}
			if a.statement != "" {
				break
			}
		}
	}

	// No other language marks its values, so only the command is kept.
	command := cmp.Or(firstWord(a.operation), firstWord(a.statement), firstWord(name))
	begins := func(verb string) bool { return strings.HasPrefix(command, verb) }
	c := call{query: slices.ContainsFunc(readVerbs, begins) && !slices.ContainsFunc(readAndWriteVerbs, begins)}
	if a.statement == "" && !strings.ContainsFunc(name, unicode.IsSpace) {
		c.action = plainName(name)
	} else {
		c.action = strings.Join(strings.Fields(a.database+" "+command+" "+a.collection), " ")
	}
	c.action = cmp.Or(c.action, "query")
	return c
}

var (
	changesRows = regexp.MustCompile(`(?i)\b(INSERT|UPDATE|DELETE|MERGE)\b`)
	// callsFunction matches a SELECT of no table, which is how PostgreSQL takes a lock or runs a procedure.
	callsFunction = regexp.MustCompile(`(?i)^SELECT [\w.]+\([^()]*\)$`)
)

// describeStatement describes what [plainSQL] has returned.
func describeStatement(statement string) call {
	verb := firstWord(statement)
	isCall := strings.HasSuffix(statement, ")") && callsFunction.MatchString(statement)
	reads := verb == "SELECT" && !isCall || verb == "WITH" && !changesRows.MatchString(statement)
	return call{action: statement, query: reads}
}

// statementInName matches the start of a statement, or of a command of Redis that
// has a value. A verb in lower case could be English, and needs more to go by.
var statementInName = regexp.MustCompile(`(?s)(?:^|[\s:])(` +
	`(?i:SELECT\s.*\sFROM|INSERT\s+INTO|UPDATE\s.*\sSET|DELETE\s+FROM)\s|` +
	`(?i:(?:CREATE|ALTER)\s.*\s(?:PASSWORD|IDENTIFIED)|EXEC(?:UTE)?\s+[\w\[\]]+[._]\S*)\s|` +
	`CALL\s[^/(]*\(|(?:SELECT|EXEC|EXECUTE|CREATE|ALTER|AUTH|[HM]*SET(?:EX|NX)?|[LR]PUSH|[SXZ]ADD)\s)`)

// statementStart returns where a statement begins in a span's name, or -1.
func statementStart(name string) int {
	if !strings.ContainsAny(name, " \t\n") {
		return -1
	}
	if m := statementInName.FindStringSubmatchIndex(name); m != nil {
		return m[2]
	}
	return -1
}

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
	var (
		out  []byte
		verb string // of the statement so far, of several
	)
	for text != "" {
		n, class := nextToken(text)
		token := text[:n]
		text = text[n:]
		if class == quoted && !isIdentifier(out, text, database) {
			class = literal
		}
		if class == kept {
			if token == ";" {
				verb = ""
			} else if verb == "" {
				verb = firstWord(token)
			}
			if n := beforeBareValues(verb, token, text); n >= 0 && strings.Trim(text[n:], " \t\r\n;") != "" {
				token, text = strings.Join(strings.Fields(token+text[:n]+" ?"), " "), ""
			}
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

var (
	// quotingVerbs begin the statements in which every text is in quotes.
	quotingVerbs = strings.Fields("SELECT INSERT UPDATE DELETE WITH MERGE REPLACE UPSERT CALL BEGIN")
	// valueLeads come, in the other statements, before values that may be bare words.
	valueLeads = strings.Fields("= SET PASSWORD SECRET")
	// procedure matches the name that follows T-SQL's EXEC, with any variable for its result.
	procedure = regexp.MustCompile(`^\s*(@\w+\s*=\s*)?([\pL_#@\[][\pL\d_.#\[\]]*)?`)
)

// beforeBareValues returns how much of the text after a token is safe to print, if
// values without quotes may come after that. Otherwise it returns -1.
func beforeBareValues(verb, token, after string) int {
	is := func(word string) bool { return strings.EqualFold(token, word) }
	switch {
	case is("EXEC"), is("EXECUTE"):
		return len(procedure.FindString(after))
	case verb == "" || slices.Contains(quotingVerbs, verb):
		return -1
	case !slices.Contains(sqlVerbs, verb), slices.ContainsFunc(valueLeads, is):
		return 0
	}
	return -1
}

// A tokenClass says what becomes of a piece of SQL.
type tokenClass int

const (
	kept    tokenClass = iota
	space              // or a comment
	literal            // or a parameter
	quoted             // in double quotes, which MySQL and SQLite also put around text
)

// dollarTag matches what PostgreSQL takes for a quote, such as $$ or $body$.
const dollarTag = `\$(?:[\pL_][\pL\d_]*)?\$`

var (
	dollarQuote = regexp.MustCompile(`^` + dollarTag)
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
	case strings.HasPrefix(text, "--"):
		return through(2, "\n"), space
	case strings.HasPrefix(text, "# "), strings.HasPrefix(text, "//"): // in some dialects, operators
		n := through(2, "\n")
		if strings.Count(text[:n], "'")%2 != 0 {
			return len(text), literal
		}
		return n, space
	case strings.HasPrefix(text, "/*"):
		n := through(2, "*/")
		if strings.Contains(text[2:n], "/*") { // in some dialects, comments nest
			return len(text), literal
		}
		return n, space
	case c == '?' && len(text) > 1 && unicode.IsLetter(rune(text[1])): // a URL's query, and no parameter
		return len(text), literal
	case strings.HasPrefix(text, "=~"), strings.HasPrefix(text, "!~ /"): // InfluxQL's patterns are in slashes
		return len(text), literal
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

var argumentEnd = regexp.MustCompile(`^\s*(\)|(?i:FOR)\s+\d)`)

// isIdentifier reports whether something in double quotes is surely a name.
func isIdentifier(before []byte, after, database string) bool {
	if strings.HasPrefix(database, "postgres") || strings.HasPrefix(after, ".") {
		return true
	}
	tail := strings.ToUpper(string(before[max(len(before)-len("DISTINCT FROM "), 0):]))
	if tail == "DISTINCT FROM " || strings.HasSuffix(tail, "FROM ") && argumentEnd.MatchString(after) {
		return false // a comparison, or an argument as of TRIM
	}
	leads := []string{".", "FROM ", "JOIN ", "INTO ", "UPDATE "}
	return slices.ContainsFunc(leads, func(lead string) bool { return strings.HasSuffix(tail, lead) })
}

func isDigit(c byte) bool      { return '0' <= c && c <= '9' }
func isWordRune(r rune) bool   { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
func isNumberRune(r rune) bool { return r == '.' || r == '-' || isWordRune(r) }
