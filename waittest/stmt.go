package waittest

import (
	"context"
	"database/sql/driver"
	"errors"
)

// A stmt waits before each execution of the driver's prepared statement.
type stmt struct {
	driver.Stmt
	conn   *conn
	query  string
	waited bool // it stands in for a direct query, whose wait is over
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if err := s.roundTrip(ctx); err != nil {
		return nil, err
	}
	if q, ok := s.Stmt.(driver.StmtQueryContext); ok {
		return q.QueryContext(ctx, args)
	}
	return withPositional(args, s.Query)
}

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	if err := s.roundTrip(ctx); err != nil {
		return nil, err
	}
	if x, ok := s.Stmt.(driver.StmtExecContext); ok {
		return x.ExecContext(ctx, args)
	}
	return withPositional(args, s.Exec)
}

func (s *stmt) roundTrip(ctx context.Context) error {
	if s.waited {
		return nil
	}
	return s.conn.roundTrip(ctx, s.query)
}

func (s *stmt) CheckNamedValue(v *driver.NamedValue) error {
	if checker, ok := s.Stmt.(driver.NamedValueChecker); ok {
		return checker.CheckNamedValue(v)
	}
	return s.conn.CheckNamedValue(v)
}

// withPositional calls a method of a driver that predates named arguments.
func withPositional[T any](args []driver.NamedValue, run func([]driver.Value) (T, error)) (result T, err error) {
	values := make([]driver.Value, len(args))
	for i, arg := range args {
		if arg.Name != "" {
			return result, errors.New("sql: driver does not support the use of Named Parameters")
		}
		values[i] = arg.Value
	}
	return run(values)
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
