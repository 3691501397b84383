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
	location string       // a file's name or a URL; empty if there is neither
	client   *http.Client // reaches the server
	release  func()       // may be nil
}

// openFixture makes what s declares, unless it has. On the real clock, virtual is nil.
func (f *fixture) openFixture(s *scenarios.Scenario, virtual *waittest.Env) error {
	switch {
	case f.location != "":
	case s.File != nil:
		return f.createFile(s.File)
	case s.Server != nil && virtual != nil:
		f.location = "http://server.example"
		f.client = virtual.HTTPClient(s.Server.Answer, s.Server.Latency)
	case s.Server != nil:
		f.serveOnLoopback(s.Server)
	}
	return nil
}

func (f *fixture) createFile(write func(io.Writer) error) error {
	file, err := os.CreateTemp("", "waitbench-")
	if err != nil {
		return err
	}
	f.release = func() { os.Remove(file.Name()) }
	if err := errors.Join(write(file), file.Close()); err != nil {
		return fmt.Errorf("%w; set TMPDIR to a directory with room for the scenario's file", err)
	}
	f.location = file.Name()
	return nil
}

func (f *fixture) serveOnLoopback(s *scenarios.Server) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(s.Latency):
			s.Answer(w, r)
		case <-r.Context().Done():
		}
	}))
	f.location, f.release = server.URL, server.Close
	// Keep a connection for each of the requests made together, and not just two.
	f.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}
}
