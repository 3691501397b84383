package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/waitbench/waitbench/internal/render"
)

// formatFlag returns -format. It offers the formats of package render, and
// those that the command writes itself.
func formatFlag(own ...string) cli.Flag {
	formats := append([]string{string(render.Text), string(render.Markdown), string(render.HTML)}, own...)
	list := strings.Join(formats, ", ")
	return &cli.StringFlag{
		Name:  "format",
		Value: formats[0],
		Usage: "print in `FORMAT`: " + list,
		Validator: func(format string) error {
			if !slices.Contains(formats, format) {
				return fmt.Errorf("the formats are %s", list)
			}
			return nil
		},
	}
}

// data is a result that programs can read too.
type data interface {
	WriteJSON(io.Writer) error
	WriteCSV(io.Writer) (messages []string, err error)
}

// printData writes d in the format that -format asks for. Only a format of
// package render calls document.
func printData(cmd *cli.Command, d data, document func(render.Format) []render.Block) error {
	out := cmd.Root().Writer
	switch format := cmd.String("format"); format {
	case "json":
		return d.WriteJSON(out)
	case "csv":
		messages, err := d.WriteCSV(out)
		printMessages(cmd, messages...)
		return err
	default:
		return render.Write(out, render.Format(format), document(render.Format(format))...)
	}
}

// printMessages writes lines to standard error.
func printMessages(cmd *cli.Command, messages ...string) {
	var text strings.Builder
	for _, m := range messages {
		text.WriteString(render.Printable(m) + "\n")
	}
	fmt.Fprint(cmd.Root().ErrWriter, text.String())
}
