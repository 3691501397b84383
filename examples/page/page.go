// Package page loads an account page in two ways, to show what waittest finds.
// The page needs a user, then three services and a list from a database.
//
// This is ordinary production code: only its tests know of waittest.
package page

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
)

// A Page is what the account page shows.
type Page struct {
	User    User
	Balance int
	Unread  int
	Offers  []string
	Orders  []Order
}

// A User is whoever is signed in.
type User struct {
	ID   int
	Name string
}

// An Order is a purchase.
type Order struct {
	ID      int
	Product string
}

// A Loader loads pages.
type Loader struct {
	Client *http.Client
	DB     *sql.DB
}

// get decodes the API's answer into v.
func (l Loader) get(ctx context.Context, path string, v any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://api.example.com"+path, nil)
	if err != nil {
		return err
	}
	resp, err := l.Client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", path, resp.Status)
	}
	return json.NewDecoder(resp.Body).Decode(v)
}

func (u User) path(service string) string { return fmt.Sprintf("/users/%d/%s", u.ID, service) }
