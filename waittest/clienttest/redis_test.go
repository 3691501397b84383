package clienttest

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/waitbench/waitbench/waittest"
)

func newRedis(t *testing.T, e *waittest.Env) *redis.Client {
	options, err := redis.ParseURL(os.Getenv("WAITBENCH_REDIS"))
	if err != nil {
		t.Fatal(err)
	}
	options.Dialer = e.Dialer(20 * time.Millisecond).DialContext
	client := redis.NewClient(options)
	e.Cleanup(func() { client.Close() })
	return client
}

func TestRedis(t *testing.T) {
	needServer(t, "WAITBENCH_REDIS")
	inRow := waittest.Run(t, func(e *waittest.Env) {
		client := newRedis(t, e)
		for id := range 10 {
			if err := client.Exists(e.Context(), fmt.Sprint("user:", id)).Err(); err != nil {
				t.Fatal(err)
			}
		}
	}, waittest.RealClock)
	pipelined := waittest.Run(t, func(e *waittest.Env) {
		pipe := newRedis(t, e).Pipeline()
		for id := range 10 {
			pipe.Exists(e.Context(), fmt.Sprint("user:", id))
		}
		if _, err := pipe.Exec(e.Context()); err != nil {
			t.Fatal(err)
		}
	}, waittest.RealClock)
	if inRow.Rounds-pipelined.Rounds != 9 { // both begin with a handshake
		t.Errorf("want a pipeline to save 9 rounds, got\n%v\n%v", inRow, pipelined)
	}
	t.Logf("\n%v\n%v", inRow, pipelined)
	checkSites(t, inRow, "redis_test.go")
}

// afterPing returns r without the handshake and the PING that caused it.
func afterPing(r waittest.Result) waittest.Result {
	for i, w := range r.Timeline {
		if w.Label == "ping" {
			r.Timeline = r.Timeline[i+1:]
			break
		}
	}
	return r
}

func TestRedisLargeValues(t *testing.T) {
	needServer(t, "WAITBENCH_REDIS")
	value := strings.Repeat("secret", 500_000)
	r := waittest.Run(t, func(e *waittest.Env) {
		client, ctx := newRedis(t, e), e.Context()
		check(t, client.Ping(ctx).Err())
		check(t, client.Set(ctx, "waitbench:secret", value, time.Minute).Err())
		if got := must(client.GetDel(ctx, "waitbench:secret").Result()); got != value {
			t.Errorf("got %d bytes back, want %d", len(got), len(value))
		}
	}, waittest.RealClock)
	checkLabels(t, afterPing(r), "set", "getdel")
	if strings.Contains(fmt.Sprint(r.Timeline), "secret") {
		t.Errorf("a key or value shows in %v", r)
	}
}

// The pool finds a dead connection by a peek at its socket. Were that hidden,
// the second command would fail, since it gets no retry.
func TestRedisHealthCheck(t *testing.T) {
	options := must(redis.ParseURL(needServer(t, "WAITBENCH_REDIS")))
	options.MaxRetries = -1
	admin := redis.NewClient(must(redis.ParseURL(os.Getenv("WAITBENCH_REDIS"))))
	defer admin.Close()
	waittest.Run(t, func(e *waittest.Env) {
		options.Dialer = e.Dialer(ms).DialContext
		client, ctx := redis.NewClient(options), e.Context()
		defer client.Close()
		first := must(client.ClientID(ctx).Result())
		check(t, admin.ClientKillByFilter(ctx, "ID", fmt.Sprint(first)).Err())
		check(t, admin.Ping(ctx).Err()) // the socket is closed by now
		if second, err := client.ClientID(ctx).Result(); err != nil || second == first {
			t.Errorf("got connection %d, %v; want a new one", second, err)
		}
	}, waittest.RealClock)
}

func TestRedisTimeout(t *testing.T) {
	options := must(redis.ParseURL(needServer(t, "WAITBENCH_REDIS")))
	options.MaxRetries = -1
	r := waittest.Run(t, func(e *waittest.Env) {
		options.Dialer = e.Dialer(ms).DialContext
		client, ctx := redis.NewClient(options), e.Context()
		defer client.Close()
		check(t, client.Ping(ctx).Err())
		if err := client.WithTimeout(50*ms).Do(ctx, "blpop", "waitbench:empty", 0).Err(); !os.IsTimeout(err) {
			t.Errorf("got %v, want a timeout", err)
		}
	}, waittest.RealClock)
	checkLabels(t, afterPing(r), "blpop")
	if !r.Timeline[r.Waits-1].Unfinished {
		t.Errorf("want the last wait unfinished, got %v", r)
	}
}
