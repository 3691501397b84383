package scenarios

import (
	"bytes"
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/waitbench/waitbench/loop"
)

var realWork = &Topic{
	Title: "Work is not waiting",
	Suite: "waiting",
	Advice: "All overlaps waits, not computation. Give file reads and heavy work to other threads: " +
		"that keeps the loop free and, for computation, uses the other cores.",
	order: 8,
}

func init() { register(realWork, readFile(), hashes()) }

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func readFile() *Scenario {
	const mebibytes = 256
	const want = "0c5ebcf5cb0e4611da9ecf2adf97f248001e00ed6c0bd75a3a44a33ff26d3612"

	write := func(*Env) (name string, remove func(), err error) {
		block := make([]byte, 1<<20)
		for i := range block {
			block[i] = byte(i % 251)
		}
		file, err := os.CreateTemp("", "waitbench-")
		if err != nil {
			return "", nil, err
		}
		remove = func() { os.Remove(file.Name()) }
		for i := 0; i < mebibytes && err == nil; i++ {
			_, err = file.Write(block)
		}
		if err = errors.Join(err, file.Close()); err != nil {
			remove()
		}
		return file.Name(), remove, err
	}
	watched := func(e *Env, read func() ([]byte, error)) (any, error) {
		e.Probe()
		data, err := read()
		e.StopClock()
		return checksum(data), err
	}
	readNow := func(e *Env) (any, error) {
		return watched(e, func() ([]byte, error) { return os.ReadFile(e.Location) })
	}
	outcome := fmt.Sprint(mebibytes, " MiB")
	return &Scenario{
		Name:     "ReadFile",
		Question: "How late is a timer while a large file is read?",
		Meaning: "A synchronous read holds a loop until the last byte. An asynchronous one leaves it free to fire timers, which matters more the longer the read is. " +
			"In Go a read blocks only its goroutine.",
		About: Lag, Also: []*Metric{Time}, Busy: true, RealOnly: true, NoIdeal: true,
		Fixture: write,
		// Bun reads a cached file in less time than a scheduler may delay a thread.
		Claims: []Claim{{Text: "on loop and node, async holds the timer up less than sync", Style: "async", AtMost: 0.75, Of: "sync", Engines: []Engine{Loop, Node}}},
		Styles: []Style{{
			Name: "sync", Want: want, Outcome: outcome,
			Loop: func(e *Env, _ *loop.Task) (any, error) { return readNow(e) },
			Go:   func(_ context.Context, e *Env) (any, error) { return readNow(e) },
		}, {
			Name: "async", Want: want, Outcome: outcome,
			Loop: func(e *Env, t *loop.Task) (any, error) {
				return watched(e, func() ([]byte, error) {
					return loop.Go(t.Loop, func(context.Context) ([]byte, error) { return os.ReadFile(e.Location) }).Await(t)
				})
			},
		}},
	}
}

func hashes() *Scenario {
	const salt, iterations, size = "waitbench", 10000, 32
	const want = "81e7a2783d41f55020c009d2fedc3ecc3c547b9b3bca848e9da630d55df0a7f6" // of all the digests
	var passwords []string
	for i := range 100 {
		passwords = append(passwords, fmt.Sprint("password ", i))
	}
	hash := func(password string) ([]byte, error) {
		return pbkdf2.Key(sha256.New, password, []byte(salt), iterations, size)
	}
	sum := func(digests [][]byte, err error) (any, error) { return checksum(bytes.Join(digests, nil)), err }
	inTurn := func() (any, error) {
		var digests [][]byte
		for _, password := range passwords {
			digest, err := hash(password)
			if err != nil {
				return nil, err
			}
			digests = append(digests, digest)
		}
		return sum(digests, nil)
	}
	return &Scenario{
		Name:     "Hashes",
		Question: "Does All speed up a hundred password hashes?",
		Meaning:  "No: the async functions still run one at a time on the loop's thread. Workers gain about as much as there are cores.",
		Busy:     true, RealOnly: true, NoIdeal: true, InTurns: true,
		Params: Params{"passwords": passwords, "salt": salt, "iterations": iterations, "size": size},
		Claims: []Claim{
			{Text: "all is no faster than sequential", Style: "all", AtLeast: 0.9, Of: "sequential"},
			{Text: "workers are faster, given a second core", Style: "workers", AtMost: 0.75, Of: "sequential", Cores: 2},
		},
		Styles: []Style{{
			Name: "sequential", Want: want, Outcome: "100 digests",
			Loop: func(*Env, *loop.Task) (any, error) { return inTurn() },
			Go:   func(context.Context, *Env) (any, error) { return inTurn() },
		}, {
			Name: "all", Want: want, Outcome: "100 digests",
			Loop: func(_ *Env, t *loop.Task) (any, error) {
				return sum(loop.Map(t.Loop, passwords, noLimit, func(_ *loop.Task, password string) ([]byte, error) {
					return hash(password)
				}).Await(t))
			},
		}, {
			Name: "workers", Want: want, Outcome: "100 digests",
			Loop: func(_ *Env, t *loop.Task) (any, error) {
				return sum(loop.Map(t.Loop, passwords, noLimit, func(t *loop.Task, password string) ([]byte, error) {
					return loop.Go(t.Loop, func(context.Context) ([]byte, error) { return hash(password) }).Await(t)
				}).Await(t))
			},
			Go: func(ctx context.Context, _ *Env) (any, error) {
				return sum(mapTogether(ctx, runtime.GOMAXPROCS(0), passwords, func(_ context.Context, password string) ([]byte, error) {
					return hash(password)
				}))
			},
		}},
	}
}
