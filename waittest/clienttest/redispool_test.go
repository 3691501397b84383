package clienttest

import (
	"bufio"
	"fmt"
	"net"
	"strings"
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
		var poolSize int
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

			// Half of the calls wait for a connection, each with a timer.
			poolSize = client.Options().PoolSize
			together(2*poolSize, func() { check(t, client.Ping(e.Context()).Err()) })
		})
		var pings []waittest.Wait
		for _, w := range r.Timeline {
			if w.Label == "ping" {
				pings = append(pings, w)
			}
		}
		if len(pings) != 2*poolSize || r.Peak != poolSize || pings[poolSize].Start != pings[0].End {
			t.Errorf("want two rounds of %d pings, got\n%v", poolSize, r)
		}
	}
}
