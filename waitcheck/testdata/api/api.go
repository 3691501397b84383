// Package api is a client, for the other packages to follow.
package api

import (
	"database/sql"
	"encoding/json"
	"net/http"
	"strings"
)

type Item struct {
	ID, Owner, Next string
	Size            int
	Ready           bool
}

type Client struct{ HTTP *http.Client }

func (c *Client) Do(method, path string, into any) error {
	req, err := http.NewRequest(method, path, nil)
	if err != nil {
		return err
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(into)
}

func (c *Client) Item(id string) (item Item, err error) {
	err = c.Do(http.MethodGet, "/items/"+id, &item)
	return item, err
}

// GetTicket has the name of a read, and the method of a write.
func (c *Client) GetTicket(id string) (item Item, err error) {
	err = c.Do(http.MethodPost, "/tickets/"+id, &item)
	return item, err
}

func (c *Client) Remove(id string) error { return c.Do("DELETE", "/items/"+id, nil) }

// FetchLocal has the name of a request, and makes none.
func FetchLocal(id string) (Item, error) { return Item{ID: id}, nil }

// Graph sends every operation by POST.
func Graph(document string, into any) error {
	resp, err := http.Post("/graphql", "application/json", strings.NewReader(document))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(into)
}

type Store struct{ DB *sql.DB }

func (s *Store) One(query string, args ...any) (n int, err error) {
	err = s.DB.QueryRow(query, args...).Scan(&n)
	return n, err
}

func (s *Store) Size(id string) (int, error) {
	return s.One("/* by id */ select size from items where id = ?", id)
}
