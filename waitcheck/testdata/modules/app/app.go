package app

import (
	"database/sql"
	"net/http"

	"example.com/sdk"
)

func unlocked(c *sdk.Client) string {
	return c.GetUnlocked("a") + c.GetUnlocked("b") // want `share c.last, which is written`
}

func locked(c *sdk.Client) string {
	return c.GetLocked("a") + c.GetLocked("b") // want `errgroup.Group.$`
}

func get(c *sdk.Client, url string) string { return sdk.Get(c, url) }

func throughHelpers(c *sdk.Client, urls []string) {
	for _, url := range urls { // want `share c.status, which is written`
		println(get(c, url))
	}
}

func clientOfEach(urls []string) {
	for _, url := range urls { // want `a slot for each answer.$`
		c := new(sdk.Client)
		println(c.GetUnlocked(url))
	}
}

func throughServices(c *sdk.Client) string {
	return c.Users.List() + c.Teams.List() // want `share c.Users.client.last`
}

func throughGetter(c *sdk.Client, n int) {
	for range n { // want `share c.last, which is written`
		println(c.Groups().List())
	}
}

type doer interface {
	Do(*http.Request) (*http.Response, error)
}

func throughInterface(c doer, urls []string) {
	for _, url := range urls { // want `share c.last, which is written`
		req, _ := http.NewRequest("GET", url, nil)
		resp, _ := c.Do(req)
		println(resp.Status)
	}
}

func fillOne(merged map[string]any) bool {
	a := sdk.GetInto("a", &merged) // want `share merged, which is written`
	return sdk.GetInto("b", &merged) == a
}

func built(db *sql.DB, ids []string) {
	for _, id := range ids { // want `Batch them`
		b := new(sdk.SelectBuilder)
		b.Where(id)
		text, args := b.Build()
		println(db.QueryRow(text, args...))
	}
}

func seldomRuns(isScript bool) {
	println(sdk.LoadConfig("a", isScript), sdk.LoadConfig("b", isScript))
}

func setAndGet(c *sdk.Client, url string) string {
	resp, _ := http.Get(url)
	c.SetStatus(resp.Status)
	return resp.Status
}

func throughSetter(c *sdk.Client, urls []string) {
	for _, url := range urls { // want `share c.status, which is written`
		println(setAndGet(c, url))
	}
}

func oneOptions(options *sdk.Options) string {
	return sdk.List("a", options) + sdk.List("b", options) // want `share options.Page, which is written`
}

func keyInRecord(t *sdk.Table, ids []string) {
	for _, id := range ids { // want `Batch them`
		record := struct{ ID, Name string }{ID: id}
		t.First(&record)
	}
}

func poolAsArgument(db *sql.DB, ids []string) {
	for _, id := range ids { // want `Batch them`
		var size int
		sdk.Select(db, &size, "SELECT size FROM items WHERE id = ?", id)
	}
}

func firstFree(t *sdk.Table, names []string) string {
	for _, name := range names {
		var n int
		t.Count(name, &n)
		if n == 0 {
			return name
		}
	}
	return ""
}

// Both are doubtful, and so not shown.
func cachedInLibrary(d *sdk.Directory, ids []string) {
	println(d.Name("a"), d.Name("b"))
	for _, id := range ids {
		println(d.Name(id))
	}
}

func optionalCache(s *sdk.Session, ids []string) {
	for _, id := range ids { // want `Batch them`
		println(s.Size(id))
	}
}
