package sqlitetest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"github.com/waitbench/waitbench/examples/page"
	"github.com/waitbench/waitbench/waittest"
)

const ms = time.Millisecond

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// newShop creates a database of 40 products, with an order for each, and returns its name.
func newShop(t *testing.T) string {
	name := filepath.Join(t.TempDir(), "shop.db")
	db := must(sql.Open("sqlite", name))
	defer db.Close()
	must(db.Exec(`
		CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT);
		CREATE TABLE orders (id INTEGER PRIMARY KEY, user INTEGER, product INTEGER);
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 40)
		INSERT INTO products SELECT i, 'product ' || i FROM n;
		INSERT INTO orders SELECT id, 0, id FROM products`))
	return name
}

func check(t *testing.T, r waittest.Result, elapsed time.Duration, rounds int, text string) {
	t.Helper()
	if r.Elapsed != elapsed || r.Rounds != rounds || !strings.Contains(r.String(), text) {
		t.Errorf("want %v, %d rounds and %q, got %v", elapsed, rounds, text, r)
	}
}

func TestExamplePage(t *testing.T) {
	name := newShop(t)
	loader := func(e *waittest.Env) page.Loader {
		api := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "null") })
		return page.Loader{Client: e.HTTPClient(api, 100*ms), DB: e.DB("sqlite", name, 5*ms)}
	}
	var slow, fast page.Page
	r := waittest.Run(t, func(e *waittest.Env) { slow = must(loader(e).Slow(e.Context())) })
	check(t, r, 605*ms, 45, "SELECT name FROM products WHERE id = ? (40× in a row)")
	r = waittest.Run(t, func(e *waittest.Env) { fast = must(loader(e).Fast(e.Context())) })
	check(t, r, 200*ms, 2, "ON p.id = product")
	if len(slow.Orders) != 40 || !reflect.DeepEqual(slow, fast) {
		t.Errorf("want the same 40 orders, got\n%v\n%v", slow, fast)
	}
}

func TestSmallPool(t *testing.T) {
	name := newShop(t)
	r := waittest.Run(t, func(e *waittest.Env) {
		db := e.DB("sqlite", name, 10*ms)
		db.SetMaxOpenConns(4)
		var wg sync.WaitGroup
		for id := 1; id <= 40; id++ {
			wg.Go(func() {
				var got string
				err := db.QueryRowContext(e.Context(), "SELECT name FROM products WHERE id = :id", sql.Named("id", id)).Scan(&got)
				if err != nil || got != fmt.Sprint("product ", id) {
					t.Errorf("product %d is %q, %v", id, got, err)
				}
			})
		}
		wg.Wait()
	})
	check(t, r, 100*ms, 10, "(40×, 4 at a time)")
}

func TestTransactions(t *testing.T) {
	name := newShop(t)
	r := waittest.Run(t, func(e *waittest.Env) {
		db := e.DB("sqlite", name, 10*ms)
		for id, finish := range []func(*sql.Tx) error{(*sql.Tx).Commit, (*sql.Tx).Rollback} {
			tx := must(db.BeginTx(e.Context(), nil))
			must(must(tx.Prepare("DELETE FROM orders WHERE id = ?")).Exec(id + 1))
			if err := finish(tx); err != nil {
				t.Fatal(err)
			}
		}
		ctx, cancel := context.WithTimeout(e.Context(), 5*ms)
		defer cancel()
		if _, err := db.ExecContext(ctx, "DELETE FROM orders"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want DeadlineExceeded", err)
		}
		var left int
		if err := db.QueryRow("SELECT count(*) FROM orders").Scan(&left); err != nil || left != 39 {
			t.Errorf("%d orders are left, %v; want only the committed one deleted", left, err)
		}
	})
	check(t, r, 95*ms, 10, "DELETE FROM orders (unfinished)")
}
