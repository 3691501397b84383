package usual

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"
)

type meter struct{ request *http.Request }

func (m *meter) read(path string) (*http.Response, error) {
	m.request.URL = &url.URL{Path: path}
	return http.DefaultClient.Do(m.request)
}

func sharedRequest(m *meter) {
	fmt.Println(m.read("power")) // want `share m.request.URL, which is written`
	fmt.Println(m.read("archive"))
}

type filter struct{ name string }

func list(f *filter) { fmt.Println(c.Item(f.name)) }

func sharedOptions(names []string) {
	var f filter
	for _, name := range names { // want `share f.name, which is written`
		f.name = name
		list(&f)
	}
}

type counter struct {
	mu    sync.Mutex
	calls int
}

func (n *counter) show(id string) {
	n.mu.Lock()
	n.calls = n.calls + 1
	n.mu.Unlock()
	fmt.Println(c.Item(id))
}

func sharedUnderLock(n *counter, ids []string) {
	for _, id := range ids { // want `a slot for each answer.$`
		n.show(id)
	}
}
