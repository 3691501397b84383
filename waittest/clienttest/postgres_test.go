package clienttest

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/lib/pq"

	"github.com/waitbench/waitbench/waittest"
)

func newPool(t *testing.T, e *waittest.Env) *pgxpool.Pool {
	config, err := pgxpool.ParseConfig(os.Getenv("WAITBENCH_POSTGRES"))
	if err != nil {
		t.Fatal(err)
	}
	config.ConnConfig.DialFunc = e.Dialer(20 * time.Millisecond).DialContext
	pool, err := pgxpool.NewWithConfig(e.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	e.Cleanup(pool.Close)
	return pool
}

func TestPgx(t *testing.T) {
	needServer(t, "WAITBENCH_POSTGRES")
	inRow := waittest.Run(t, func(e *waittest.Env) {
		pool := newPool(t, e)
		for id := range 10 {
			if _, err := pool.Exec(e.Context(), "SELECT $1::int", id); err != nil {
				t.Fatal(err)
			}
		}
	}, waittest.RealClock)
	batched := waittest.Run(t, func(e *waittest.Env) {
		var batch pgx.Batch
		for id := range 10 {
			batch.Queue("SELECT $1::int", id)
		}
		if err := newPool(t, e).SendBatch(e.Context(), &batch).Close(); err != nil {
			t.Fatal(err)
		}
	}, waittest.RealClock)
	if inRow.Rounds-batched.Rounds != 9 { // both connect, and prepare the statement
		t.Errorf("want a batch to save 9 rounds, got\n%v\n%v", inRow, batched)
	}
	t.Logf("\n%v\n%v", inRow, batched)
	checkSites(t, inRow, "postgres_test.go")
}

// afterHandshake returns r without the waits of its first connection's start.
func afterHandshake(r waittest.Result) waittest.Result {
	first := slices.IndexFunc(r.Timeline, func(w waittest.Wait) bool {
		return w.Label == "query" || w.Label == "parse"
	})
	r.Timeline = r.Timeline[max(first, 0):]
	return r
}

func TestPgxRawThroughDialer(t *testing.T) {
	config := must(pgx.ParseConfig(needServer(t, "WAITBENCH_POSTGRES")))
	r := waittest.Run(t, func(e *waittest.Env) {
		config.DialFunc = e.Dialer(20 * time.Millisecond).DialContext
		db := stdlib.OpenDB(*config)
		defer db.Close()
		conn := must(db.Conn(e.Context()))
		defer conn.Close()
		check(t, conn.Raw(func(raw any) error {
			_, err := raw.(*stdlib.Conn).Conn().Exec(e.Context(), "SELECT repeat('secret', 500000)")
			return err
		}))
	}, waittest.RealClock)
	checkLabels(t, afterHandshake(r), "query")
	text := fmt.Sprint(r.Timeline)
	if strings.Contains(text, "secret") || config.Password != "" && strings.Contains(text, config.Password) {
		t.Errorf("a value or the password shows in %v", r)
	}
}

func TestPgxRawUnwrapped(t *testing.T) {
	url := needServer(t, "WAITBENCH_POSTGRES")
	waittest.Run(t, func(e *waittest.Env) {
		conn := must(e.DB("pgx", url, ms).Conn(e.Context()))
		defer conn.Close()
		check(t, conn.Raw(func(raw any) error {
			if wrapper, ok := raw.(interface{ Unwrap() driver.Conn }); ok {
				raw = wrapper.Unwrap()
			}
			return raw.(*stdlib.Conn).Conn().Ping(e.Context())
		}))
	})
}

func TestPgxCancel(t *testing.T) {
	needServer(t, "WAITBENCH_POSTGRES")
	r := waittest.Run(t, func(e *waittest.Env) {
		pool := newPool(t, e)
		check(t, pool.Ping(e.Context()))
		ctx, cancel := context.WithTimeout(e.Context(), 200*ms)
		defer cancel()
		if _, err := pool.Exec(ctx, "SELECT pg_sleep(60)"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want DeadlineExceeded", err)
		}
	}, waittest.RealClock)
	if waits := afterHandshake(r).Timeline; len(waits) < 2 || !waits[1].Unfinished {
		t.Errorf("want the query after the ping unfinished, got %v", r)
	}
}

func TestPQThroughDialer(t *testing.T) {
	connector := must(pq.NewConnector(needServer(t, "WAITBENCH_POSTGRES")))
	r := waittest.Run(t, func(e *waittest.Env) {
		connector.Dialer(e.Dialer(5 * ms))
		db := sql.OpenDB(connector)
		defer db.Close()
		must(db.Exec("SELECT 1"))
		must(db.Exec("SELECT $1::int", 1))
	}, waittest.RealClock)
	checkLabels(t, afterHandshake(r), "query", "parse", "execute")
	checkSites(t, r, "postgres_test.go")
}

func TestDBOnARealServer(t *testing.T) {
	url := needServer(t, "WAITBENCH_POSTGRES")
	for _, name := range []string{"pgx", "postgres"} {
		t.Run(name, func(t *testing.T) {
			r := waittest.Run(t, func(e *waittest.Env) {
				db, ctx := e.DB(name, url, 10*ms), e.Context()
				count := func() {
					rows := must(db.QueryContext(ctx, "SELECT generate_series(1, $1::int)", 20_000))
					defer rows.Close()
					n := 0
					for rows.Next() {
						n++
					}
					if n != 20_000 {
						t.Errorf("got %d rows, %v", n, rows.Err())
					}
				}
				count()
				together(4, count)
				tx := must(db.BeginTx(ctx, nil))
				must(must(tx.PrepareContext(ctx, "SELECT $1::int")).ExecContext(ctx, 1))
				check(t, tx.Commit())
			})
			if r.Elapsed != 60*ms || r.Waits != 9 || r.Rounds != 6 {
				t.Errorf("want 60ms for 9 waits in 6 rounds, got %v", r)
			}
		})
	}
}
