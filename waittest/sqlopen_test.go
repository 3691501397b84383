package waittest_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/waitbench/waitbench/waittest"
)

// A spy is a driver, and all that it returns, with no optional method. It logs
// every call. The types that follow each add some optional methods to it.
type spy struct {
	conn func(*spy) driver.Conn
	stmt func(*spy) driver.Stmt

	mu      sync.Mutex
	log     []string
	during  func() // runs in each call
	invalid bool
}

func (s *spy) note(words ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, fmt.Sprintln(words...))
	if s.during != nil {
		s.during()
	}
}

// run logs a statement, and returns the error that it names, if any.
func (s *spy) run(method, query string, args any) error {
	s.note(method, query, fmt.Sprintf("%#v", args))
	return map[string]error{
		"decline":         driver.ErrSkip,
		"wrapped decline": fmt.Errorf("wrapped: %w", driver.ErrSkip),
		"break":           driver.ErrBadConn,
	}[query]
}

type (
	spyConn struct{ s *spy }
	spyStmt struct{ s *spy }
	spyTx   struct{ s *spy }
	spyRows struct{ oldRows }
)

func (c spyConn) Prepare(q string) (driver.Stmt, error) {
	c.s.note("Prepare", q)
	return c.s.stmt(c.s), nil
}
func (c spyConn) Begin() (driver.Tx, error)            { c.s.note("Begin"); return spyTx(c), nil }
func (c spyConn) Close() error                         { c.s.note("Conn.Close"); return nil }
func (t spyTx) Commit() error                          { t.s.note("Commit"); return nil }
func (t spyTx) Rollback() error                        { t.s.note("Rollback"); return nil }
func (s spyStmt) Close() error                         { s.s.note("Stmt.Close"); return nil }
func (spyStmt) NumInput() int                          { return 1 }
func (*spyRows) ColumnTypeDatabaseTypeName(int) string { return "SPY" }

func (s spyStmt) Exec(args []driver.Value) (driver.Result, error) {
	return driver.RowsAffected(1), s.s.run("Stmt.Exec", "", args)
}

func (s spyStmt) Query(args []driver.Value) (driver.Rows, error) {
	return &spyRows{}, s.s.run("Stmt.Query", "", args)
}

type (
	execer       struct{ s *spy }
	queryer      struct{ s *spy }
	resetter     struct{ s *spy }
	validator    struct{ s *spy }
	checker      struct{ s *spy }
	converter    struct{}
	contexts     struct{ s *spy }
	stmtContexts struct{ s *spy }
)

func (x execer) Exec(q string, args []driver.Value) (driver.Result, error) {
	return driver.RowsAffected(2), x.s.run("Exec", q, args)
}

func (x queryer) Query(q string, args []driver.Value) (driver.Rows, error) {
	return &spyRows{}, x.s.run("Query", q, args)
}

func (x resetter) ResetSession(context.Context) error { x.s.note("ResetSession"); return nil }
func (x validator) IsValid() bool                     { x.s.note("IsValid"); return !x.s.invalid }

// These are arguments that only some drivers take.
type (
	point  struct{ x, y int }
	hint   struct{}
	valuer struct{ s *spy }
)

func (v valuer) Value() (driver.Value, error) { v.s.note("Value"); return "value", nil }

func (x checker) CheckNamedValue(arg *driver.NamedValue) error {
	x.s.note("CheckNamedValue", arg.Ordinal, arg.Name)
	switch arg.Value.(type) {
	case point:
		return nil
	case hint:
		return driver.ErrRemoveArgument
	case float64:
		return errors.New("no floats")
	}
	return driver.ErrSkip
}

func (converter) ColumnConverter(int) driver.ValueConverter { return driver.String }

func (x contexts) Ping(context.Context) error { x.s.note("Ping"); return nil }

func (x contexts) PrepareContext(_ context.Context, q string) (driver.Stmt, error) {
	x.s.note("PrepareContext", q)
	return x.s.stmt(x.s), nil
}

func (x contexts) BeginTx(_ context.Context, opts driver.TxOptions) (driver.Tx, error) {
	x.s.note("BeginTx", opts)
	return spyTx(x), nil
}

func (x contexts) ExecContext(_ context.Context, q string, args []driver.NamedValue) (driver.Result, error) {
	return driver.RowsAffected(3), x.s.run("ExecContext", q, args)
}

func (x contexts) QueryContext(_ context.Context, q string, args []driver.NamedValue) (driver.Rows, error) {
	return &spyRows{}, x.s.run("QueryContext", q, args)
}

func (x stmtContexts) ExecContext(_ context.Context, args []driver.NamedValue) (driver.Result, error) {
	return driver.RowsAffected(4), x.s.run("Stmt.ExecContext", "", args)
}

func (x stmtContexts) QueryContext(_ context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return &spyRows{}, x.s.run("Stmt.QueryContext", "", args)
}

var spyConns = map[string]func(*spy) driver.Conn{
	"bare": func(s *spy) driver.Conn { return spyConn{s} },
	"Execer and SessionResetter": func(s *spy) driver.Conn {
		return struct {
			spyConn
			execer
			resetter
		}{spyConn{s}, execer{s}, resetter{s}}
	},
	"Queryer and Validator": func(s *spy) driver.Conn {
		return struct {
			spyConn
			queryer
			validator
			checker
		}{spyConn{s}, queryer{s}, validator{s}, checker{s}}
	},
	"contexts": func(s *spy) driver.Conn {
		return struct {
			spyConn
			contexts
		}{spyConn{s}, contexts{s}}
	},
	"everything": func(s *spy) driver.Conn {
		return struct {
			spyConn
			execer
			queryer
			contexts
			resetter
			validator
			checker
		}{spyConn{s}, execer{s}, queryer{s}, contexts{s}, resetter{s}, validator{s}, checker{s}}
	},
}

var spyStmts = map[string]func(*spy) driver.Stmt{
	"bare": func(s *spy) driver.Stmt { return spyStmt{s} },
	"ColumnConverter": func(s *spy) driver.Stmt {
		return struct {
			spyStmt
			converter
		}{spyStmt: spyStmt{s}}
	},
	"everything": func(s *spy) driver.Stmt {
		return struct {
			spyStmt
			stmtContexts
			checker
			converter
		}{spyStmt{s}, stmtContexts{s}, checker{s}, converter{}}
	},
}

// spyDriver opens the spy that is stored under the data source's name.
type spyDriver struct{ sync.Map }

var spies spyDriver

func init() { sql.Register("spy", &spies) }

func (d *spyDriver) Open(name string) (driver.Conn, error) {
	stored, _ := d.Load(name)
	s := stored.(*spy)
	s.note("Open")
	return s.conn(s), nil
}

// exercise uses db in every way that depends on an optional method, and adds
// what it gets to the spy's log.
func exercise(s *spy, db *sql.DB) {
	ctx := context.Background()
	result := func(r sql.Result, err error) { s.note("=", r != nil && must(r.RowsAffected()) > 0, err) }
	rows := func(rows *sql.Rows, err error) {
		s.note("=", err)
		if err == nil {
			s.note("=", must(rows.ColumnTypes())[0].DatabaseTypeName())
			rows.Close()
		}
	}

	s.note("=", db.Ping())
	prepared := must(db.Prepare("prepared"))
	for _, args := range [][]any{
		{1}, {}, {1, 2}, {point{1, 2}}, {hint{}, 1}, {1.5}, {valuer{s}}, {sql.Named("a", 1)}, {sql.Named("a", 1.5)},
	} {
		for _, query := range []string{"direct", "decline", "wrapped decline"} {
			result(db.Exec(query, args...))
			rows(db.Query(query, args...))
		}
		result(prepared.Exec(args...))
		rows(prepared.Query(args...))
	}
	prepared.Close()
	result(db.Exec("break", 1))

	for _, opts := range []*sql.TxOptions{nil, {ReadOnly: true}, {Isolation: sql.LevelSerializable}} {
		tx, err := db.BeginTx(ctx, opts)
		s.note("=", err)
		if err == nil {
			result(tx.Exec("in a transaction", 1))
			s.note("=", tx.Commit())
		}
	}

	// The connection of a canceled transaction is kept only if it can be reset and validated.
	txCtx, cancel := context.WithCancel(ctx)
	must(db.BeginTx(txCtx, nil))
	cancel()
	time.Sleep(time.Second)
	s.note("= open connections:", db.Stats().OpenConnections)

	// database/sql looks at the context again after a driver that takes none.
	conn := must(db.Conn(ctx))
	for _, call := range []func(context.Context) error{
		func(ctx context.Context) error { _, err := conn.PrepareContext(ctx, "canceled"); return err },
		func(ctx context.Context) error { _, err := conn.BeginTx(ctx, nil); return err },
	} {
		ctx, cancel := context.WithCancel(ctx)
		s.during = cancel
		err := call(ctx)
		time.Sleep(time.Second)
		s.note("=", err)
		s.during = nil
	}
	conn.Close()

	s.invalid = true
	result(db.Exec("on an invalid connection", 1))
	s.note("= open connections:", db.Stats().OpenConnections)
	db.Close()
}

func TestDBIsLikeSQLOpen(t *testing.T) {
	for connName, conn := range spyConns {
		for stmtName, stmt := range spyStmts {
			t.Run(connName+"/"+stmtName, func(t *testing.T) {
				want, got := &spy{conn: conn, stmt: stmt}, &spy{conn: conn, stmt: stmt}
				spies.Store(t.Name(), want)
				synctest.Test(t, func(*testing.T) { exercise(want, must(sql.Open("spy", t.Name()))) })
				spies.Store(t.Name(), got)
				r := waittest.Run(t, func(e *waittest.Env) { exercise(got, e.DB("spy", t.Name(), ms)) })

				if diff := cmp.Diff(want.log, got.log); diff != "" {
					t.Errorf("-sql.Open +e.DB:\n%s", diff)
				}
				for _, w := range r.Timeline {
					if w.End-w.Start != ms || w.Unfinished || strings.Contains(w.Label, "PREPARE de") {
						t.Errorf("want one wait of 1ms for each statement, got %+v", w)
					}
				}
			})
		}
	}
}

func TestDBRaw(t *testing.T) {
	for name, conn := range spyConns {
		t.Run(name, func(t *testing.T) {
			s := &spy{conn: conn}
			spies.Store(t.Name(), s)
			want := conn(s)
			check := func(raw any) error {
				if raw.(interface{ Unwrap() driver.Conn }).Unwrap() != want {
					return errors.New("the method Unwrap does not return the driver's connection")
				}
				if raw.(interface{ Raw() driver.Conn }).Raw() != want {
					return errors.New("the method Raw does not return the driver's connection")
				}
				if is[driver.SessionResetter](raw) != is[driver.SessionResetter](want) ||
					is[driver.Validator](raw) != is[driver.Validator](want) {
					return fmt.Errorf("%T differs from the driver in SessionResetter or Validator", raw)
				}
				return nil
			}
			waittest.Run(t, func(e *waittest.Env) {
				c := must(e.DB("spy", t.Name(), ms).Conn(e.Context()))
				defer c.Close()
				if err := c.Raw(check); err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func TestDBWaitIncludesTheDriver(t *testing.T) {
	for name, conn := range spyConns {
		s := &spy{conn: conn, stmt: spyStmts["bare"]}
		spies.Store(name, s)
		r := waittest.Run(t, func(e *waittest.Env) {
			db := e.DB("spy", name, ms)
			s.during = func() {
				if strings.Contains(s.log[len(s.log)-1], "Exec") {
					time.Sleep(time.Second)
				}
			}
			must(db.Exec("slow", 1))
		})
		if r.Waits != 1 || r.Timeline[0].End != time.Second+ms {
			t.Errorf("%s: want one wait of 1.001s, got %v", name, r)
		}
	}
}
