package testbin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/version"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// A Builder runs the go command. It is safe for concurrent use.
type Builder struct {
	Dir   string
	Env   []string // KEY=value, added to the environment
	Unset []string // keys, taken out of the environment
	Flags []string // build flags, such as -tags

	Settings struct{ GOFLAGS, GOVERSION, GOWORK string } // see [Builder.ReadSettings]
}

// A Package is what go list says of one.
type Package struct {
	ImportPath, Dir string
	IgnoredGoFiles  []string

	// These are set only by [Builder.Inputs].
	Deps, CgoFiles, EmbedFiles []string
}

func (b Builder) command(ctx context.Context, verb string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", slices.Concat([]string{verb}, b.Flags, args)...)
	cmd.Dir = b.Dir
	cmd.Env = Environ(cmd, b.Unset, b.Env)
	return cmd
}

// List returns the packages that match the patterns, even broken ones.
func (b Builder) List(ctx context.Context, patterns []string) ([]Package, error) {
	return b.list(ctx, patterns, "-json=ImportPath,Dir,IgnoredGoFiles")
}

// Inputs returns the test binaries of packages, as packages whose paths end in
// ".test", and all the packages that those are built from.
func (b Builder) Inputs(ctx context.Context, importPaths []string) ([]Package, error) {
	return b.list(ctx, importPaths, "-deps", "-test", "-json=ImportPath,Dir,Deps,CgoFiles,EmbedFiles")
}

func (b Builder) list(ctx context.Context, patterns []string, flags ...string) ([]Package, error) {
	out, err := Output(b.command(ctx, "list", slices.Concat([]string{"-e"}, flags, patterns)...))
	if err != nil {
		return nil, err
	}
	var packages []Package
	for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
		var p Package
		if err := d.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// Compile checks that the packages that match the patterns compile.
func (b Builder) Compile(ctx context.Context, patterns []string) error {
	flags := []string{"-export", "-buildvcs=false", `-f={{""}}`}
	return build(b.command(ctx, "list", append(flags, patterns...)...))
}

var linkerFlags = regexp.MustCompile(`'--?ldflags=([^']*)'|"--?ldflags=([^"]*)"|--?ldflags=(\S*)`)

// A Layout says where the linker puts functions.
type Layout struct {
	Seed    int  // stands for their order; not 0
	Aligned bool // each starts a cache line, if the toolchain can do that
}

// Link writes a package's test binary to file. The linker flags in GOFLAGS are kept.
func (b Builder) Link(ctx context.Context, importPath, file string, layout Layout) error {
	ldflags := fmt.Sprint("-ldflags=-w -buildid= -randlayout=", layout.Seed)
	release, _, _ := strings.Cut(b.Settings.GOVERSION, " ")
	if layout.Aligned && version.Compare(release, "go1.25") >= 0 {
		ldflags += " -funcalign=64"
	}
	if m := linkerFlags.FindStringSubmatch(b.Settings.GOFLAGS); m != nil {
		ldflags += " " + strings.TrimPrefix(m[1]+m[2]+m[3], "all=")
	}
	return build(b.command(ctx, "test", "-c", "-vet=off", ldflags, "-o", file, importPath))
}

// ReadSettings asks the go command for b.Settings.
func (b *Builder) ReadSettings(ctx context.Context) error {
	plain := *b
	plain.Flags = nil
	out, err := Output(plain.command(ctx, "env", "-json", "GOFLAGS", "GOVERSION", "GOWORK"))
	if err != nil {
		return err
	}
	return json.Unmarshal(out, &b.Settings)
}

func build(cmd *exec.Cmd) error {
	if out, err := capture(cmd, nil); err != nil {
		return &RunError{Name: "go " + cmd.Args[1], Err: err, Output: out}
	}
	return nil
}
