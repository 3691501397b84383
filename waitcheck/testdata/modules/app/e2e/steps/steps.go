// Package steps supports tests, and so has no findings.
package steps

import "net/http"

func visit(urls []string) {
	for _, url := range urls {
		println(http.Get(url))
	}
}
