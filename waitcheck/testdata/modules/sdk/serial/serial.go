// Package serial has a client that sends one request at a time.
package serial

import (
	"net/http"
	"sync"

	"example.com/sdk/resource"
)

type Client struct{ mu sync.Mutex }

func (c *Client) GetPath(path string) (*http.Response, error) {
	c.mu.Lock()
	resp, err := http.Get(path)
	c.mu.Unlock()
	return resp, err
}

func (c *Client) System() *resource.System { return &resource.System{Client: c} }
