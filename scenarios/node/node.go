// Package node holds the scenarios' JavaScript twins, which package bench runs
// on Node and Bun.
//
// Each file exports an object for each scenario, with a method for each style.
// A method is given the parameters that the Go declaration lists, n and
// location. A method named warmUp is called once, untimed, before the first run.
package node

import "embed"

// Files holds the JavaScript.
//
//go:embed *.mjs
var Files embed.FS
