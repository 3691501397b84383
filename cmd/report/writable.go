package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// checkWritable returns the error that replaceFile is likely to meet, and
// leaves the file as it is.
func checkWritable(file string) error {
	if file == "" || file == "-" {
		return errors.New("it needs the name of a file; the tables go to standard output")
	}
	if info, err := os.Stat(file); err == nil {
		if info.Mode()&(fs.ModeDevice|fs.ModeNamedPipe) != 0 {
			return nil
		}
		existing, err := os.OpenFile(file, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		existing.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	probe, err := os.CreateTemp(filepath.Dir(file), ".report-")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", file, errors.Unwrap(err))
	}
	probe.Close()
	return os.Remove(probe.Name())
}
