package usual

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/waitbench/waitbench/waitcheck/testdata/api"
)

func eachRow(s *api.Store) {
	rows, _ := s.DB.Query("SELECT id FROM items")
	for rows.Next() { // want `a query.*Batch them into one query, with IN or a join.$`
		var id string
		rows.Scan(&id)
		fmt.Println(s.Size(id))
	}
}

func count(tx *sql.Tx, kind string) (n int) {
	tx.QueryRow("SELECT count(*) FROM items WHERE kind = ?", kind).Scan(&n)
	return n
}

func inTransaction(tx *sql.Tx, kinds []string) {
	for _, kind := range kinds { // want `Batch them.*cannot overlap.$`
		fmt.Println(count(tx, kind))
	}
	fmt.Println(count(tx, "a"), count(tx, "b"), count(tx, "c"), count(tx, "d"), count(tx, "e"))
}

func manyQueries(s *api.Store) int {
	a, _ := s.Size("a") // want `5 queries`
	b, _ := s.Size("b")
	c, _ := s.Size("c")
	d, _ := s.Size("d")
	e, _ := s.Size("e")
	return a + b + c + d + e
}

func batched(s *api.Store, ids []any) {
	for chunk := range slices.Chunk(ids, 100) {
		fmt.Println(s.One("SELECT sum(size) FROM items WHERE id IN (?)", chunk...))
	}
}

func eachRecord(s *api.Store, records [][]string) {
	for _, record := range records { // want `Batch them`
		fmt.Println(s.Size(record[1]))
	}
}

func severalEach(s *api.Store, ids []string) {
	for _, id := range ids { // want `Each pass makes several queries`
		fmt.Println(sizes(s, id))
	}
}

func sizes(s *api.Store, id string) int {
	own, _ := s.Size(id)
	copied, _ := s.Size(fmt.Sprint(id, own))
	return copied
}

func eachDatabase(shards []*api.Store) {
	for _, shard := range shards { // want `a query.*Run them together`
		fmt.Println(shard.One("SELECT count(*) FROM items"))
	}
}

type querier interface {
	QueryRow(query string, args ...any) *sql.Row
}

type txKey struct{}

func size(ctx context.Context, db querier, id string) (n int) {
	if held, ok := ctx.Value(txKey{}).(querier); ok {
		db = held
	}
	db.QueryRow("SELECT size FROM items WHERE id = ?", id).Scan(&n)
	return n
}

func transactionInContext(ctx context.Context, db *sql.DB) int {
	return size(ctx, db, "a") + size(ctx, db, "b") + size(ctx, db, "c") + size(ctx, db, "d") + size(ctx, db, "e")
}

func timeoutForEach(ctx context.Context, db *sql.DB, ids []string) {
	for _, id := range ids { // want `Batch them`
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		fmt.Println(db.QueryRowContext(ctx, "SELECT size FROM items WHERE id = ?", id))
		cancel()
	}
}

func oneVariableForAllRows(s *api.Store, rows *sql.Rows) {
	var id string
	for rows.Next() { // want `Batch them`
		rows.Scan(&id)
		fmt.Println(s.Size(id))
	}
}

func fixedValues(s *api.Store) {
	for _, id := range []string{"a", "b", "c"} { // want `3 passes take 3 rounds; as a batch they would take 1`
		fmt.Println(s.Size(id))
	}
}

func placeholders(s *api.Store, items []api.Item) {
	for _, item := range items { // want `Batch them`
		args := []any{item.ID}
		fmt.Println(s.One("SELECT size FROM items WHERE id = $"+fmt.Sprint(len(args)), args...))
	}
}
