package waittest

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

// DB opens a database as [sql.Open] does, and adds latency to each round trip:
// a query, an exec, a prepare, a ping, and the begin, commit or rollback of a
// transaction. Each is one wait, labelled with the statement's text, from when
// it has a connection until the driver answers. Connecting and reading rows are
// no waits.
//
// The driver may work inside the process, as SQLite and mocks do, or talk to a
// real server, whose own time the virtual clock does not count. Create and fill
// tables beforehand, through a handle of your own, to keep that out of the
// result. The database is closed when the run ends.
//
// [sql.Conn.Raw] yields a wrapper, as it does under any instrumented driver. Its
// methods Unwrap and Raw both return the driver's own [driver.Conn], on which
// nothing is recorded. For code that asserts the driver's type and cannot
// change, leave the driver as it is and give it a [Dialer].
func (e *Env) DB(driverName, dataSourceName string, latency time.Duration) *sql.DB {
	inner, err := openConnector(driverName, dataSourceName)
	if err != nil {
		e.fail(fmt.Errorf("opening the database: %w", err))
		runtime.Goexit()
	}
	if !e.realClock {
		mark(databaseOpened)
	}
	db := sql.OpenDB(&connector{Connector: inner, e: e, latency: latency})
	e.onClose(func() { db.Close() })
	return db
}

func openConnector(driverName, dsn string) (driver.Connector, error) {
	// Only a DB can look up a registered driver. It does not connect yet.
	db, err := sql.Open(driverName, dsn)
	if err != nil {
		return nil, err
	}
	d := db.Driver()
	db.Close() // first, in case a connector has the database to itself
	if d, ok := d.(driver.DriverContext); ok {
		return d.OpenConnector(dsn)
	}
	return dsnConnector{d, dsn}, nil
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
	stuck   atomic.Bool // a busy timeout has run out with the clock stopped
}

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	inner, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	wrapper := &conn{Conn: inner, db: c}

	// Merely to have these methods tells database/sql that it may keep the
	// connection of a canceled transaction, so only the driver can offer them.
	resetter, resets := inner.(driver.SessionResetter)
	validator, validates := inner.(driver.Validator)
	switch {
	case resets && validates:
		return reusableConn{wrapper, resetter, validator}, nil
	case resets:
		return resettingConn{wrapper, resetter}, nil
	case validates:
		return validatingConn{wrapper, validator}, nil
	}
	return wrapper, nil
}

func (c *connector) Close() error {
	if closer, ok := c.Connector.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

type resettingConn struct {
	*conn
	driver.SessionResetter
}

type validatingConn struct {
	*conn
	driver.Validator
}

type reusableConn struct {
	*conn
	driver.SessionResetter
	driver.Validator
}

// rawAdvice explains the panic p, if it comes from code that expects the
// driver's own connection from [sql.Conn.Raw].
//
// Raw hands out the very value that database/sql sends statements to. Only a
// wrapper sees those statements, and no wrapper has the driver's type.
func rawAdvice(p any) string {
	err, ok := p.(*runtime.TypeAssertionError)
	if !ok {
		return ""
	}
	for _, wrapper := range []driver.Conn{&conn{}, resettingConn{}, validatingConn{}, reusableConn{}} {
		if strings.Contains(err.Error(), fmt.Sprintf("%T", wrapper)) {
			return "\nWith e.DB, Conn.Raw yields a wrapper. Take the driver's connection from its method\n" +
				"Unwrap() driver.Conn, or open the database yourself with e.Dialer and waittest.RealClock."
		}
	}
	return ""
}
