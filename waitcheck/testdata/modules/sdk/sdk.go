// Package sdk is a library, of which a caller sees less than of its own module.
package sdk

import (
	"net/http"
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
