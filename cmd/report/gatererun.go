package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/render"
)

// notRepeated lists the flags that a second measurement leaves out. They choose
// the benchmarks, or name files that belong to the first.
var notRepeated = []string{"bench", "shard", "o", "comment", "description"}

// rerunCommand returns the shell command that measures the failed benchmarks
// again, or "" if there are none, or no command could.
func rerunCommand(cmd *cli.Command, failed gate.Selection) string {
	if failed.Bench() == "" || failed.Recorded {
		return ""
	}
	selection := append([]string{"-bench", failed.Bench()}, packageArgs(failed)...)
	if usesBase(cmd) {
		args := slices.Concat([]string{programName(), cmd.Name}, givenFlags(cmd), selection, testFlags(cmd))
		return render.ShellLine(args...)
	}
	args := []string{"go", "test", "-run", "^$", "-count", "10"}
	if failed.Memory {
		args = append(args, "-benchmem")
	}
	return render.ShellLine(append(args, selection...)...)
}

// programName returns the name that started this program, unless that is a
// temporary file of go run or go tool.
func programName() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "report"
	}
	return os.Args[0]
}

func givenFlags(cmd *cli.Command) []string {
	var args []string
	for _, f := range cmd.Flags {
		name := f.Names()[0]
		if !f.IsSet() || slices.Contains(notRepeated, name) {
			continue
		}
		switch value := f.Get(); value {
		case true:
			args = append(args, "-"+name)
		case false:
			args = append(args, "-"+name+"=false")
		default:
			args = append(args, "-"+name, fmt.Sprint(value))
		}
	}
	return args
}

// testFlags returns the arguments for the test binaries, after their "--".
func testFlags(cmd *cli.Command) []string {
	parsed, _ := parseTestArgs(cmd.Args().Slice()) // the measurement has taken them
	if len(parsed.binary)+len(parsed.operands) == 0 {
		return nil
	}
	return slices.Concat([]string{"--", "-args"}, parsed.binary, parsed.operands)
}

var importPath = regexp.MustCompile(`^(\w|\./)[\w.~+/-]*$`)

// packageArgs returns the packages of a selection. A saved run may give none,
// or one that the go command would not find, or would take for a flag.
func packageArgs(s gate.Selection) []string {
	for _, pkg := range s.Packages() {
		if !importPath.MatchString(pkg) || pkg == "command-line-arguments" {
			return []string{"./..."}
		}
	}
	return s.Packages()
}
