package usual

import (
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/waitbench/waitbench/waitcheck/testdata/api"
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

type query struct{ names []string }

func (q *query) first(kind string) api.Item {
	if q.names == nil {
		q.names = []string{"all"}
	}
	item, _ := c.Item(kind + q.names[0])
	return item
}

func (q *query) last() api.Item {
	item, _ := c.Item(q.names[len(q.names)-1])
	return item
}

func filledByEither(q *query) {
	a := q.first("a") // want `share q.names, which is written`
	fmt.Println(a, q.first("b"))
}

func filledBefore(q *query) {
	if !q.first("ready").Ready {
		return
	}
	a := q.first("a") // want `errgroup.Group.$`
	fmt.Println(a, q.first("b"))
}

// The second call needs what the first fills in.
func filledByTheFirst(q *query) { fmt.Println(q.first("a"), q.last()) }

type settings struct{ text string }

func (s *settings) merge(item api.Item) {
	if len(s.text) < item.Size {
		s.text = item.Owner
	}
}

func rewrittenByEachPass(s *settings, ids []string) {
	for _, id := range ids { // want `share s.text, which is written`
		item, _ := c.Item(id)
		s.merge(item)
	}
}

type index struct{ items map[string]api.Item }

func (x *index) fetch(id string) int {
	item, _ := c.Item(id)
	x.items[id] = item
	return item.Size
}

func sharedMap(x *index, ids []string) {
	for _, id := range ids { // want `share x.items.id., which is written`
		fmt.Println(x.fetch(id))
	}
}
