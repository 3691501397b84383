// Package sdk is a library, of which a caller sees less than of its own module.
package sdk

import (
	"database/sql"
	"net/http"
	"os"
	"os/exec"
	"sync"
)

type Client struct {
	mu           sync.Mutex
	last, status string
	Users, Teams *Service
}

type Service struct{ client *Client }

func (s *Service) List() string { return s.client.GetUnlocked("list") }

func (c *Client) GetUnlocked(url string) string {
	resp, _ := http.Get(url)
	c.last = resp.Status
	return resp.Status
}

func (c *Client) GetLocked(url string) string {
	resp, _ := http.Get(url)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.note(resp)
	return resp.Status
}

func (c *Client) note(resp *http.Response) { c.status = resp.Status }

func Get(c *Client, url string) string {
	resp, _ := http.Get(url)
	c.note(resp)
	return resp.Status
}

func (c *Client) Groups() *Service { return &Service{client: c} }

func (c *Client) Do(req *http.Request) (*http.Response, error) {
	c.last = req.Method
	return http.DefaultClient.Do(req)
}

func GetInto(url string, into any) bool {
	_, err := http.Get(url)
	return err == nil
}

type SelectBuilder struct{ args []any }

func (b *SelectBuilder) Where(arg any) *SelectBuilder {
	b.args = append(b.args, arg)
	return b
}

func (b *SelectBuilder) Build() (string, []any) { return "SELECT size FROM items WHERE id = ?", b.args }

func LoadConfig(path string, isScript bool) (text []byte) {
	if isScript {
		text, _ = exec.Command(path).Output()
	} else {
		text, _ = os.ReadFile(path)
	}
	return text
}

func (c *Client) SetStatus(status string) { c.status = status }

type Options struct{ Page int }

func List(url string, options *Options) string {
	options.Page = 1
	resp, _ := http.Get(url)
	return resp.Status
}

type Table struct{ db *sql.DB }

func (t *Table) First(record any) error { return t.db.QueryRow("SELECT * FROM items").Scan(record) }

type Queryer interface {
	QueryRow(text string, args ...any) *sql.Row
}

func Select(q Queryer, into any, text string, args ...any) error {
	return q.QueryRow(text, args...).Scan(into)
}

func (t *Table) Count(name string, n *int) error {
	return t.db.QueryRow("SELECT count(*) FROM items WHERE name = ?", name).Scan(n)
}

type Directory struct{ names map[string]string }

func (d *Directory) Name(id string) string {
	if name, ok := d.names[id]; ok {
		return name
	}
	resp, _ := http.Get(id)
	d.names[id] = resp.Status
	return resp.Status
}

type Session struct {
	db    *sql.DB
	cache map[string]int
}

func (s *Session) Size(id string) (size int) {
	if size, ok := s.cache[id]; ok {
		return size
	}
	s.db.QueryRow("SELECT size FROM items WHERE id = ?", id).Scan(&size)
	if s.cache != nil {
		s.cache[id] = size
	}
	return size
}
