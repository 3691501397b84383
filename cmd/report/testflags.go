package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

var (
	// ownTestFlags are the flags of go test that are flags of gate too.
	ownTestFlags = []string{"bench", "benchtime", "cpu", "skip", "tags"}
	// switches are those of passedTestFlags that take no value.
	switches = []string{"artifacts", "benchmem", "failfast", "fullpath", "short", "v"}
	// passedTestFlags are the others that go test hands to a binary as -test.NAME.
	passedTestFlags = []string{
		"artifacts", "benchmem", "blockprofile", "blockprofilerate", "count", "cpuprofile", "failfast", "fullpath",
		"memprofile", "memprofilerate", "mutexprofile", "mutexprofilefraction", "outputdir", "parallel", "run",
		"short", "shuffle", "timeout", "trace", "v",
	}
)

// testArgs are the arguments of gate -base, sorted as go test would sort them.
type testArgs struct {
	packages []string
	own      map[string]string // the values of ownTestFlags
	binary   []string          // flags for the test binaries
	operands []string          // for the test binaries, after all flags
}

func parseTestArgs(args []string) (parsed testArgs, err error) {
	parsed.own = map[string]string{}
	verbatim := false // after -args
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		flag := strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test.")
		name, value, hasValue := strings.Cut(flag, "=")
		// As for go test, the word after a flag that is not known to be a switch is its value.
		words := []string{arg}
		isFlag := strings.HasPrefix(arg, "-")
		takesValue := isFlag && !hasValue && name != "args" && !slices.Contains(switches, name)
		if takesValue && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			value, hasValue = args[0], true
			words = append(words, value)
			args = args[1:]
		}
		switch {
		case !isFlag && verbatim:
			parsed.operands = slices.Concat(words, args)
			return parsed, nil
		case !isFlag:
			parsed.packages = append(parsed.packages, arg)
		case verbatim:
			parsed.binary = append(parsed.binary, words...)
		case name == "args":
			verbatim = true
		case slices.Contains(ownTestFlags, name) && !hasValue:
			return parsed, fmt.Errorf("%s needs a value", arg)
		case slices.Contains(ownTestFlags, name):
			parsed.own[name] = value
		case slices.Contains(passedTestFlags, name):
			words[0] = "-test." + flag
			parsed.binary = append(parsed.binary, words...)
		default:
			parsed.binary = append(parsed.binary, words...)
		}
	}
	return parsed, nil
}

// applyTestArgs sets the flags of cmd that were given after the "--".
func applyTestArgs(cmd *cli.Command) (testArgs, error) {
	parsed, err := parseTestArgs(cmd.Args().Slice())
	for name, value := range parsed.own {
		err = errors.Join(err, cmd.Set(name, value))
	}
	return parsed, err
}
