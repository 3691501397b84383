package clienttest

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/waitbench/waitbench/waittest"
)

// serveRedis answers PING, and refuses the commands of a handshake as an old server would.
func serveRedis(conn net.Conn) {
	defer conn.Close()
	lines := bufio.NewScanner(conn)
	for lines.Scan() {
		var words int
		_, _ = fmt.Sscanf(lines.Text(), "*%d", &words)
		reply := "-ERR unknown command\r\n"
		for range 2 * words { // each has a line for its length
			if lines.Scan() && strings.EqualFold(lines.Text(), "ping") {
				reply = "+PONG\r\n"
			}
		}
		fmt.Fprint(conn, reply)
	}
}

// With default options go-redis keeps timers in a sync.Pool, from one run to the next.
func TestRedisOnTheVirtualClockAgain(t *testing.T) {
	for range 3 {
		r := waittest.Run(t, func(e *waittest.Env) {
			dialer := e.Dialer(20 * time.Millisecond)
			listener := dialer.Listen()
			go func() {
				for {
					conn, err := listener.Accept()
					if err != nil {
						return
					}
					go serveRedis(conn)
				}
			}()
			client := redis.NewClient(&redis.Options{Dialer: dialer.DialContext})
			e.Cleanup(func() { client.Close() })

			var wg sync.WaitGroup
			for range 2 * client.Options().PoolSize {
				wg.Go(func() {
					if err := client.Ping(e.Context()).Err(); err != nil {
						t.Error(err)
					}
				})
			}
			wg.Wait()
		})
		if r.Rounds < 2 {
			t.Errorf("want half of the calls to wait for a connection, got\n%v", r)
		}
	}
}
