package usual

import (
	"database/sql"
	"net/http"
)

func inTest(ids []string) {
	for _, id := range ids {
		c.Item(id)
	}
}

// Neither of these may change a finding in another file.

type recorder struct{ requests int }

func (r *recorder) RoundTrip(*http.Request) (*http.Response, error) {
	r.requests++
	return nil, nil
}

func inMemory(db *sql.DB) { db.SetMaxOpenConns(1) }
