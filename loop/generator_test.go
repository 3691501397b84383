package loop_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/waitbench/waitbench/loop"
)

// Each event is marked with the rounds of microtasks before it, as Node 24
// counts them for the same generator under "for await".
func TestGeneratorTakesNodesMicrotasks(t *testing.T) {
	for kind, want := range map[string]string{
		"end":         "start 0, item 2, resumed 2, item 4, resumed 4, cleanup 4, done 5",
		"empty":       "start 0, cleanup 0, done 1",
		"await":       "start 0, item 2, resumed 2, item 5, resumed 5, cleanup 5, done 6",
		"throw":       "start 0, item 2, resumed 2, cleanup 2, error 3, done 3",
		"break":       "start 0, item 2, cleanup 3, done 4",
		"break-await": "start 0, item 2, cleanup 3, done 5",
	} {
		t.Run(kind, func(t *testing.T) {
			run(t, want, func(t *loop.Task, tr *trace) {
				rounds := 0
				spawn(t.Loop, func(t *loop.Task) {
					for ; rounds < 10; rounds++ {
						wait(t, loop.Resolve(t.Loop, 0))
					}
				})
				log := func(event string) { tr.add(fmt.Sprint(event, " ", rounds)) }
				for _, err := range twoItems(kind, log).All(t) {
					if err != nil {
						log("error")
						continue
					}
					log("item")
					if strings.HasPrefix(kind, "break") {
						break
					}
				}
				log("done")
			})
		})
	}
}

func twoItems(kind string, log func(string)) loop.Generator[int] {
	return func(t *loop.Task, yield func(int) bool) error {
		defer func() {
			log("cleanup")
			if kind == "break-await" {
				wait(t, loop.Resolve(t.Loop, 0))
			}
		}()
		log("start")
		if kind == "empty" || !yield(1) {
			return nil
		}
		log("resumed")
		switch kind {
		case "await":
			wait(t, loop.Resolve(t.Loop, 0))
		case "throw":
			return errA
		}
		if yield(2) {
			log("resumed")
		}
		return nil
	}
}

func TestGeneratorIsCleanedUpWhenTheRunEnds(t *testing.T) {
	run(t, "start, 1, cleanup", func(t *loop.Task, tr *trace) {
		spawn(t.Loop, func(t *loop.Task) {
			for v, err := range twoItems("end", func(event string) { tr.add(event) }).All(t) {
				tr.outcome(v, err)
				wait(t, never(t.Loop))
			}
		})
	})
}

func TestGeneratorFaultsAfterBreak(t *testing.T) {
	breakOutOf := func(g loop.Generator[int]) error {
		return try(t, func(t *loop.Task) error {
			for _, err := range g.All(t) {
				return err
			}
			return nil
		})
	}
	err := breakOutOf(func(_ *loop.Task, yield func(int) bool) error {
		yield(1)
		return errA
	})
	if !errors.Is(err, errA) {
		t.Errorf("a failed cleanup: %v", err)
	}
	err = breakOutOf(func(_ *loop.Task, yield func(int) bool) error {
		yield(1)
		yield(2)
		return nil
	})
	if !strings.Contains(fmt.Sprint(err), "went on after yield returned false") {
		t.Errorf("a second yield: %v", err)
	}
}
