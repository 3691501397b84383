package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v3"
)

func init() {
	// Help spells flags as Go's own tools do. Both spellings work.
	describe := cli.FlagStringer
	cli.FlagStringer = func(f cli.Flag) string { return strings.Replace(describe(f), "--", "-", 1) }
}

func rootCommand() *cli.Command {
	root := &cli.Command{
		Name:    "report",
		Usage:   "measure ways of waiting, compare Go benchmark runs, and gate CI",
		Version: version(),
		Description: `With no command, it runs the three headline scenarios.
The exit status is 0 if all is well; 1 for a regression, a failed claim or a stale document; 2 for trouble.

Examples:
  report
  report compare old.txt new.txt
  report gate -base origin/main ./...`,
		Commands: []*cli.Command{
			runCommand(), showCommand(), findCommand(), traceCommand(), compareCommand(), gateCommand(), docsCommand(),
		},
		DefaultCommand:        "run",
		EnableShellCompletion: true,
		ConfigureShellCompletionCommand: func(c *cli.Command) {
			c.Hidden = false
			c.Usage = "print a completion script for bash, zsh, fish or pwsh"
			c.Description = "Example:\n  source <(report completion bash)"
		},
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // report sets the status
		OnUsageError:   usageError,
	}
	for _, c := range root.Commands {
		c.OnUsageError = usageError
	}
	return root
}

// usageError puts a mistake in one line, in place of the whole help.
func usageError(_ context.Context, cmd *cli.Command, err error, _ bool) error {
	if !strings.Contains(err.Error(), "not defined") { // the library has no type or value for it
		return err
	}
	var names []string
	for _, f := range cmd.VisibleFlags() {
		names = append(names, "-"+f.Names()[0])
	}
	return fmt.Errorf("%w; the flags of %s are %s", err, cmd.FullName(), strings.Join(names, ", "))
}

// version returns what the go command stamped from the repository.
func version() string {
	v := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		v = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", v, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
