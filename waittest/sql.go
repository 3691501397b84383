package waittest

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"
)

// DB opens a database as [sql.Open] does, and adds latency to each round trip:
// a query, an exec, a prepare, a ping, and the begin, commit or rollback of a
// transaction. Each is one wait, labelled with the statement's text, from when
// it has a connection. Connecting and reading rows take no time.
//
// The driver must work inside the process, as SQLite and mocks do. Create and
// fill tables beforehand, through a handle of your own, to keep that out of the
// result. The database is closed when the run ends.
func (e *Env) DB(driverName, dataSourceName string, latency time.Duration) *sql.DB {
	inner, err := openConnector(driverName, dataSourceName)
	if err != nil {
		e.fail(fmt.Errorf("opening the database: %w", err))
		runtime.Goexit()
	}
	db := sql.OpenDB(connector{inner, e, latency})
	e.onClose(func() { db.Close() })
	return db
}

func openConnector(driverName, dsn string) (driver.Connector, error) {
	// Only a DB can look up a registered driver. It does not connect yet.
	db, err := sql.Open(driverName, dsn)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if d, ok := db.Driver().(driver.DriverContext); ok {
		return d.OpenConnector(dsn)
	}
	return dsnConnector{db.Driver(), dsn}, nil
}

type dsnConnector struct {
	driver driver.Driver
	dsn    string
}

func (c dsnConnector) Connect(context.Context) (driver.Conn, error) { return c.driver.Open(c.dsn) }
func (c dsnConnector) Driver() driver.Driver                        { return c.driver }

// A connector makes the connections of another slow.
type connector struct {
	driver.Connector
	e       *Env
	latency time.Duration
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	inner, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &conn{Conn: inner, e: c.e, latency: c.latency}, nil
}

func (c connector) Close() error {
	if closer, ok := c.Connector.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// A conn waits before each round trip of the driver's connection. It has every
// optional method, and does what database/sql would where the driver lacks one.
// database/sql calls it from one goroutine at a time.
type conn struct {
	driver.Conn
	e       *Env
	latency time.Duration

	txCtx context.Context // of the open transaction, if any
	// skipped is set when the driver declines a direct query, which database/sql
	// then prepares and executes. That stays one wait, whatever the driver.
	skipped bool
}

func (c *conn) roundTrip(ctx context.Context, label string) error {
	if c.txCtx != nil {
		// When a transaction is canceled, database/sql waits on a mutex for the
		// statement in flight, which would stop the clock.
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(c.txCtx, cancel)()
	}
	err := c.e.Wait(ctx, label, c.latency)
	if err != nil && c.txCtx != nil && c.txCtx.Err() != nil {
		return c.txCtx.Err()
	}
	return err
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return direct(ctx, c, query, func() (driver.Rows, error) {
		if q, ok := c.Conn.(driver.QueryerContext); ok {
			return q.QueryContext(ctx, query, args)
		}
		return nil, driver.ErrSkip
	})
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return direct(ctx, c, query, func() (driver.Result, error) {
		if x, ok := c.Conn.(driver.ExecerContext); ok {
			return x.ExecContext(ctx, query, args)
		}
		return nil, driver.ErrSkip
	})
}

// direct runs a statement that was not prepared.
func direct[T any](ctx context.Context, c *conn, query string, run func() (T, error)) (result T, err error) {
	if err := c.roundTrip(ctx, query); err != nil {
		return result, err
	}
	result, err = run()
	c.skipped = errors.Is(err, driver.ErrSkip)
	return result, err
}

func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	s := &stmt{conn: c, query: query, waited: c.skipped}
	c.skipped = false
	if !s.waited {
		if err := c.roundTrip(ctx, "PREPARE "+query); err != nil {
			return nil, err
		}
	}
	var err error
	if p, ok := c.Conn.(driver.ConnPrepareContext); ok {
		s.Stmt, err = p.PrepareContext(ctx, query)
	} else {
		s.Stmt, err = c.Prepare(query)
	}
	if err != nil {
		return nil, err
	}
	if converter, ok := s.Stmt.(columnConverter); ok {
		return convertingStmt{s, converter}, nil
	}
	return s, nil
}

func (c *conn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	if err := c.roundTrip(ctx, "BEGIN"); err != nil {
		return nil, err
	}
	var inner driver.Tx
	var err error
	if b, ok := c.Conn.(driver.ConnBeginTx); ok {
		inner, err = b.BeginTx(ctx, opts)
	} else if opts != (driver.TxOptions{}) {
		err = errors.New("sql: driver does not support transaction options")
	} else {
		inner, err = c.Begin()
	}
	if err != nil {
		return nil, err
	}
	c.txCtx = ctx
	return tx{inner, c}, nil
}

func (c *conn) Ping(ctx context.Context) error {
	if err := c.roundTrip(ctx, "PING"); err != nil {
		return err
	}
	if p, ok := c.Conn.(driver.Pinger); ok {
		return p.Ping(ctx)
	}
	return nil
}

func (c *conn) ResetSession(ctx context.Context) error {
	if r, ok := c.Conn.(driver.SessionResetter); ok {
		return r.ResetSession(ctx)
	}
	return nil
}

func (c *conn) IsValid() bool {
	v, ok := c.Conn.(driver.Validator)
	return !ok || v.IsValid()
}

func (c *conn) CheckNamedValue(v *driver.NamedValue) error {
	if checker, ok := c.Conn.(driver.NamedValueChecker); ok {
		return checker.CheckNamedValue(v)
	}
	return driver.ErrSkip
}

type tx struct {
	driver.Tx
	conn *conn
}

func (t tx) Commit() error {
	t.finish("COMMIT")
	return t.Tx.Commit()
}

func (t tx) Rollback() error {
	t.finish("ROLLBACK")
	return t.Tx.Rollback()
}

// finish waits for the last round trip. The driver must hear of it even if the
// wait is canceled, or the transaction would stay open.
func (t tx) finish(label string) {
	_ = t.conn.roundTrip(t.conn.txCtx, label)
	t.conn.txCtx = nil
}
