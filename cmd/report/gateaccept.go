package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/revision/checkout"
)

// descriptionVariable holds the description of a pull request, if no file does.
const descriptionVariable = "WAITBENCH_DESCRIPTION"

// readAcceptLines adds to p the Accept-slowdown lines of the description, and
// of the commits since the base. A line that it cannot use accepts nothing and
// gets a note, not an error: a message that was pushed may be past amending.
func readAcceptLines(ctx context.Context, cmd *cli.Command, p *gate.Pattern) (notes []string, err error) {
	add := func(text, source string) {
		for _, err := range p.AddLines(text, source) {
			notes = append(notes, "an Accept-slowdown line is ignored in "+err.Error())
		}
	}
	description := os.Getenv(descriptionVariable)
	if cmd.IsSet("description") {
		data, err := os.ReadFile(cmd.String("description"))
		if err != nil {
			return nil, fmt.Errorf("-description: %w", err)
		}
		description = string(data)
	}
	add(description, "the description")

	base := cmd.String("base")
	if base == "" || !cmd.Bool("accept-commits") {
		return notes, nil
	}
	messages, err := checkout.MessagesSince(ctx, ".", base)
	if err != nil {
		// If the base is at fault, measuring will say how, and what to do.
		notes = append(notes, "no Accept-slowdown line was read from commits: "+err.Error())
	}
	for _, m := range messages {
		add(m.Text, "commit "+m.ShortHash)
	}
	return notes, nil
}
