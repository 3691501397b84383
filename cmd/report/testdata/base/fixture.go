package p

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

var (
	scale = flag.Float64("scale", 1, "multiplies every time")
	sink  []byte
)

// BenchmarkX has a sub-benchmark for each line of the constant plan: a name,
// and what to do. Its times are made up.
func BenchmarkX(b *testing.B) {
	for line := range strings.SplitSeq(plan, ";") {
		name, action, _ := strings.Cut(line, " ")
		b.Run(name, func(b *testing.B) {
			if action != "alloc" {
				b.StopTimer() // or a stray allocation would look like a change
				b.ResetTimer()
			}
			ns := 100.0
			switch action {
			case "fail":
				b.Fatal("out of cheese")
			case "panic":
				panic("out of cheese")
			case "exit":
				os.Exit(0)
			case "skip":
				b.Skip()
			case "hang":
				os.WriteFile(os.Getenv("PIDFILE"), fmt.Append(nil, os.Getpid()), 0o666)
				time.Sleep(time.Hour)
			case "edit":
				os.Chtimes("plan.go", time.Now(), time.Now())
			case "alloc":
				for b.Loop() {
					sink = make([]byte, 64)
				}
			case "file":
				text, err := os.ReadFile("testdata/ns")
				if err != nil {
					b.Fatal(err)
				}
				fmt.Sscan(string(text), &ns)
			case "1round", "2rounds":
				fmt.Println("Unit rounds/op assume=exact")
				b.ReportMetric(float64(action[0]-'0'), "rounds/op")
				ns = 0
			default:
				fmt.Sscan(action, &ns)
			}
			b.ReportMetric(ns**scale, "ns/op")
		})
	}
}
