// Report measures ways of waiting, compares Go benchmark runs, and gates CI.
//
// Its exit status is that of diff: 0 when all is well; 1 for a regression, a
// failed claim or a stale document; 2 for trouble, which includes anything
// that could not be judged. Run "report help" for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v3"
)

// An exitStatus ends the command without a further message: its output has
// said why. Any other error is printed, and is trouble.
type exitStatus int

const (
	exitFailed  exitStatus = 1
	exitTrouble exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	os.Exit(report(os.Args))
}

func report(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := &cli.Command{
		Name:     "report",
		Commands: []*cli.Command{compareCommand(), gateCommand()},
	}
	err := root.Run(ctx, args)
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "report:", err)
		return int(exitTrouble)
	}
	return 0
}
