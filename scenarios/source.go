package scenarios

import "embed"

// Source holds this package's own files, so that an installed command can show
// the code of each style.
//
//go:embed *.go
var Source embed.FS
