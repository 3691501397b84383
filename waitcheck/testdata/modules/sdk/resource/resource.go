// Package resource cannot see the clients that it is used with.
package resource

import "net/http"

type Client interface {
	GetPath(path string) (*http.Response, error)
}

type System struct{ Client Client }

func (s *System) Part(name string) string {
	resp, _ := s.Client.GetPath(name)
	return resp.Status
}
