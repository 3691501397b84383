// Package minor has the findings that only -all shows.
package minor

import (
	"database/sql"
	"fmt"
	"os/exec"

	"github.com/waitbench/waitbench/waitcheck/testdata/api"
)

func writes(c *api.Client, s *api.Store, ids []string) {
	for _, id := range ids { // want `errgroup.*may write`
		c.Remove(id)
	}
	for _, id := range ids { // want `may write`
		fmt.Println(c.GetTicket(id))
	}
	for _, id := range ids { // want `a remote call.*may write`
		api.Graph("mutation { remove(id: "+id+") }", nil)
	}
	for _, id := range ids { // want `one statement for all the rows.*may write`
		fmt.Println(s.One("INSERT INTO items VALUES (?) RETURNING id", id))
	}
	for _, id := range ids { // want `a subprocess.*may write`
		exec.Command(id).Run()
	}
}

func move(tx *sql.Tx, id string) {
	tx.Exec("INSERT INTO old SELECT * FROM items WHERE id = ?", id)
	tx.Exec("DELETE FROM items WHERE id = ?", id)
}

func inTransaction(tx *sql.Tx, ids []string) {
	for _, id := range ids { // want `one statement for all the rows. They can be on one transaction`
		tx.Exec("DELETE FROM items WHERE id = ?", id)
	}
	for _, id := range ids { // neither remedy fits
		move(tx, id)
	}
}

func fewQueries(s *api.Store) int {
	a, _ := s.Size("a") // want `2 queries`
	b, _ := s.Size("b")
	return a + b
}

func likelyOneOrTheOther(c *api.Client, id, name string) {
	if id != "" {
		fmt.Println(c.Item(id)) // want `2 HTTP requests`
	}
	if name != "" {
		fmt.Println(c.Item(name))
	}
}

func repeated(c *api.Client, samples []api.Item) {
	for i := range samples { // want `each pass`
		samples[i], _ = c.Item("now")
	}
}

func resolve(c *api.Client, name string) string {
	if len(name) != 32 {
		item, _ := c.Item(name)
		return item.ID
	}
	return name
}

func seldomWaits(c *api.Client, names []string) {
	for _, name := range names { // want `each pass`
		fmt.Println(resolve(c, name))
	}
}

func requestBesideSubprocess(c *api.Client) {
	item, _ := c.Item("a") // want `2 requests`
	fmt.Println(item, git("rev-parse", "HEAD"))
}
