package clienttest

import (
	"bytes"
	"context"
	"database/sql"
	"maps"
	"net"
	"regexp"
	"runtime"
	"runtime/trace"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/waitbench/waitbench/internal/recording"
)

// The reader of execution traces knows these clients by the names of their functions.

// traceOf runs f under an execution trace, and returns the requests in it.
//
// If the machine stalls a write, pgx reads in the background, and the next reply
// may leave no sign. Then f is run again.
func traceOf(t *testing.T, f func()) []recording.Request {
	t.Helper()
	for {
		if data := record(t, f); !bytes.Contains(data, []byte("bgreader.(*BGReader).bgRead")) {
			return requestsIn(t, data)
		}
	}
}

func record(t *testing.T, f func()) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := trace.Start(&data); err != nil {
		t.Skip("cannot record beside another trace:", err)
	}
	func() {
		defer trace.Stop()
		f()
	}()
	return data.Bytes()
}

func requestsIn(t *testing.T, data []byte) []recording.Request {
	t.Helper()
	var r recording.Reader
	check(t, r.Read("trace", bytes.NewReader(data)))
	return r.Recording().Requests
}

// awaitGoroutine returns when a goroutine's stack matches pattern.
func awaitGoroutine(pattern string) {
	stack := regexp.MustCompile(pattern)
	dump := make([]byte, 1<<20)
	for !stack.Match(dump[:runtime.Stack(dump, true)]) {
		runtime.Gosched()
	}
}

// checkTraced compares the number of waits of each label, in all the requests, with want.
func checkTraced(t *testing.T, requests []recording.Request, want map[string]int) {
	t.Helper()
	got := make(map[string]int)
	for _, r := range requests {
		for _, w := range r.Waits {
			label := strings.Replace(w.Label, "clienttest.", "", 1)
			if w.Query {
				label += ", a query"
			}
			got[label]++
			if !strings.HasPrefix(w.Site, "trace_test.go:") {
				t.Errorf("%s: want a site in this file, got %+v", r.Kind, w)
			}
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got waits %v, want %v", got, want)
	}
}

const manyRows = "SELECT repeat('x', 1000) FROM generate_series(1, $1::int)"

func readRows(db *sql.DB) {
	rows := must(db.Query(manyRows, 500))
	defer rows.Close()
	for rows.Next() {
		continue
	}
}

func TestTraceOfSQL(t *testing.T) {
	url := needServer(t, "WAITBENCH_POSTGRES")
	for _, driver := range []string{"postgres", "pgx"} {
		db := must(sql.Open(driver, url))
		defer db.Close()
		requests := traceOf(t, func() {
			for range 10 { // the first connects
				readRows(db)
			}
		})
		checkTraced(t, requests, map[string]int{"SQL in readRows, a query": 10})
	}
}

func collectRows(ctx context.Context, pool *pgxpool.Pool) {
	must(pgx.CollectRows(must(pool.Query(ctx, manyRows, 500)), pgx.RowTo[string]))
}

func writeThree(tx pgx.Tx) error {
	for id := range 3 {
		must(tx.Exec(context.Background(), "SELECT $1::int", id))
	}
	return nil
}

func transact(ctx context.Context, pool *pgxpool.Pool) error {
	return pgx.BeginFunc(ctx, pool, writeThree)
}

func TestTraceOfPgx(t *testing.T) {
	pool := must(pgxpool.New(t.Context(), needServer(t, "WAITBENCH_POSTGRES")))
	defer pool.Close()
	requests := traceOf(t, func() {
		for range 10 {
			collectRows(t.Context(), pool)
		}
		check(t, transact(t.Context(), pool))
	})
	checkTraced(t, requests, map[string]int{
		"SQL in collectRows, a query": 10, "BEGIN in transact": 1, "COMMIT in transact": 1, "SQL in writeThree": 3,
	})
}

// A stallingConn stays in Write until pgx has begun to read in the background.
type stallingConn struct {
	net.Conn
	stall *atomic.Bool
}

func (c stallingConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if c.stall.Load() {
		awaitGoroutine(`\[chan send.*\n.*/pgconn\.`)
	}
	return n, err
}

func TestTraceOfPgxWithSlowWrites(t *testing.T) {
	var stall atomic.Bool
	config := must(pgx.ParseConfig(needServer(t, "WAITBENCH_POSTGRES")))
	config.DialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := net.Dial(network, address)
		return stallingConn{conn, &stall}, err
	}
	conn := must(pgx.ConnectConfig(t.Context(), config))
	defer conn.Close(t.Context())
	tx := must(conn.Begin(t.Context()))

	stall.Store(true)
	defer stall.Store(false)
	data := record(t, func() { check(t, writeThree(tx)) })
	checkTraced(t, requestsIn(t, data), map[string]int{"SQL in writeThree": 3})
}

func getKeys(ctx context.Context, client redis.Cmdable) {
	for range 10 {
		client.HGetAll(ctx, "no such key")
	}
}

func getKeysAtOnce(ctx context.Context, client *redis.Client) {
	pipe := client.Pipeline()
	getKeys(ctx, pipe)
	must(pipe.Exec(ctx))
}

func TestTraceOfRedis(t *testing.T) {
	client := redis.NewClient(must(redis.ParseURL(needServer(t, "WAITBENCH_REDIS"))))
	defer client.Close()
	requests := traceOf(t, func() {
		getKeys(t.Context(), client)
		getKeysAtOnce(t.Context(), client)
	})
	checkTraced(t, requests, map[string]int{"cache in getKeys, a query": 10, "cache in getKeysAtOnce": 1})
}

type slowHealth struct {
	healthpb.UnimplementedHealthServer
}

func (slowHealth) Check(context.Context, *healthpb.HealthCheckRequest) (*healthpb.HealthCheckResponse, error) {
	// A call whose reply is there before its caller blocks is no wait.
	awaitGoroutine(`\[select.*\n.*waitOnHeader`)
	for range 3 {
		time.Sleep(ms)
	}
	return &healthpb.HealthCheckResponse{}, nil
}

func checkHealth(ctx context.Context, conn *grpc.ClientConn) {
	must(healthpb.NewHealthClient(conn).Check(ctx, &healthpb.HealthCheckRequest{}))
}

func TestTraceOfGRPC(t *testing.T) {
	for workers := range uint32(2) {
		server := grpc.NewServer(grpc.NumStreamWorkers(workers))
		healthpb.RegisterHealthServer(server, slowHealth{})
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		go func() { _ = server.Serve(listener) }()
		conn := must(grpc.NewClient("passthrough:///"+listener.Addr().String(),
			grpc.WithTransportCredentials(insecure.NewCredentials())))
		requests := traceOf(t, func() {
			for range 10 {
				checkHealth(t.Context(), conn)
			}
			check(t, conn.Close())
			server.GracefulStop()
		})

		var handled int
		var others []recording.Request
		for _, r := range requests {
			if r.Kind != "clienttest.slowHealth.Check" {
				others = append(others, r)
				continue
			}
			handled++
			checkTraced(t, []recording.Request{r}, map[string]int{"sleep in slowHealth.Check": 3})
		}
		// The first or the last may be left out as a fragment, if a worker's turn is not all in the trace.
		if handled < 8 || handled > 10 {
			t.Errorf("with %d workers: %d calls of the handler, want 10", workers, handled)
		}
		checkTraced(t, others, map[string]int{"gRPC in checkHealth": 10})
	}
}
