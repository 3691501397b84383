package recording

import (
	"strings"
	"testing"
)

func TestLabels(t *testing.T) {
	get := func(url string) attributes { return attributes{method: "get", url: url} }
	for _, c := range []struct {
		name string
		a    attributes
		want string
	}{
		{"", get("https://me:secret@h:8080/v2/oauth2/7/x;jsessionid=secret?k=secret#secret"), "GET h:8080/v2/oauth2/{id}/x"},
		{"", get("h/p/OLJCESPC7Z/ann@example.com/c0ffee12-aaaa"), "GET h/p/{id}/{id}/{id}"},
		{"", get("http://h?next=http://secret/"), "GET h/"},
		{"", attributes{method: "GET", path: "/a?secret", host: "h", port: "81"}, "GET h:81/a"},
		{"", attributes{method: "GET", url: "http://h/a/b", route: "/"}, "GET h/a/b"},
		{"", attributes{method: "GET", url: "http://h/u/ann", route: "u/{name}"}, "GET h/u/{name}"},
		{"", attributes{method: "POST", url: "http://h/graphql", graphQL: "Me"}, "POST h/graphql Me"},
		{"grpc.a.B/C", attributes{rpcService: "a.B", rpcMethod: "C"}, "a.B/C"},
		{"GET https://me:secret@h/a/12?secret", attributes{}, "GET h/a/{id}"},
		{"load item 12 from s3", attributes{}, "load item {id} from s3"},
		{"set", attributes{database: "redis", statement: "set k secret"}, "redis SET"},
		{"delete secret", attributes{database: "memcached"}, "memcached DELETE"},
		{"u.find", attributes{database: "mongodb", statement: `{"a":"secret"}`, operation: "find", collection: "u"},
			"mongodb FIND u"},
		{"GetDriver", attributes{database: "redis", operation: "GET"}, "GetDriver"},
		{"", get("http://me:se/cr/et@h/a"), "GET h/a"},
		{"", get("http://me:se@cret@h:81/a"), "GET h:81/a"},
		{"", get("http://h:81/a?to=a@secret"), "GET h:81/a"},
		{"", get("http://me:se?cret@h/a?k=secret"), "GET h/a"},
		{"", get("http://[::1]:81/@ann?to=a@secret"), "GET [::1]:81/{id}"},
		{"", attributes{method: "GET", path: "/a", host: "me:secret@h"}, "GET h/a"},
		{"", attributes{method: "GET", route: "^u/(?P<pk>[^/.]+)/orders/$"}, "GET /u/{pk}/orders/"},
		{"connect", attributes{host: "amqp://me:secret@h/?k=secret"}, "connect h"},
		{"GET /search?q=top secret", attributes{}, "GET /search"},
		{"SELECT\na\nFROM\nt\nWHERE\nb='secret'", attributes{}, "SELECT a FROM t WHERE b=?"},
		{"query: select a from t where b = 'secret'", attributes{}, "query: select a from t where b = ?"},
		{"CALL p('secret', 1.5)", attributes{}, "CALL p(?)"},
		{"DO $$ secret $$", attributes{}, "DO ?"},
		{"select f($a$secret$a$)", attributes{}, "select f(?"},
		{"$$secret$$", attributes{database: "postgresql"}, "?"},
		{"Shop$$Proxy$$1a.order", attributes{}, "Shop$$Proxy$$1a.order"},
		{"run `secret`", attributes{}, "run ?"},
		{"EXEC p secret", attributes{}, "EXEC p ?"},
		{"db 2: exec dbo.p secret", attributes{}, "db {id}: exec dbo.p ?"},
		{"execute the order", attributes{}, "execute the order"},
		{"log 'a SELECT secret'", attributes{}, "log ?"},
		{"GET /search?q=to select a from secret shop", attributes{}, "GET /search"},
		{"SELECT 0xC0FFEE, TRUE", attributes{}, "SELECT ?, ?"},
		{"alter user ann with password secret", attributes{}, "alter user ann with password ?"},
		{"CALL h/a?k=secret", attributes{}, "CALL h/a?"},
		{"AUTH secret", attributes{}, "AUTH ?"},
		{"AUTH\tsecret", attributes{database: "redis"}, "redis AUTH"},
		{"redis: HSET k f secret", attributes{}, "redis: HSET ?"},
		{"connect host=h password=secret", attributes{}, "connect host=?"},
		{"connect me:secret@tcp(h)/shop", attributes{}, "connect tcp(h)/shop"},
		{"connect me:1234@h", attributes{}, "connect h"},
		{"connect me:se?cret@tcp(h)/shop", attributes{}, "connect ?"},
		{"send 'mailto:ann@secret'", attributes{}, "send ?"},
		{"GET http://h:81/a?to=ann@secret", attributes{}, "GET h:81/a"},
		{"GET http://h:81/u/ann@secret", attributes{}, "GET h:81/u/{id}"},
		{"open http://h/page#secret", attributes{}, "open h/page"},
		{"open h/page#token=secret", attributes{}, "open h/page#token=?"},
		{"admin/users#index", attributes{}, "admin/users#index"},
		{"Home.$anonfun$index$1", attributes{}, "Home.$anonfun$index${id}"},
		{"CALL http://h/charge/7", attributes{}, "CALL h/charge/{id}"},
		{"exec ./build.sh all", attributes{}, "exec ./build.sh all"},
		{"Orders#show", attributes{}, "Orders#show"},
		{"DELETE /users/7", attributes{}, "DELETE /users/{id}"},
		{"jdbc:sqlserver://h:1433;secret", attributes{}, "h:1433/"},
		{"connect", attributes{host: "h;password=secret"}, "connect h"},
		{`db.u.find({"a":"secret"})`, attributes{database: "mongodb"}, "db.u.find({?"},
		{"", attributes{database: "Memcached", statement: "replace k secret"}, "memcached REPLACE"},
		{"SELECT users", attributes{database: "mysql"}, "SELECT users"},
	} {
		if got := describe(c.name, client, c.a).label(); got != c.want {
			t.Errorf("%q %+v: got %q, want %q", c.name, c.a, got, c.want)
		}
	}
}

func TestStatements(t *testing.T) {
	for _, c := range []struct {
		database, text, want string
		reads                bool
	}{
		{"", "-- name: A\nselect a1 from t2\n\twhere b = 'it''s' and c = -1.5e3 and d = TRUE; /* k='v' */",
			"select a1 from t2 where b = ? and c = ? and d = ?", true},
		{"", "SELECT a FROM t WHERE b IN (1, 2,3) AND c IN ($1)", "SELECT a FROM t WHERE b IN (?) AND c IN (?)", true},
		{"", "INSERT INTO t (a, b) VALUES (0xff, 'x'), (2, 'y')", "INSERT INTO t (a, b) VALUES (?)", false},
		{"mysql", "SELECT `a` FROM t WHERE b = \"secret\"", "SELECT `a` FROM t WHERE b = ?", true},
		{"sqlite", `SELECT "t"."a" FROM "t" WHERE b = "secret"`, `SELECT "t"."a" FROM "t" WHERE b = ?`, true},
		{"postgresql", `SELECT "a", $x$ $$ secret $x$, $$secret$$`, `SELECT "a", ?, ?`, true},
		{"", `SELECT 'a\' secret', 'C:\', 'secret'`, "SELECT ?", true},
		{"", `SELECT q'[it's secret]' FROM dual`, "SELECT ?", true},
		{"", "SELECT a FROM t WHERE b = 'cut off secr", "SELECT a FROM t WHERE b = ?", true},
		{"", "WITH x AS (DELETE FROM t) SELECT 1", "WITH x AS (DELETE FROM t) SELECT ?", false},
		{"postgresql", "SELECT $a1$secret$a1$, $é$secret$é$, $1", "SELECT ?, ?, ?", true},
		{"mysql", "SELECT a #it's\nFROM t WHERE b = '%secret'", "SELECT a #?", true},
		{"mssql", "SELECT N'secret', [it's] FROM t WHERE b = '%secret'", "SELECT N?, [?", true},
		{"", `SELECT '''a ' secret'''`, "SELECT ?", true},
		{"", "SELECT `a FROM t WHERE b = 'secret'", "SELECT ?", true},
		{"mysql", `SELECT TRIM("x" FROM "secret") FROM "t"`, `SELECT TRIM(? FROM ?) FROM "t"`, true},
		{"sqlite", `SELECT a FROM t WHERE b IS DISTINCT FROM "secret"`, "SELECT a FROM t WHERE b IS DISTINCT FROM ?", true},
		{"cassandra", "SELECT a FROM t WHERE b = f47ac10b-58cc-4372-a567-0e02b2c3d479", "SELECT a FROM t WHERE b = ?", true},
		{"oracle", "ALTER USER ann IDENTIFIED BY secret", "ALTER USER ann ?", false},
		{"mssql", "EXEC p secret", "EXEC p ?", false},
		{"mssql", "execute @r = [dbo].[p]\n@a = [secret];", "execute @r = [dbo].[p] ?", false},
		{"mssql", "EXEC dbo.p;", "EXEC dbo.p", false},
		{"mssql", "SET XACT_ABORT OFF;\r\nSET NOCOUNT ON;\r\nUPDATE t SET a = 1", "UPDATE t SET a = ?", false},
		{"mssql", "SET NOCOUNT ON;", "mssql SET", false},
		{"oracle", "BEGIN :1 := shop.price('secret'); END;", "BEGIN :? := shop.price(?); END", false},
		{"mssql", "INSERT INTO t EXEC p secret", "INSERT INTO t EXEC p ?", false},
		{"mssql", "EXEC N'secret'", "EXEC N ?", false},
		{"postgresql", `CREATE ROLE ann PASSWORD "secret"`, "CREATE ROLE ann PASSWORD ?", false},
		{"postgresql", "ALTER ROLE ann SET app.key TO secret", "ALTER ROLE ann SET ?", false},
		{"snowflake", "CREATE STAGE s TOKEN=secret", "CREATE STAGE s TOKEN= ?", false},
		{"postgresql", "BEGIN; UPDATE t SET a = 1; SET k = secret", "BEGIN; UPDATE t SET a = ?; SET ?", false},
		{"postgresql", "SELECT a /* /* */ it's */ FROM t WHERE b = 'secret'", "SELECT a ?", true},
		{"postgresql", "SELECT a # 'x\nsecret'", "SELECT a ?", true},
		{"cassandra", "SELECT a // secret\nFROM t", "SELECT a FROM t", true},
		{"influxdb", "SELECT a FROM t WHERE b =~ /secret/", "SELECT a FROM t WHERE b ?", true},
		{"mysql", `SELECT f(a FROM "secret" ), g(a FROM "7" FOR 2)`, "SELECT f(a FROM ? ), g(a FROM ? FOR ?)", true},
		{"postgresql", "SELECT pg_advisory_lock(7)", "SELECT pg_advisory_lock(?)", false},
		{"redis", "GETDEL k", "redis GETDEL", false},
		{"mongodb", "findAndModify u", "mongodb FINDANDMODIFY", false},
		{"", "SET PASSWORD = secret", "SET", false},
	} {
		got := describeQuery("", attributes{database: c.database, statement: c.text})
		if got.action != c.want || got.query != c.reads {
			t.Errorf("%q: got %q, %v; want %q, %v", c.text, got.action, got.query, c.want, c.reads)
		}
	}
}

func FuzzLiteralsAreHidden(f *testing.F) {
	f.Add("it's", "a")
	f.Add("a:b@c", "")
	f.Add(`C:\`, `" -- $$ /*`)
	f.Fuzz(func(t *testing.T, a, b string) {
		plainSQL(a, b)
		for _, quote := range []string{"'", "$$"} {
			if got := describe("run "+quote+a, internal, attributes{}).label(); got != "run ?" {
				t.Errorf("a name with %q in %s became %q", a, quote, got)
			}
		}
		standard := strings.NewReplacer("'", "''")
		mysql := strings.NewReplacer("'", `\'`, `\`, `\\`)
		for _, dialect := range []*strings.Replacer{standard, mysql} {
			text := "SELECT '" + dialect.Replace(a) + "', '" + dialect.Replace(b) + "'"
			if got := plainSQL(text, ""); got != "SELECT ?, ?" && got != "SELECT ?" {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}

func TestValuesAmongSiblings(t *testing.T) {
	for paths, want := range map[string]string{
		"/users/ann/repos /users/bo/repos /users/cy/repos /users/me": "/users/{id}/repos /users/{id}/repos " +
			"/users/{id}/repos /users/me",
		"/api/cart /api/user /api/ads":       "/api/cart /api/user /api/ads",
		"/u/1/cart /u/1/orders /u/1/friends": "/u/{id}/cart /u/{id}/orders /u/{id}/friends",
		"/users/ann /users/bo /users/ann":    "/users/ann /users/bo /users/ann",
	} {
		var siblings []*node
		for path := range strings.FieldsSeq(paths) {
			siblings = append(siblings, &node{span: span{call: call{action: "GET", path: plainPath(path)}}})
		}
		nameValues(siblings)
		var got []string
		for _, n := range siblings {
			got = append(got, n.path)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
}
