package loop_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/waitbench/waitbench/loop"
)

var corpus = flag.String("corpus", "testdata/cases.jsonl", "`file` of programs and their traces on Node")

// TestNodeOrdering interprets programs whose format testdata/run.cjs defines.
func TestNodeOrdering(t *testing.T) {
	file, err := os.Open(*corpus)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	cases := 0
	decoder := json.NewDecoder(file)
	for decoder.More() {
		cases++
		var c struct {
			Name    string
			Program form
			Trace   []string
		}
		if err := decoder.Decode(&c); err != nil {
			t.Fatalf("%s: case %d: %v", *corpus, cases, err)
		}
		t.Run(c.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				in := interpreter{timers: map[string]*loop.Timer{}, named: map[string]promise{}}
				err := loop.Run(t.Context(), func(main *loop.Task) error {
					in.run(main.Loop, c.Program)
					return nil
				})
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(c.Trace, in.trace, cmpopts.EquateEmpty()); diff != "" {
					t.Errorf("trace (-node +loop):\n%s", diff)
				}
			})
		})
	}
	if cases == 0 {
		t.Fatalf("%s has no cases", *corpus)
	}
}

// A form is a JSON array: an operation and its operands, or a list of forms.
type form []any

func (f form) text(i int) string      { return f[i].(string) }
func (f form) form(i int) form        { return f[i].([]any) }
func (f form) ms(i int) time.Duration { return time.Duration(f[i].(float64) * 1e6) }

type promise = *loop.Promise[string]

type interpreter struct {
	*loop.Loop
	trace  []string
	timers map[string]*loop.Timer
	named  map[string]promise
}

func (in *interpreter) run(l *loop.Loop, program form) {
	in.Loop = l
	l.OnUnhandled(func(err error) {
		if rejection, ok := errors.AsType[*loop.RejectionError](err); ok {
			err = rejection.Err
		}
		in.trace = append(in.trace, "unhandled "+err.Error())
	})
	in.body(program)
}

func (in *interpreter) outcome(label, v string, err error) {
	if err != nil {
		in.trace = append(in.trace, label+" err "+err.Error())
	} else {
		in.trace = append(in.trace, label+" ok "+v)
	}
}

func (in *interpreter) body(statements form) {
	for i := range statements {
		in.statement(statements.form(i))
	}
}

func (in *interpreter) statement(s form) {
	last := func() { in.body(s.form(len(s) - 1)) }
	switch s.text(0) {
	case "log":
		in.trace = append(in.trace, s.text(1))
	case "block":
		time.Sleep(s.ms(1))
	case "tick":
		in.NextTick(last)
	case "microtask":
		in.QueueMicrotask(last)
	case "immediate":
		in.SetImmediate(last)
	case "timeout":
		in.timers[s.text(1)] = in.SetTimeout(s.ms(2), last)
	case "interval":
		var timer *loop.Timer
		left := s[3].(float64)
		timer = in.SetInterval(s.ms(2), func() {
			left--
			if left == 0 {
				timer.Clear()
			}
			last()
		})
		in.timers[s.text(1)] = timer
	case "clear":
		if timer := in.timers[s.text(1)]; timer != nil {
			timer.Clear()
		}
	case "unref":
		if timer := in.timers[s.text(1)]; timer != nil {
			timer.Unref()
		}
	case "let":
		in.named[s.text(1)] = in.promise(s.form(2))
	case "drop":
		in.promise(s.form(1))
	case "watch":
		// Just one of the two handlers logs, in the microtask of then(ok, err).
		p := in.promise(s.form(2))
		loop.Then(p, func(v string) (string, error) {
			in.outcome(s.text(1), v, nil)
			return "", nil
		}).Catch(func(error) (string, error) { return "", nil })
		p.Catch(func(err error) (string, error) {
			in.outcome(s.text(1), "", err)
			return "", nil
		})
	default:
		panic(fmt.Sprint("unknown statement ", s))
	}
}

func (in *interpreter) promise(f form) promise {
	switch op := f.text(0); op {
	case "resolved":
		return loop.Resolve(in.Loop, f.text(1))
	case "rejected":
		return loop.Reject[string](in.Loop, errors.New(f.text(1)))
	case "sleep":
		return loop.Delay(in.Loop, f.ms(1), f.text(2))
	case "fail":
		return loop.New(in.Loop, func(r loop.Resolver[string]) {
			in.SetTimeout(f.ms(1), func() { r.Reject(errors.New(f.text(2))) })
		})
	case "var":
		return in.named[f.text(1)]
	case "adopt":
		return loop.New(in.Loop, func(r loop.Resolver[string]) { r.Adopt(in.promise(f.form(1))) })
	case "then", "catch", "finally":
		return in.chain(op, in.promise(f.form(1)), f.form(2), f.form(3))
	case "async":
		return in.async(f.form(1), f.form(2))
	default:
		var ps []promise
		for i := range f.form(1) {
			ps = append(ps, in.promise(f.form(1).form(i)))
		}
		return in.combine(op, ps)
	}
}

// plain evaluates an ending that is a value or a throw.
func plain(end form) (string, error) {
	if end.text(0) == "throw" {
		return "", errors.New(end.text(1))
	}
	return end.text(1), nil
}

func (in *interpreter) chain(op string, p promise, body, end form) promise {
	handler := func() (string, error) {
		in.body(body)
		return plain(end)
	}
	adopter := func() promise {
		in.body(body)
		return in.promise(end.form(1))
	}
	adopts := end.text(0) == "promise"
	switch {
	case op == "then" && adopts:
		return loop.ThenPromise(p, func(string) promise { return adopter() })
	case op == "then":
		return loop.Then(p, func(string) (string, error) { return handler() })
	case op == "catch" && adopts:
		return loop.CatchPromise(p, func(error) promise { return adopter() })
	case op == "catch":
		return p.Catch(func(error) (string, error) { return handler() })
	case adopts:
		return loop.FinallyPromise(p, adopter)
	default:
		return p.Finally(func() error {
			_, err := handler()
			return err
		})
	}
}

func (in *interpreter) async(body, end form) promise {
	steps := func(t *loop.Task) {
		for i := range body {
			if s := body.form(i); s.text(0) == "await" {
				v, err := in.promise(s.form(2)).Await(t)
				in.outcome(s.text(1), v, err)
			} else {
				in.statement(s)
			}
		}
	}
	if end.text(0) != "promise" {
		return loop.Async(in.Loop, func(t *loop.Task) (string, error) {
			steps(t)
			return plain(end)
		})
	}
	return loop.New(in.Loop, func(r loop.Resolver[string]) {
		loop.Async(in.Loop, func(t *loop.Task) (string, error) {
			steps(t)
			r.Adopt(in.promise(end.form(1)))
			return "", nil
		})
	})
}

func (in *interpreter) combine(op string, ps []promise) promise {
	list := func(items []string) (string, error) { return "[" + strings.Join(items, ",") + "]", nil }
	switch op {
	case "race":
		return loop.Race(in.Loop, ps...)
	case "all":
		return loop.Then(loop.All(in.Loop, ps...), list)
	case "allSettled":
		return loop.Then(loop.AllSettled(in.Loop, ps...), func(results []loop.Result[string]) (string, error) {
			var items []string
			for _, r := range results {
				if r.Err != nil {
					r.Value = "!" + r.Err.Error()
				}
				items = append(items, r.Value)
			}
			return list(items)
		})
	case "any":
		return loop.Any(in.Loop, ps...).Catch(func(err error) (string, error) {
			all, _ := errors.AsType[*loop.AggregateError](err)
			var items []string
			for _, cause := range all.Errors {
				items = append(items, cause.Error())
			}
			text, _ := list(items)
			return "", errors.New(text)
		})
	}
	panic("unknown promise " + op)
}
