package cause

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/waitbench/waitbench/internal/gate"
	"github.com/waitbench/waitbench/internal/render"
)

var notPlain = regexp.MustCompile(`[^\w-]+`)

// keep saves two aligned profiles, if that was asked for, and gives cause the
// command that compares them.
func (e *explainer) keep(cause *gate.Cause, before, after *profile.Profile) {
	if !e.Keep {
		return
	}
	// The checksum parts names that differ only in their package or punctuation.
	name := notPlain.ReplaceAllString(e.ID.Name, "_")
	sum := crc32.ChecksumIEEE([]byte(e.ID.Package + " " + e.ID.Name))
	stem := filepath.Join(e.Dir, fmt.Sprintf("%.80s-%08x.%s", name, sum, cause.Kind))
	if strings.HasPrefix(stem, "-") {
		stem = "./" + stem
	}
	oldFile, newFile := stem+".old.pprof", stem+".new.pprof"
	for file, p := range map[string]*profile.Profile{oldFile: before, newFile: after} {
		if err := save(file, p); err != nil {
			cause.Summary += " The profiles could not be kept: " + brief(err) + "."
			return
		}
	}
	command := []string{"go", "tool", "pprof", "-top", "-cum"}
	if cause.Kind == gate.Allocations && slices.Contains(e.Units, "allocs/op") {
		command = append(command, "-sample_index=alloc_objects")
	}
	command = append(command, "-diff_base", filepath.ToSlash(oldFile), filepath.ToSlash(newFile))
	cause.Command = render.ShellLine(command...)
}

// save writes p without its ties to a binary, which will be gone when it is read.
func save(file string, p *profile.Profile) error {
	p.Mapping = nil
	for _, location := range p.Location {
		location.Mapping, location.Address = nil, 0
	}
	for _, f := range p.Function {
		f.StartLine = 0 // or pprof takes a function that moved for two
	}
	var data bytes.Buffer
	if err := p.Compact().Write(&data); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, data.Bytes(), 0o666)
}
