// Waitcheck reports requests that wait for each other without need, as a tool of go vet:
//
//	go vet -vettool=$(which waitcheck) ./...
//	go vet -vettool=$(which waitcheck) -waitcheck.all ./...
//
// See package [github.com/waitbench/waitbench/waitcheck].
package main

import (
	"golang.org/x/tools/go/analysis/multichecker"

	"github.com/waitbench/waitbench/waitcheck"
)

// With singlechecker, the analyzer's flag -all would clash with an old one of go vet's.
func main() { multichecker.Main(waitcheck.Analyzer) }
