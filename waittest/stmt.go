package waittest

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/waitbench/waitbench/internal/timeline"
)

// A stmt waits before each execution of the driver's prepared statement.
type stmt struct {
	driver.Stmt
	conn  *conn
	query string
	span  *timeline.Span // if it stands in for a direct statement, whose latency is over
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return execute(ctx, s, func() (driver.Rows, error) {
		if q, ok := s.Stmt.(driver.StmtQueryContext); ok {
			return q.QueryContext(ctx, args)
		}
		return withPositional(ctx, args, s.Query)
	})
}

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return execute(ctx, s, func() (driver.Result, error) {
		if x, ok := s.Stmt.(driver.StmtExecContext); ok {
			return x.ExecContext(ctx, args)
		}
		return withPositional(ctx, args, s.Exec)
	})
}

func execute[T any](ctx context.Context, s *stmt, call func() (T, error)) (T, error) {
	if s.span == nil {
		return roundTrip(ctx, s.conn, s.query, call)
	}
	defer s.endWait()
	return callDriver(s.conn, call)
}

func (s *stmt) Close() error {
	s.endWait() // still open if the arguments were refused
	return s.Stmt.Close()
}

func (s *stmt) endWait() {
	if s.span != nil {
		s.span.End()
	}
}

func (s *stmt) CheckNamedValue(arg *driver.NamedValue) error {
	if checker, ok := s.Stmt.(driver.NamedValueChecker); ok {
		return checker.CheckNamedValue(arg)
	}
	return s.conn.check(arg)
}

// withPositional calls a method of a driver that predates contexts and named arguments.
func withPositional[T any](
	ctx context.Context, args []driver.NamedValue, call func([]driver.Value) (T, error),
) (result T, err error) {
	values := make([]driver.Value, len(args))
	for i, arg := range args {
		if arg.Name != "" {
			return result, errors.New("sql: driver does not support the use of Named Parameters")
		}
		values[i] = arg.Value
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	return call(values)
}

// A convertingStmt passes on the one optional method that has no neutral
// stand-in: having it changes how database/sql converts arguments.
type convertingStmt struct {
	*stmt
	columnConverter
}

type columnConverter interface {
	ColumnConverter(index int) driver.ValueConverter
}
