// Experiment measures how often report gate -base is right, and how long it
// takes, on benchmarks of the standard library. Run it from the root of the
// repository, on an idle machine:
//
//	go run ./experiment -condition unchanged -n 40
//	go run ./experiment -condition loaded -n 2 -usual
//	go run ./experiment -table
//
// Each trial adds a line to experiment/trials.jsonl, so a series can be stopped
// and taken up again. With -table it writes their summary into docs/ci.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
)

// The conditions of a trial.
const (
	unchanged = "unchanged"
	loaded    = "loaded" // unchanged, while another process loads a core in bursts
	slowed    = "slowed" // one benchmark is 15% slower
)

var conditions = []string{unchanged, loaded, slowed}

// A trial is one line of the data file.
type trial struct {
	Condition string   `json:"condition"`
	Slowed    string   `json:"slowed,omitempty"` // the benchmark
	Gate      outcome  `json:"gate"`
	Usual     *outcome `json:"usual,omitempty"`
}

// An outcome is what one method made of a trial.
type outcome struct {
	Failed    bool     `json:"failed"`
	Regressed []string `json:"regressed,omitempty"`
	Unclear   []string `json:"unclear,omitempty"`
	Seconds   float64  `json:"seconds"`
}

func main() {
	condition := flag.String("condition", unchanged, "unchanged, loaded or slowed")
	n := flag.Int("n", 1, "how many trials to add")
	usual := flag.Bool("usual", false, "also judge each trial by go test -count 10, which takes minutes")
	data := flag.String("data", "experiment/trials.jsonl", "the `file` of trials")
	table := flag.Bool("table", false, "run nothing, and write the table in docs/ci.md")
	flag.Parse()
	log.SetFlags(0)

	var err error
	if *table {
		err = writeTable(*data, "docs/ci.md")
	} else {
		err = addTrials(*data, *condition, *n, *usual)
	}
	if err != nil {
		log.Fatal("experiment: ", err)
	}
}

func addTrials(data, condition string, n int, usual bool) error {
	if !slices.Contains(conditions, condition) {
		return fmt.Errorf("-condition must be one of %v", conditions)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	scratch, err := os.MkdirTemp("", "experiment")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	report := filepath.Join(scratch, "report.exe")
	if _, err := run(ctx, ".", "go", "build", "-o", report, "./cmd/report"); err != nil {
		return err
	}
	if condition == loaded {
		go loadInBursts(ctx)
	}
	for i := range n {
		t, err := runTrial(ctx, report, filepath.Join(scratch, fmt.Sprint(i)), condition, usual)
		if err != nil {
			return err
		}
		line, err := json.Marshal(t)
		if err != nil {
			return err
		}
		fmt.Printf("%s\n", line)
		f, err := os.OpenFile(data, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(f, "%s\n", line)
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}
