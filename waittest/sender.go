package waittest

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
)

// A sender is what the client's side knows about a request.
type sender struct {
	caller
	ctx    context.Context
	header http.Header
}

// senders matches the requests that arrive at a server with who sent them.
type senders struct {
	mu      sync.Mutex
	pending map[requestKey][]sender
	serial  int
}

type requestKey struct{ method, host, uri, serial string }

// serialHeader numbers the requests that have a body, which may be all that
// they differ in. It is removed before the handler could see it.
const serialHeader = "Waittest-Serial"

// keyOf takes uri as it is on the wire, since parsing may change it.
func keyOf(r *http.Request, uri string) requestKey {
	if serial := r.Header.Get(serialHeader); serial != "" {
		return requestKey{serial: serial}
	}
	return requestKey{method: cmp.Or(r.Method, http.MethodGet), host: cmp.Or(r.Host, r.URL.Host), uri: uri}
}

// add notes that c is sending r, which a transport has passed to its Proxy.
func (s *senders) add(r *http.Request, c caller) {
	header := r.Header.Clone()
	s.mu.Lock()
	defer s.mu.Unlock()
	// A transport works on its own copy of a request that has a body. Any other
	// is the user's, and must not change.
	if r.Body != nil && r.Body != http.NoBody {
		s.serial++
		header.Set(serialHeader, strconv.Itoa(s.serial))
		r.Header = header
	}
	if s.pending == nil {
		s.pending = make(map[requestKey][]sender)
	}
	key := keyOf(r, r.URL.RequestURI())
	s.pending[key] = append(s.pending[key], sender{c, r.Context(), header})
}

// take returns the sender of a request that has arrived. Of those who sent such
// a request and have not given up, it is the first whose headers match.
func (s *senders) take(r *http.Request) sender {
	key := keyOf(r, r.RequestURI)
	r.Header.Del(serialHeader)
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.pending[key]
	for len(queue) > 1 && queue[0].ctx.Err() != nil {
		queue = queue[1:]
	}
	if len(queue) == 0 {
		return sender{ctx: context.Background()}
	}
	if len(queue) == 1 {
		delete(s.pending, key)
		return queue[0]
	}
	i := max(slices.IndexFunc(queue, func(from sender) bool { return from.sent(r) }), 0)
	from := queue[i]
	copy(queue[1:], queue[:i]) // close the gap from the front, which is near
	s.pending[key] = queue[1:]
	return from
}

// sent reports whether r could be the request of from. A transport adds headers.
func (from sender) sent(r *http.Request) bool {
	for name, values := range from.header {
		if !slices.Equal(values, r.Header.Values(name)) {
			return false
		}
	}
	return from.ctx.Err() == nil
}
