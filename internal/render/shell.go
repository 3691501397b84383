package render

import (
	"regexp"
	"strings"
)

var plainShellWord = regexp.MustCompile(`^[\w./-][\w./,:=%+@-]*$`)

// ShellLine returns the line that a POSIX shell reads as args.
func ShellLine(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if !plainShellWord.MatchString(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
