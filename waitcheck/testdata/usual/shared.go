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

func fetchInto(items map[string]api.Item, id string) { items[id], _ = c.Item(id) }

func sharedMapArgument(items map[string]api.Item, ids []string) {
	for _, id := range ids { // want `share items.id., which is written`
		fetchInto(items, id)
	}
}

var theMeter meter

func currentMeter() *meter { return &theMeter }

func sharedFromGetter() {
	fmt.Println(currentMeter().read("power")) // want `share usual.theMeter.request.URL, which is written`
	fmt.Println(currentMeter().read("archive"))
}

type reader struct{ meter *meter }

func newReader(m *meter) (*reader, error) { return &reader{meter: m}, nil }

func sharedInWrappers(m *meter) {
	a, _ := newReader(m)
	b, _ := newReader(m)
	fmt.Println(a.meter.read("power")) // want `share m.request.URL, which is written`
	fmt.Println(b.meter.read("archive"))
}

func meterOfEach(paths []string) {
	for _, path := range paths { // want `a slot for each answer.$`
		r, _ := newReader(&meter{new(http.Request)})
		fmt.Println(r.meter.read(path))
	}
}

func matching(params url.Values) api.Item {
	item, _ := c.Item(params.Encode())
	return item
}

func changedBetween(params url.Values) {
	all := matching(params) // want `share params, which is written`
	params.Set("state", "open")
	item, _ := c.Item(params.Encode())
	fmt.Println(all, item)
}

type lazy struct {
	mu     sync.Mutex
	client *api.Client
}

func (l *lazy) get() *api.Client {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.client == nil {
		l.client = new(api.Client)
	}
	return l.client
}

func madeUnderLock(l *lazy, ids []string) {
	for _, id := range ids { // want `a slot for each answer.$`
		fmt.Println(l.get().Item(fmt.Sprint(l, id)))
	}
}

type tally struct {
	mu    sync.Mutex
	calls int
	last  string
}

func (t *tally) show(id string) {
	t.mu.Lock()
	t.calls++
	t.mu.Unlock()
	t.last = id
	fmt.Println(c.Item(id))
}

func sharedBesideLock(t *tally, ids []string) {
	for _, id := range ids { // want `share t.last, which is written`
		t.show(id)
	}
}

func (f filter) clone() *filter { return &f }

func copyForEach(base filter, names []string) {
	for _, name := range names { // want `a slot for each answer.$`
		f := base.clone()
		f.name = name
		list(f)
	}
}

func ptr[T any](v T) *T { return &v }

func genericCopyForEach(base filter, names []string) {
	for _, name := range names { // want `a slot for each answer.$`
		f := ptr(base)
		f.name = name
		list(f)
	}
}

var prefix string

func scratchVariables(ids []string) (err error) {
	var item api.Item
	for _, id := range ids { // want `share item and usual.prefix, which`
		prefix = id + ":"
		if item, err = c.Item(id); err != nil {
			return err
		}
		println(prefix, item.Size)
	}
	return nil
}

type requestCount int

func (t *requestCount) increment() { *t += 1 }

type talliedClient struct{ requests *requestCount }

func (t talliedClient) send(id string) (api.Item, error) {
	t.requests.increment()
	return c.Item(id)
}

func (t talliedClient) item(id string) (api.Item, error) { return t.send(id) }

func pointerInCopy(t talliedClient, ids []string) {
	for _, id := range ids { // want `share t.requests, which is written`
		fmt.Println(t.item(id))
	}
}
