package waittest

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A conn waits before each round trip of the driver's connection. Where the
// driver lacks one of its optional methods, it does what database/sql would.
// database/sql calls it from one goroutine at a time.
type conn struct {
	driver.Conn
	db *connector

	txCtx context.Context // of the open transaction, if any
	// declined is the wait of a direct statement that the driver has declined,
	// and that database/sql now prepares and executes. That stays one wait.
	declined *timeline.Span
}

// Unwrap returns the driver's connection. Code that is written for instrumented
// drivers looks for this method, or for Raw.
func (c *conn) Unwrap() driver.Conn { return c.Conn }

// Raw is Unwrap.
func (c *conn) Raw() driver.Conn { return c.Conn }

// travel starts a wait and lets the latency pass. Unless it fails, the caller
// ends the wait once the driver has answered.
func (c *conn) travel(ctx context.Context, label string) (timeline.Span, error) {
	e := c.db.e
	e.parkIfAbandoned()
	if c.db.stuck.Load() {
		return timeline.Span{}, errBusyTimeout
	}
	if err := ctx.Err(); err != nil {
		return timeline.Span{}, err
	}
	if c.txCtx != nil {
		// When a transaction is canceled, database/sql waits on a mutex for the
		// statement in flight, which would stop the clock.
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(c.txCtx, cancel)()
	}
	span := e.open(labelOf(ctx, label), callSite())
	err := e.delay(ctx, span, c.db.latency)
	if err != nil {
		span.Cancel()
		if c.txCtx != nil && c.txCtx.Err() != nil {
			err = c.txCtx.Err()
		}
	}
	return span, err
}

// roundTrip records call, and the latency before it, as one wait.
func roundTrip[T any](ctx context.Context, c *conn, label string, call func() (T, error)) (result T, err error) {
	span, err := c.travel(ctx, label)
	if err != nil {
		return result, err
	}
	defer span.End()
	return callDriver(c, call)
}

// A directCall is a driver's method for a statement that was not prepared.
type directCall[T any] func(ctx context.Context, query string, args []driver.NamedValue) (T, error)

// withoutContext adapts such a method of a driver that predates contexts.
func withoutContext[T any](old func(string, []driver.Value) (T, error)) directCall[T] {
	return func(ctx context.Context, query string, args []driver.NamedValue) (T, error) {
		return withPositional(ctx, args, func(values []driver.Value) (T, error) { return old(query, values) })
	}
}

// direct is roundTrip for a directCall, which is nil if the driver has none.
func direct[T any](
	ctx context.Context, c *conn, call directCall[T], query string, args []driver.NamedValue,
) (result T, err error) {
	span, err := c.travel(ctx, query)
	if err != nil {
		return result, err
	}
	result, err = callDriver(c, func() (none T, err error) {
		if call == nil {
			return none, driver.ErrSkip
		}
		converted, err := c.convert(args)
		if err != nil {
			return none, err
		}
		return call(ctx, query, converted)
	})
	if err == driver.ErrSkip { //nolint:errorlint // as database/sql compares it
		c.declined = &span
	} else {
		span.End()
	}
	return result, err
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	var call directCall[driver.Rows]
	switch inner := c.Conn.(type) {
	case driver.QueryerContext:
		call = inner.QueryContext
	case driver.Queryer: //nolint:staticcheck // database/sql still honors it
		call = withoutContext(inner.Query)
	}
	return direct(ctx, c, call, query, args)
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	var call directCall[driver.Result]
	switch inner := c.Conn.(type) {
	case driver.ExecerContext:
		call = inner.ExecContext
	case driver.Execer: //nolint:staticcheck // database/sql still honors it
		call = withoutContext(inner.Exec)
	}
	return direct(ctx, c, call, query, args)
}

// CheckNamedValue lets the arguments of a direct statement pass as they are. If
// the driver takes no direct statements, only a prepared one may judge them.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

// convert does for a direct statement what CheckNamedValue has put off.
//
//nolint:errorlint // as database/sql compares them
func (c *conn) convert(args []driver.NamedValue) ([]driver.NamedValue, error) {
	converted := make([]driver.NamedValue, 0, len(args))
	for _, arg := range args {
		arg.Ordinal = len(converted) + 1
		err := c.check(&arg)
		if err == driver.ErrSkip {
			arg.Value, err = driver.DefaultParameterConverter.ConvertValue(arg.Value)
		}
		switch {
		case err == nil:
			converted = append(converted, arg)
		case err == driver.ErrRemoveArgument:
		case arg.Name != "":
			return nil, fmt.Errorf("sql: converting argument with name %q type: %w", arg.Name, err)
		default:
			return nil, fmt.Errorf("sql: converting argument $%d type: %w", arg.Ordinal, err)
		}
	}
	return converted, nil
}

// check has the driver's connection check an argument, if it can.
func (c *conn) check(arg *driver.NamedValue) error {
	if checker, ok := c.Conn.(driver.NamedValueChecker); ok {
		return checker.CheckNamedValue(arg)
	}
	return driver.ErrSkip
}

func (c *conn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	s := &stmt{conn: c, query: query, span: c.declined}
	c.declined = nil
	prepare := func() (driver.Stmt, error) {
		if p, ok := c.Conn.(driver.ConnPrepareContext); ok {
			return p.PrepareContext(ctx, query)
		}
		inner, err := c.Prepare(query)
		if err == nil && ctx.Err() != nil {
			inner.Close()
			return nil, ctx.Err()
		}
		return inner, err
	}

	var err error
	if s.span == nil {
		s.Stmt, err = roundTrip(ctx, c, "PREPARE "+query, prepare)
	} else {
		s.Stmt, err = callDriver(c, prepare)
	}
	if err != nil {
		s.endWait()
		return nil, err
	}
	if converter, ok := s.Stmt.(columnConverter); ok {
		return convertingStmt{s, converter}, nil
	}
	return s, nil
}

func (c *conn) Ping(ctx context.Context) error {
	_, err := roundTrip(ctx, c, "PING", func() (none struct{}, err error) {
		if p, ok := c.Conn.(driver.Pinger); ok {
			err = p.Ping(ctx)
		}
		return none, err
	})
	return err
}

func (c *conn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	inner, err := roundTrip(ctx, c, "BEGIN", func() (driver.Tx, error) { return c.begin(ctx, opts) })
	if err != nil {
		return nil, err
	}
	c.txCtx = ctx
	return tx{inner, c}, nil
}

func (c *conn) begin(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	if b, ok := c.Conn.(driver.ConnBeginTx); ok {
		return b.BeginTx(ctx, opts)
	}
	if opts.Isolation != 0 {
		return nil, errors.New("sql: driver does not support non-default isolation level")
	}
	if opts.ReadOnly {
		return nil, errors.New("sql: driver does not support read-only transactions")
	}
	inner, err := c.Begin()
	if err == nil && ctx.Err() != nil {
		_ = inner.Rollback()
		return nil, ctx.Err()
	}
	return inner, err
}

type tx struct {
	inner driver.Tx
	conn  *conn
}

func (t tx) Commit() error   { return t.finish("COMMIT", t.inner.Commit) }
func (t tx) Rollback() error { return t.finish("ROLLBACK", t.inner.Rollback) }

// finish makes the last round trip. The driver must hear of it even if the wait
// is canceled, or the transaction would stay open.
func (t tx) finish(label string, call func() error) error {
	span, _ := t.conn.travel(t.conn.txCtx, label)
	defer span.End()
	t.conn.txCtx = nil
	_, err := callDriver(t.conn, func() (struct{}, error) { return struct{}{}, call() })
	return err
}
