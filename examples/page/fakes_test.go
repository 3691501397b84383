package page_test

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/waitbench/waitbench/examples/page"
)

const orders = 40

func productName(id int) string { return fmt.Sprint("product ", id) }

func wantPage() page.Page {
	p := page.Page{User: page.User{ID: 7, Name: "ann"}, Balance: 120, Unread: 3, Offers: []string{"free delivery"}}
	for id := range orders {
		p.Orders = append(p.Orders, page.Order{ID: id, Product: productName(id)})
	}
	return p
}

func fakeAPI() http.Handler {
	mux := http.NewServeMux()
	for path, body := range map[string]string{
		"/me":              `{"id": 7, "name": "ann"}`,
		"/users/7/balance": `120`,
		"/users/7/unread":  `3`,
		"/users/7/offers":  `["free delivery"]`,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	return mux
}

// The shop driver knows the page's three queries, so that the example needs no
// database. A real project would use SQLite or a mock, as waittest/sqlitetest does.
func init() { sql.Register("shop", shop{}) }

type shop struct{}

func (shop) Open(string) (driver.Conn, error)         { return shop{}, nil }
func (shop) Prepare(text string) (driver.Stmt, error) { return query(text), nil }
func (shop) Begin() (driver.Tx, error)                { return nil, errors.ErrUnsupported }
func (shop) Close() error                             { return nil }

type query string

func (query) Close() error                               { return nil }
func (query) NumInput() int                              { return 1 }
func (query) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }

func (q query) Query(args []driver.Value) (driver.Rows, error) {
	if strings.Contains(string(q), "FROM products") {
		return &table{[]string{"name"}, [][]driver.Value{{productName(int(args[0].(int64)))}}}, nil
	}
	t := &table{columns: []string{"id", "product"}}
	for id := range orders {
		row := []driver.Value{int64(id), int64(id)}
		if strings.Contains(string(q), "JOIN") {
			row[1] = productName(id)
		}
		t.rows = append(t.rows, row)
	}
	return t, nil
}

type table struct {
	columns []string
	rows    [][]driver.Value
}

func (t *table) Columns() []string { return t.columns }
func (t *table) Close() error      { return nil }

func (t *table) Next(dest []driver.Value) error {
	if len(t.rows) == 0 {
		return io.EOF
	}
	copy(dest, t.rows[0])
	t.rows = t.rows[1:]
	return nil
}
