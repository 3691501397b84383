package scenarios

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var realHTTP = &Topic{
	Title:  "Over real HTTP",
	Suite:  "waiting",
	Advice: "Real requests overlap just as timers do. Check the status, the format and the value, and always set a timeout.",
	order:  7,
}

func init() { register(realHTTP, height()) }

const (
	chainHeight   = 5386318
	heightLatency = 562 * ms
)

var (
	errStatus  = errors.New("bad status")
	errNotJSON = errors.New("not JSON")
	errHeight  = errors.New("not a number")
	errTimeout = errors.New("timed out")
)

func height() *Scenario {
	const path, patience, impatience = "/blocks/height", 5000 * ms, 200 * ms

	// style gets each of the paths, at most atOnce at a time.
	style := func(s Style, atOnce int, timeout time.Duration, paths ...string) Style {
		s.Loop = func(e *Env, t *loop.Task) (any, error) {
			client := e.httpClient()
			return loop.Map(t.Loop, paths, atOnce, func(t *loop.Task, path string) (int, error) {
				return loop.Go(t.Loop, func(ctx context.Context) (int, error) {
					return e.getHeight(ctx, client, path, timeout)
				}).Await(t)
			}).Await(t)
		}
		s.Go = func(ctx context.Context, e *Env) (any, error) {
			client := e.httpClient()
			return mapTogether(ctx, atOnce, paths, func(ctx context.Context, path string) (int, error) {
				return e.getHeight(ctx, client, path, timeout)
			})
		}
		return s
	}
	failing := func(name string, ideal, timeout time.Duration, path string, want error) Style {
		return style(Style{Name: name, Ideal: ideal, Want: want, Outcome: want.Error()}, 1, timeout, path)
	}
	three := slices.Repeat([]int{chainHeight}, 3)
	return &Scenario{
		Name:     "Height",
		Question: "Does the lesson hold for real requests to a real server?",
		Meaning:  "It does: HTTP on loopback adds little to the server's own time. Each kind of bad answer gives its own error.",
		Fixture:  serveHeight,
		Params: Params{
			"path": path, "patience": patience, "impatience": impatience,
			"badStatus": errStatus, "notJSON": errNotJSON, "badHeight": errHeight, "timedOut": errTimeout,
		},
		Claims: []Claim{{Text: "all takes a third of the time of sequential", Style: "all", AtMost: 1.0 / 3, Of: "sequential"}},
		Styles: []Style{
			style(Style{Name: "single", Ideal: heightLatency, Reference: heightLatency, Want: three[:1], Outcome: fmt.Sprint(chainHeight)}, 1, patience, path),
			style(Style{Name: "sequential", Ideal: 3 * heightLatency, Want: three, Outcome: "3 heights"}, 1, patience, path, path, path),
			style(Style{Name: "all", Ideal: heightLatency, Want: three, Outcome: "3 heights"}, 3, patience, path, path, path),
			failing("status", heightLatency, patience, "/broken", errStatus),
			failing("html", heightLatency, patience, "/page", errNotJSON),
			failing("text", heightLatency, patience, "/text", errHeight),
			failing("timeout", impatience, impatience, path, errTimeout),
		},
	}
}

func (e *Env) getHeight(ctx context.Context, client *http.Client, path string, timeout time.Duration) (int, error) {
	defer e.Record("GET " + path)() // on the virtual clock the server counts the wait
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, e.Location+path, nil)
	if err != nil {
		return 0, err
	}
	resp, err := client.Do(req)
	if errors.Is(err, context.DeadlineExceeded) {
		return 0, errTimeout
	} else if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return 0, errStatus
	}
	var body struct{ Height *int }
	err = json.NewDecoder(resp.Body).Decode(&body)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType || err == nil && body.Height == nil {
		return 0, errHeight
	} else if err != nil {
		return 0, errNotJSON
	}
	return *body.Height, nil
}

func answerHeight(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/blocks/height":
		fmt.Fprintf(w, `{"height": %d}`, chainHeight)
	case "/page":
		_, _ = io.WriteString(w, "<!doctype html><title>Sign in</title>")
	case "/text":
		_, _ = io.WriteString(w, `{"height": "tall"}`)
	default:
		w.WriteHeader(http.StatusInternalServerError)
	}
}

// loopbackClient keeps a connection for each of the requests made together.
var loopbackClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 3}}

func (e *Env) httpClient() *http.Client {
	if e.Virtual != nil {
		return e.Virtual.HTTPClient(http.HandlerFunc(answerHeight), heightLatency)
	}
	return loopbackClient
}

// serveHeight starts the server on loopback. On the virtual clock the client
// brings its own, in memory.
func serveHeight(e *Env) (url string, stop func(), err error) {
	if e.Virtual != nil {
		return "http://node.example", func() {}, nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(heightLatency):
			answerHeight(w, r)
		case <-r.Context().Done():
		}
	}))
	return server.URL, server.Close, nil
}
