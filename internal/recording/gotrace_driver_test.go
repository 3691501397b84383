package recording

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
)

// A lineDriver is a driver of database/sql for the server echo. It takes a round
// trip to log in, one to prepare and one to run a statement, whose three rows it
// reads one by one. The directive below makes it a library's.
type lineDriver struct {
	driver.Conn
	driver.Connector
	address string
	conn    net.Conn
	rows    int
}

//line /mod/example.com/driver@v1.0.0/driver.go:1

func (d *lineDriver) roundTrip(replies int) error {
	_, errWrite := io.WriteString(d.conn, "a\n")
	_, errRead := io.ReadFull(d.conn, make([]byte, 2*replies))
	return errors.Join(errWrite, errRead)
}

func (d *lineDriver) Connect(context.Context) (driver.Conn, error) {
	c := &lineDriver{conn: must(net.Dial("tcp", d.address))}
	return c, c.roundTrip(3)
}

func (d *lineDriver) Prepare(string) (driver.Stmt, error) { return lineStmt{d}, d.roundTrip(3) }

func (d *lineDriver) Close() error {
	if d.conn == nil {
		return nil
	}
	return d.conn.Close()
}

// A lineStmt is its own rows.
type lineStmt struct{ *lineDriver }

func (s lineStmt) Close() error      { return nil }
func (s lineStmt) NumInput() int     { return 0 }
func (s lineStmt) Columns() []string { return nil }

func (s lineStmt) Exec([]driver.Value) (driver.Result, error) {
	return driver.ResultNoRows, s.roundTrip(3)
}

func (s lineStmt) Query([]driver.Value) (driver.Rows, error) {
	s.rows = 3
	return s, s.roundTrip(0)
}

func (s lineStmt) Next([]driver.Value) error {
	if s.rows == 0 {
		return io.EOF
	}
	s.rows--
	_, err := io.ReadFull(s.conn, make([]byte, 2))
	return err
}
