package clienttest

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	reflectionpb "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/waitbench/waitbench/waittest"
)

func newHealthClient(t *testing.T, e *waittest.Env) healthpb.HealthClient {
	listener := bufconn.Listen(1 << 20)
	server := grpc.NewServer()
	healthpb.RegisterHealthServer(server, health.NewServer()) // your service, or a fake of it
	go func() { _ = server.Serve(listener) }()
	e.Cleanup(server.Stop)

	dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
	delay := func(ctx context.Context, method string, req, reply any,
		conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
		if err := e.Wait(ctx, method, 50*time.Millisecond); err != nil {
			return status.FromContextError(err).Err()
		}
		return invoke(ctx, method, req, reply, conn, opts...)
	}
	conn, err := grpc.NewClient("passthrough:///health.test",
		grpc.WithContextDialer(dial),
		grpc.WithChainUnaryInterceptor(delay),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	e.Cleanup(func() { conn.Close() })
	return healthpb.NewHealthClient(conn)
}

func TestGRPC(t *testing.T) {
	call := func(ctx context.Context, client healthpb.HealthClient) {
		if _, err := client.Check(ctx, &healthpb.HealthCheckRequest{}); err != nil {
			t.Error(err)
		}
	}
	inRow := waittest.Run(t, func(e *waittest.Env) {
		client := newHealthClient(t, e)
		for range 10 {
			call(e.Context(), client)
		}
	})
	atOnce := waittest.Run(t, func(e *waittest.Env) {
		client := newHealthClient(t, e)
		var wg sync.WaitGroup
		for range 10 {
			wg.Go(func() { call(e.Context(), client) })
		}
		wg.Wait()
	})
	if inRow.Rounds != 10 || atOnce.Rounds != 1 {
		t.Errorf("want 10 rounds and 1, got\n%v\n%v", inRow, atOnce)
	}
	t.Logf("\n%v\n%v", inRow, atOnce)
	checkSites(t, inRow, "grpc_test.go")
}

// dialGRPC connects to a new server through a Dialer.
func dialGRPC(t *testing.T, e *waittest.Env) *grpc.ClientConn {
	server := grpc.NewServer()
	healthpb.RegisterHealthServer(server, health.NewServer())
	reflection.Register(server)
	e.Cleanup(server.Stop)

	dialer := e.Dialer(50 * time.Millisecond)
	listener := dialer.Listen()
	go func() { _ = server.Serve(listener) }()
	conn, err := grpc.NewClient("passthrough:///health.test",
		grpc.WithContextDialer(dialer.DialTCP),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	e.Cleanup(func() { conn.Close() })
	return conn
}

// useHealth makes three calls in a row, and then ten at once.
func useHealth(ctx context.Context, conn *grpc.ClientConn) {
	call := func() { must(healthpb.NewHealthClient(conn).Check(ctx, &healthpb.HealthCheckRequest{})) }
	for range 3 {
		call()
	}
	together(10, call)
}

func TestGRPCThroughDialer(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) { useHealth(e.Context(), dialGRPC(t, e)) })
	if r.Elapsed != 200*ms || r.Waits != 13 || r.Rounds != 4 || r.Peak != 10 {
		t.Errorf("want 200ms for 13 waits in 4 rounds, got %v", r)
	}
	checkSites(t, r, "grpc_test.go")
}

func TestGRPCOnARealSocket(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	server := grpc.NewServer()
	healthpb.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	r := waittest.Run(t, func(e *waittest.Env) {
		conn := must(grpc.NewClient("passthrough:///"+listener.Addr().String(),
			grpc.WithContextDialer(e.Dialer(20*ms).DialTCP),
			grpc.WithTransportCredentials(insecure.NewCredentials())))
		defer conn.Close()
		useHealth(e.Context(), conn)
	}, waittest.RealClock)
	if r.Waits != 13 || r.Rounds < 4 || r.Elapsed < 80*ms {
		t.Errorf("want 13 waits in 4 rounds of 20ms, got %v", r)
	}
	checkSites(t, r, "grpc_test.go")
}

func TestGRPCStream(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		stream := must(reflectionpb.NewServerReflectionClient(dialGRPC(t, e)).ServerReflectionInfo(e.Context()))
		for range 5 {
			check(t, stream.Send(&reflectionpb.ServerReflectionRequest{
				MessageRequest: &reflectionpb.ServerReflectionRequest_ListServices{},
			}))
			must(stream.Recv())
		}
		check(t, stream.CloseSend())
		if _, err := stream.Recv(); err != io.EOF { //nolint:errorlint // as gRPC documents it
			t.Errorf("the stream ended with %v", err)
		}
	})
	if r.Elapsed != 300*ms || r.Waits != 6 || r.Rounds != 6 {
		t.Errorf("want a round for each of 5 messages and for the end, got %v", r)
	}
}

func TestGRPCDeadline(t *testing.T) {
	r := waittest.Run(t, func(e *waittest.Env) {
		client := healthpb.NewHealthClient(dialGRPC(t, e))
		ctx, cancel := context.WithTimeout(e.Context(), 20*ms)
		defer cancel()
		if _, err := client.Check(ctx, &healthpb.HealthCheckRequest{}); status.Code(err) != codes.DeadlineExceeded {
			t.Errorf("got %v, want DeadlineExceeded", err)
		}
		must(client.Check(e.Context(), &healthpb.HealthCheckRequest{}))
	})
	if r.Waits != 2 || r.Elapsed != 70*ms || !r.Timeline[0].Unfinished || r.Timeline[0].End != 20*ms {
		t.Errorf("want a wait given up at 20ms and then a whole one, got %v", r)
	}
}
