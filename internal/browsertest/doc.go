// Package browsertest checks the HTML that report writes, in headless Chromium.
//
// It is a module of its own, so that users need neither a browser nor its
// driver. Run it with "go test -C internal/browsertest -count 1". It takes
// chromium from PATH, or the program that $CHROMIUM names. With -screenshots DIR
// it keeps a picture of each page.
package browsertest
