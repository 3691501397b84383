// Generate writes a synthetic run of go test, for timing compare and benchstat.
//
// Usage:
//
//	go run ./internal/compare/testdata/generate.go [flags] > old.txt
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
)

func main() {
	benchmarks := flag.Int("benchmarks", 10_000, "how many benchmarks")
	count := flag.Int("count", 10, "samples of each")
	ties := flag.Bool("ties", false, "round times, so that many are equal")
	seed := flag.Uint64("seed", 1, "seed of the noise")
	flag.Parse()

	noise := rand.New(rand.NewPCG(*seed, 0))
	out := bufio.NewWriter(os.Stdout)
	fmt.Fprint(out, "goos: linux\ngoarch: amd64\npkg: example.com/big\ncpu: Example CPU\n")
	for i := range *benchmarks {
		for range *count {
			ns := float64(1000+i) * (1 + 0.03*noise.NormFloat64())
			if *ties {
				ns = math.Round(200 + 6*noise.NormFloat64())
			}
			fmt.Fprintf(out, "BenchmarkOp%d/size=%d-8 \t  200000\t%10.1f ns/op\t%8d B/op\t%8d allocs/op\n",
				i/10, i%10, ns, 64+i+noise.IntN(3), 1+i%7)
		}
	}
	fmt.Fprint(out, "PASS\nok  \texample.com/big\t1.000s\n")
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}
