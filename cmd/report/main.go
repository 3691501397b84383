// Report measures ways of waiting, compares Go benchmark runs, and gates CI.
//
// Its exit status is that of diff: 0 when all is well; 1 for a regression, a
// failed claim or a stale document; 2 for trouble, which includes anything
// that could not be judged. Run "report help" for the commands.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/waitbench/waitbench/bench"
)

// An exitStatus ends the command without a further message: its output has
// said why. Any other error is printed, and is trouble.
type exitStatus int

const (
	exitFailed  exitStatus = 1
	exitTrouble exitStatus = 2
	exitPipe    exitStatus = 128 + 13 // as if SIGPIPE had killed it
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	bench.ServeIfAsked()
	os.Exit(int(report(os.Args)))
}

func report(args []string) exitStatus {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed pipe must be an error, not death, so that children are stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root, out := rootCommand(), &output{File: os.Stdout}
	root.Writer = out
	err := root.Run(ctx, args)
	err = cmp.Or(err, out.err)
	status, explained := errors.AsType[exitStatus](err)
	switch {
	case err == nil || explained:
		return status
	case errors.Is(err, syscall.EPIPE):
		return exitPipe
	}
	fmt.Fprintln(os.Stderr, "report:", err)
	return exitTrouble
}

// An output remembers a failed write, since the library that prints help drops it.
type output struct {
	*os.File
	err error
}

func (o *output) Write(p []byte) (int, error) {
	n, err := o.File.Write(p)
	o.err = cmp.Or(o.err, err)
	return n, err
}
