package bench

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/waitbench/waitbench/scenarios"
	"github.com/waitbench/waitbench/waittest"
)

// A fixture is the file that a scenario's styles read, or the server that they ask.
type fixture struct {
	location string       // a file's name or a URL; empty if the scenario has neither
	client   *http.Client // reaches the server
	release  func()
}

// newFixture makes what s declares. On the real clock, virtual is nil.
func newFixture(s *scenarios.Scenario, virtual *waittest.Env) (*fixture, error) {
	switch {
	case s.File != nil:
		return tempFile(s.File)
	case s.Server != nil && virtual != nil:
		client := virtual.HTTPClient(s.Server.Answer, s.Server.Latency)
		return &fixture{location: "http://server.example", client: client, release: func() {}}, nil
	case s.Server != nil:
		return loopbackServer(s.Server), nil
	}
	return &fixture{release: func() {}}, nil
}

func tempFile(write func(io.Writer) error) (*fixture, error) {
	file, err := os.CreateTemp("", "waitbench-")
	if err != nil {
		return nil, err
	}
	remove := func() { os.Remove(file.Name()) }
	err = write(file)
	if err := errors.Join(err, file.Close()); err != nil {
		remove()
		return nil, fmt.Errorf("%w; set TMPDIR to a directory with room for the scenario's file", err)
	}
	return &fixture{location: file.Name(), release: remove}, nil
}

func loopbackServer(s *scenarios.Server) *fixture {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(s.Latency):
			s.Answer(w, r)
		case <-r.Context().Done():
		}
	}))
	// Keep a connection for each of the requests made together, and not just two.
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}
	return &fixture{location: server.URL, client: client, release: server.Close}
}
