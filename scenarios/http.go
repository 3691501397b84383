package scenarios

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/waitbench/waitbench/loop"
)

var realHTTP = &Topic{
	Title: "Over real HTTP",
	Suite: "waiting",
	Advice: "Real requests overlap just as timers do. " +
		"Check the status, the format and the value, and always set a timeout.",
	order: 7,
}

func init() { register(realHTTP, height) }

const (
	heightPath    = "/blocks/height"
	chainHeight   = 5386318
	heightLatency = 562 * ms

	longTimeout, shortTimeout = 5000 * ms, 200 * ms
)

var (
	errStatus  = errors.New("bad status")
	errNotJSON = errors.New("not JSON")
	errHeight  = errors.New("not a number")
	errTimeout = errors.New("timed out")
)

var threeHeights = []int{chainHeight, chainHeight, chainHeight}

var height = &Scenario{
	Name:     "Height",
	Question: "Does the lesson hold for real requests to a real server?",
	Meaning: "It does: HTTP on loopback adds little to the server's own time. " +
		"Each kind of bad answer gives its own error.",
	Server: &Server{Answer: answerHeight, Latency: heightLatency},
	Params: Params{"longTimeout": longTimeout, "shortTimeout": shortTimeout},
	Claims: []Claim{{Style: "all", Is: atMost(0.4), Of: "sequential"}},
	Styles: []Style{{
		Name: "single", Loop: heightSingle, Go: heightSingleGo,
		Ideal: heightLatency, Want: chainHeight,
	}, {
		Name: "sequential", Loop: heightSequential, Go: heightSequentialGo,
		Ideal: 3 * heightLatency, Want: threeHeights, Outcome: "3 heights",
	}, {
		Name: "all", Loop: heightAll, Go: heightAllGo,
		Ideal: heightLatency, Want: threeHeights, Outcome: "3 heights",
	}, {
		Name: "status", Loop: heightStatus, Go: heightStatusGo,
		Ideal: heightLatency, Want: errStatus,
	}, {
		Name: "html", Loop: heightHTML, Go: heightHTMLGo,
		Ideal: heightLatency, Want: errNotJSON,
	}, {
		Name: "text", Loop: heightText, Go: heightTextGo,
		Ideal: heightLatency, Want: errHeight,
	}, {
		Name: "timeout", Loop: heightTimeout, Go: heightTimeoutGo,
		Ideal: shortTimeout, Want: errTimeout,
	}},
}

// getHeight checks the status, the format and the value of the answer.
func getHeight(ctx context.Context, e *Env, path string, timeout time.Duration) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	resp, err := e.Get(ctx, path)
	if errors.Is(err, context.DeadlineExceeded) {
		return 0, errTimeout
	}
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return 0, errStatus
	}
	var body struct{ Height json.RawMessage }
	if err := json.NewDecoder(resp.Body).Decode(&body); err != nil {
		return 0, errNotJSON
	}
	n, err := strconv.Atoi(string(body.Height))
	if err != nil {
		return 0, errHeight
	}
	return n, nil
}

// requestHeight calls getHeight on a worker, since it blocks.
func requestHeight(e *Env, path string, timeout time.Duration) *loop.Promise[int] {
	return loop.Go(e.Loop, func(ctx context.Context) (int, error) {
		return getHeight(ctx, e, path, timeout)
	})
}

func heightSingle(e *Env, t *loop.Task) (any, error) {
	return requestHeight(e, heightPath, longTimeout).Await(t)
}

func heightSequential(e *Env, t *loop.Task) (any, error) {
	var heights []int
	for range 3 {
		h, err := requestHeight(e, heightPath, longTimeout).Await(t)
		if err != nil {
			return nil, err
		}
		heights = append(heights, h)
	}
	return heights, nil
}

func heightAll(e *Env, t *loop.Task) (any, error) {
	var pending []*loop.Promise[int]
	for range 3 {
		pending = append(pending, requestHeight(e, heightPath, longTimeout))
	}
	return loop.All(t.Loop, pending...).Await(t)
}

func heightStatus(e *Env, t *loop.Task) (any, error) {
	return requestHeight(e, "/broken", longTimeout).Await(t) // status 500
}

func heightHTML(e *Env, t *loop.Task) (any, error) {
	return requestHeight(e, "/page", longTimeout).Await(t) // a sign-in page
}

func heightText(e *Env, t *loop.Task) (any, error) {
	return requestHeight(e, "/text", longTimeout).Await(t) // {"height": "tall"}
}

func heightTimeout(e *Env, t *loop.Task) (any, error) {
	return requestHeight(e, heightPath, shortTimeout).Await(t)
}

func heightSingleGo(ctx context.Context, e *Env) (any, error) {
	return getHeight(ctx, e, heightPath, longTimeout)
}

func heightSequentialGo(ctx context.Context, e *Env) (any, error) {
	var heights []int
	for range 3 {
		h, err := getHeight(ctx, e, heightPath, longTimeout)
		if err != nil {
			return nil, err
		}
		heights = append(heights, h)
	}
	return heights, nil
}

func heightAllGo(ctx context.Context, e *Env) (any, error) {
	paths := []string{heightPath, heightPath, heightPath}
	return mapTogether(ctx, paths, func(ctx context.Context, path string) (int, error) {
		return getHeight(ctx, e, path, longTimeout)
	})
}

func heightStatusGo(ctx context.Context, e *Env) (any, error) {
	return getHeight(ctx, e, "/broken", longTimeout) // status 500
}

func heightHTMLGo(ctx context.Context, e *Env) (any, error) {
	return getHeight(ctx, e, "/page", longTimeout) // a sign-in page
}

func heightTextGo(ctx context.Context, e *Env) (any, error) {
	return getHeight(ctx, e, "/text", longTimeout) // {"height": "tall"}
}

func heightTimeoutGo(ctx context.Context, e *Env) (any, error) {
	return getHeight(ctx, e, heightPath, shortTimeout)
}

func answerHeight(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case heightPath:
		fmt.Fprintf(w, `{"height": %d}`, chainHeight)
	case "/page":
		fmt.Fprint(w, "<!doctype html><title>Sign in</title>")
	case "/text":
		fmt.Fprint(w, `{"height": "tall"}`)
	default:
		w.WriteHeader(http.StatusInternalServerError)
	}
}
