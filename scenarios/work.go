package scenarios

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/waitbench/waitbench/loop"
)

var realWork = &Topic{
	Title: "Work is not waiting",
	Suite: "waiting",
	Advice: "All overlaps waits, not computation. Give file reads and heavy work to other threads: " +
		"that keeps the loop free and, for computation, uses the other cores.",
	order: 8,
}

func init() { register(realWork, readFile, hashes) }

func checksum(parts ...[]byte) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(part)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

const (
	fileMebibytes = 256
	fileChecksum  = "0c5ebcf5cb0e4611da9ecf2adf97f248001e00ed6c0bd75a3a44a33ff26d3612"
)

var readFile = &Scenario{
	Name:     "ReadFile",
	Question: "How late is a timer while a large file is read?",
	Meaning: "A synchronous read holds a loop until the last byte. An asynchronous one leaves it free to fire " +
		"timers, which matters more the longer the read is. In Go a read blocks only its goroutine.",
	About: Lag, Also: []*Metric{Time}, Busy: true, RealOnly: true, NoIdeal: true,
	File: writeLargeFile,
	Claims: []Claim{
		{Style: "sync", Is: atLeast(0.9), Of: "sync", OfMetric: Time, Engines: eventLoops},
		{Style: "sync", Is: atMost(0.75), Of: "sync", OfMetric: Time, Engines: []Engine{Go}, Cores: 2},
		// Bun reads a cached file in less time than a scheduler may delay a thread.
		{Style: "async", Is: atMost(0.75), Of: "sync", Engines: []Engine{Loop, Node}},
	},
	Want: fileChecksum, Outcome: "256 MiB",
	Styles: []Style{
		{Name: "sync", Loop: readFileSync, Go: readFileSyncGo},
		{Name: "async", Loop: readFileAsync},
	},
}

func readFileSync(e *Env, _ *loop.Task) (any, error) {
	e.Probe() // sets a zero-delay timer
	data, err := os.ReadFile(e.Location)
	e.StopClock()
	return checksum(data), err
}

func readFileAsync(e *Env, t *loop.Task) (any, error) {
	e.Probe() // sets a zero-delay timer
	data, err := loop.Go(t.Loop, func(context.Context) ([]byte, error) {
		return os.ReadFile(e.Location)
	}).Await(t)
	e.StopClock()
	return checksum(data), err
}

func readFileSyncGo(_ context.Context, e *Env) (any, error) {
	e.Probe() // sets a zero-delay timer
	data, err := os.ReadFile(e.Location)
	e.StopClock()
	return checksum(data), err
}

func writeLargeFile(w io.Writer) error {
	mebibyte := make([]byte, 1<<20)
	for i := range mebibyte {
		mebibyte[i] = byte(i % 251)
	}
	for range fileMebibytes {
		if _, err := w.Write(mebibyte); err != nil {
			return err
		}
	}
	return nil
}

const (
	salt, iterations, digestSize = "waitbench", 10000, 32

	digestsChecksum = "81e7a2783d41f55020c009d2fedc3ecc3c547b9b3bca848e9da630d55df0a7f6"
)

var passwords = func() []string {
	list := make([]string, 100)
	for i := range list {
		list[i] = fmt.Sprint("password ", i)
	}
	return list
}()

var hashes = &Scenario{
	Name:     "Hashes",
	Question: "Does All speed up a hundred password hashes?",
	Meaning: "No: the async functions still run one at a time on the loop's thread. " +
		"Workers divide the time by up to the number of cores; Node has four workers unless it is told otherwise.",
	Busy: true, RealOnly: true, NoIdeal: true, InTurns: true,
	Params: Params{"passwords": passwords, "salt": salt, "iterations": iterations, "size": digestSize},
	Claims: []Claim{
		{Style: "all", Is: atLeast(0.8), Of: "sequential"},
		{Style: "workers", Is: atMost(0.85), Of: "sequential", Cores: 2},
	},
	Want: digestsChecksum, Outcome: "100 digests",
	Styles: []Style{
		{Name: "sequential", Loop: hashesSequential, Go: hashesSequentialGo},
		{Name: "all", Loop: hashesAll},
		{Name: "workers", Loop: hashesWorkers, Go: hashesWorkersGo},
	},
}

func hash(password string) ([]byte, error) {
	return pbkdf2.Key(sha256.New, password, []byte(salt), iterations, digestSize)
}

func hashesSequential(*Env, *loop.Task) (any, error) {
	var digests [][]byte
	for _, password := range passwords {
		digest, err := hash(password)
		if err != nil {
			return nil, err
		}
		digests = append(digests, digest)
	}
	return checksum(digests...), nil
}

func hashesAll(_ *Env, t *loop.Task) (any, error) {
	var pending []*loop.Promise[[]byte]
	for _, password := range passwords {
		task := loop.Async(t.Loop, func(*loop.Task) ([]byte, error) { return hash(password) })
		pending = append(pending, task)
	}
	digests, err := loop.All(t.Loop, pending...).Await(t)
	return checksum(digests...), err
}

func hashesWorkers(_ *Env, t *loop.Task) (any, error) {
	var pending []*loop.Promise[[]byte]
	for _, password := range passwords {
		worker := loop.Go(t.Loop, func(context.Context) ([]byte, error) { return hash(password) })
		pending = append(pending, worker)
	}
	digests, err := loop.All(t.Loop, pending...).Await(t)
	return checksum(digests...), err
}

func hashesSequentialGo(context.Context, *Env) (any, error) {
	var digests [][]byte
	for _, password := range passwords {
		digest, err := hash(password)
		if err != nil {
			return nil, err
		}
		digests = append(digests, digest)
	}
	return checksum(digests...), nil
}

func hashesWorkersGo(context.Context, *Env) (any, error) {
	digests := make([][]byte, len(passwords))
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i, password := range passwords {
		g.Go(func() (err error) {
			digests[i], err = hash(password)
			return err
		})
	}
	err := g.Wait()
	return checksum(digests...), err
}
