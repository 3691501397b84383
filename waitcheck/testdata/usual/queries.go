package usual

import (
	"database/sql"
	"fmt"
	"slices"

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

func count(tx *sql.Tx, table string) (n int) {
	tx.QueryRow("SELECT count(*) FROM " + table).Scan(&n)
	return n
}

func inTransaction(tx *sql.Tx, tables []string) {
	for _, table := range tables { // want `Batch them.*cannot overlap.$`
		fmt.Println(count(tx, table))
		fmt.Println(c.Item(table))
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
