package main

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/cover"

	"github.com/waitbench/waitbench/internal/testbin"
)

// A function is a declared function or method that a benchmark calls.
type function struct {
	symbol string // as pprof names it, less type arguments
	src    *source
	body   *ast.BlockStmt
	calls  float64 // in each operation

	importPath string
}

// The lengths of two runs. Both do the same set-up, so what the longer one does
// besides is the work of the operations.
const (
	fewOperations  = 2
	manyOperations = 12
)

// findCalls returns the functions of the project that each operation of b
// calls, and whether b is parallel. It counts by coverage, which unlike a
// profile also sees functions that are small or inlined.
func (p *project) findCalls(ctx context.Context, b benchmark) (own []function, parallel bool, err error) {
	deps, err := p.list(ctx, "-deps", "-test", b.pkg.ImportPath)
	if err != nil {
		return nil, false, err
	}
	dirs := map[string]string{}
	for _, dep := range deps {
		importPath, _, _ := strings.Cut(dep.ImportPath, " ") // from "x [y.test]"
		if p.owns(dep) || importPath == "testing" {
			dirs[importPath] = dep.Dir
		}
	}
	delete(dirs, b.pkg.ImportPath+".test")
	delete(dirs, b.pkg.ImportPath+"_test")
	covered := strings.Join(slices.Sorted(maps.Keys(dirs)), ",")
	binary, err := p.build(ctx, b.pkg, "cover", "-covermode=atomic", "-coverpkg="+covered)
	if err != nil {
		return nil, false, err
	}
	few, err := p.coverage(ctx, b, binary, fewOperations)
	if err != nil {
		return nil, false, err
	}
	many, err := p.coverage(ctx, b, binary, manyOperations)
	if err != nil {
		return nil, false, err
	}

	// Profiles of one binary list the same files, in the same order.
	for i, profile := range many {
		importPath := path.Dir(profile.FileName)
		src, err := readSource(filepath.Join(dirs[importPath], path.Base(profile.FileName)))
		if err != nil {
			return nil, false, err
		}
		for _, f := range calledFunctions(importPath, src, few[i], profile) {
			if importPath != "testing" {
				own = append(own, f)
			}
			if f.symbol == "testing.(*PB).Next" {
				parallel = true
			}
		}
	}
	return own, parallel, nil
}

func (p *project) coverage(ctx context.Context, b benchmark, binary string, operations int) ([]*cover.Profile, error) {
	file := filepath.Join(p.scratch, "cover.out")
	covered := testbin.Binary{Path: binary, Args: []string{"-test.coverprofile=" + file}}
	if _, err := b.run(ctx, covered, fmt.Sprint(operations, "x")); err != nil {
		return nil, err
	}
	return cover.ParseProfiles(file)
}

// calledFunctions returns the functions in src that run at least once an operation.
func calledFunctions(importPath string, src *source, few, many *cover.Profile) []function {
	var called []function
	for _, decl := range src.syntax.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Body == nil {
			continue
		}
		extra := timesEntered(src, f.Body, many) - timesEntered(src, f.Body, few)
		calls := float64(extra) / (manyOperations - fewOperations)
		if calls >= 1 {
			called = append(called, function{symbol(importPath, f), src, f.Body, calls, importPath})
		}
	}
	return called
}

// timesEntered returns the count of the first block in body.
func timesEntered(src *source, body *ast.BlockStmt, profile *cover.Profile) int {
	first, last := src.file.Line(body.Lbrace), src.file.Line(body.Rbrace)
	for _, block := range profile.Blocks {
		if first <= block.StartLine && block.StartLine <= last {
			return block.Count
		}
	}
	return 0
}

var typeArguments = regexp.MustCompile(`\[.*\]`)

func withoutTypeArguments(symbol string) string { return typeArguments.ReplaceAllString(symbol, "") }

// symbol returns the linker's name for f, less type arguments.
func symbol(importPath string, f *ast.FuncDecl) string {
	dir, last := path.Split(importPath)
	prefix := dir + strings.ReplaceAll(last, ".", "%2e") + "."
	if f.Recv == nil {
		return prefix + f.Name.Name
	}
	receiver := withoutTypeArguments(types.ExprString(f.Recv.List[0].Type))
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return prefix + receiver + "." + f.Name.Name
}
