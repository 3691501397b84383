package p

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
			case "log-forever":
				for {
					b.Logf("%s is waiting", b.Name())
					time.Sleep(10 * time.Millisecond)
				}
			case "child":
				exec.Command("sh", "-c", `echo $$ >"$PIDFILE"; exec sleep 3600`).Run()
			case "verbose":
				if testing.Verbose() {
					ns = 900
				}
			case "only-quiet", "only-verbose":
				if testing.Verbose() == (action == "only-quiet") {
					b.Skip()
				}
			case "edit":
				os.Chtimes("plan.go", time.Now(), time.Now())
			case "alloc":
				for b.Loop() {
					sink = make([]byte, 64)
				}
			case "file":
				ns = read(b, "testdata/ns")
			case "prose":
				ns = read(b, "NS.md")
			case "caller":
				_, file, _, _ := runtime.Caller(0)
				ns = read(b, filepath.Join(filepath.Dir(file), "testdata/ns"))
			case "git":
				root, _ := exec.Command("git", "rev-parse", "--show-toplevel").Output()
				ns = read(b, filepath.Join(strings.TrimSpace(string(root)), "ns"))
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

func read(b *testing.B, file string) (ns float64) {
	text, err := os.ReadFile(file)
	if err == nil {
		_, err = fmt.Sscan(string(text), &ns)
	}
	if err != nil {
		b.Fatal(err)
	}
	return ns
}
