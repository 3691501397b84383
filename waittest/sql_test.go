package waittest_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/waitbench/waitbench/waittest"
)

// oldDriver has none of the optional interfaces but ColumnConverter. Its queries
// return their arguments. The module in sqlitetest tries a modern driver.
type (
	oldDriver struct{}
	oldConn   struct{}
	oldStmt   struct{}
	oldRows   struct{ values []driver.Value }
)

func init() { sql.Register("old", oldDriver{}) }

func (oldDriver) Open(string) (driver.Conn, error)             { return oldConn{}, nil }
func (oldConn) Prepare(string) (driver.Stmt, error)            { return oldStmt{}, nil }
func (oldConn) Begin() (driver.Tx, error)                      { return oldConn{}, nil }
func (oldConn) Commit() error                                  { return nil }
func (oldConn) Rollback() error                                { return nil }
func (oldConn) Close() error                                   { return nil }
func (oldStmt) Close() error                                   { return nil }
func (oldStmt) NumInput() int                                  { return 1 }
func (oldStmt) ColumnConverter(int) driver.ValueConverter      { return driver.Bool }
func (oldStmt) Exec([]driver.Value) (driver.Result, error)     { return driver.RowsAffected(1), nil }
func (oldStmt) Query(args []driver.Value) (driver.Rows, error) { return &oldRows{args}, nil }
func (*oldRows) Columns() []string                             { return []string{"v"} }
func (*oldRows) Close() error                                  { return nil }

func (r *oldRows) Next(dest []driver.Value) error {
	if copy(dest, r.values) == 0 {
		return io.EOF
	}
	r.values = nil
	return nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestDBRoundTrips(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		db := e.DB("old", "", 10*ms)
		var got any
		if err := db.QueryRow("SELECT ?", 1).Scan(&got); err != nil || got != true {
			t.Errorf("got %v, %v, want the argument as the driver converts it", got, err)
		}
		tx := must(db.Begin())
		insert := must(tx.Prepare("INSERT"))
		must(insert.Exec(1))
		must(insert.Exec(0))
		if err := errors.Join(tx.Commit(), must(db.Begin()).Rollback(), db.Ping()); err != nil {
			t.Error(err)
		}
	})
	checkShape(t, r, shape{90 * ms, 9, 9, 1})
	var got []string
	for _, w := range r.Timeline {
		got = append(got, w.Label)
	}
	want := []string{"SELECT ?", "BEGIN", "PREPARE INSERT", "INSERT", "INSERT", "COMMIT", "BEGIN", "ROLLBACK", "PING"}
	if !slices.Equal(got, want) {
		t.Errorf("got labels %q, want %q", got, want)
	}
}

func TestDBRefusesWhatTheDriverLacks(t *testing.T) {
	waittest.Run(t, func(e *waittest.Env) {
		db := e.DB("old", "", ms)
		if _, err := db.Exec("INSERT", sql.Named("a", 1)); err == nil {
			t.Error("a named argument was accepted")
		}
		if _, err := db.BeginTx(e.Context(), &sql.TxOptions{ReadOnly: true}); err == nil {
			t.Error("a read-only transaction was accepted")
		}
	})
}

func TestDBSmallPool(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		db := e.DB("old", "", 10*ms)
		db.SetMaxOpenConns(2)
		together(8, func(i int) { must(db.Exec(fmt.Sprint("INSERT ", i), 1)) })
	})
	checkShape(t, r, shape{40 * ms, 8, 4, 2})
}

func TestDBTransactionTimesOut(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		ctx, cancel := context.WithTimeout(e.Context(), 1500*ms)
		defer cancel()
		tx := must(e.DB("old", "", time.Second).BeginTx(ctx, nil))
		if _, err := tx.Exec("INSERT", 1); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want DeadlineExceeded", err)
		}
	})
	checkShape(t, r, shape{1500 * ms, 2, 2, 1})
}
