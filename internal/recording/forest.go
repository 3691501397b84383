package recording

import (
	"cmp"
	"slices"
	"time"
)

// A node is a span in its tree.
type node struct {
	span
	children []*node
	reached  bool          // it is in the tree of some root
	shift    time.Duration // what was added to its times, to agree with its parent's clock
}

// A forest is the spans of one trace, as a tree for each request.
type forest struct {
	roots   []*node
	orphans int // spans that should have had a parent in the recording
}

func newForest(nodes []*node) *forest {
	nodes = distinct(nodes)
	ids := newIndex(nodes)
	f := new(forest)
	missing := map[string]*node{} // stand-ins, by id
	for _, n := range nodes {
		parent := ids.parentOf(n)
		switch {
		case n.role == follower:
			f.roots = append(f.roots, n)
		case parent != nil:
			parent.children = append(parent.children, n)
		case n.parent == "" || n.role == server: // a caller need not be recorded
			f.roots = append(f.roots, n)
		default:
			f.orphans++
			f.adopt(n, missing)
		}
	}
	for i, root := range f.roots {
		if root.id == "" && len(root.children) == 1 {
			f.roots[i] = root.children[0] // alone, it needs no stand-in
		}
		settle(f.roots[i])
	}
	// What no root reaches is in a cycle. It is broken at its earliest span.
	for _, n := range nodes {
		if !n.reached {
			f.roots = append(f.roots, n)
			settle(n)
		}
	}
	return f
}

// distinct returns each span once, in order of start. An exporter that
// tries again, or a file that is given twice, repeats spans.
func distinct(nodes []*node) []*node {
	compare := func(a, b *node) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(b.end, a.end), cmp.Compare(a.id, b.id), cmp.Compare(a.role, b.role))
	}
	slices.SortFunc(nodes, compare)
	return slices.CompactFunc(nodes, func(a, b *node) bool { return compare(a, b) == 0 })
}

// adopt puts a span under a stand-in for its missing parent. A parent ends last,
// so a recording that is cut off often has a whole series without one.
func (f *forest) adopt(n *node, standIns map[string]*node) {
	parent := standIns[n.parent]
	if parent == nil {
		parent = &node{span: span{start: n.start, service: n.service, call: call{action: "(missing span)"}}}
		standIns[n.parent] = parent
		f.roots = append(f.roots, parent)
	}
	parent.end = max(parent.end, n.end)
	parent.children = append(parent.children, n)
}

// An index finds spans by id. In Zipkin a client and its server share one.
type index struct{ servers, others map[string]*node }

func newIndex(nodes []*node) index {
	x := index{servers: map[string]*node{}, others: make(map[string]*node, len(nodes))}
	for _, n := range slices.Backward(nodes) { // of two with one id, the earlier counts
		if n.role == server {
			x.servers[n.id] = n
		} else {
			x.others[n.id] = n
		}
	}
	return x
}

func (x index) parentOf(n *node) *node {
	if twin := x.others[n.id]; n.role == server && twin != nil && twin.role == client {
		return twin
	}
	if n.parent == "" {
		return nil
	}
	server, other := x.servers[n.parent], x.others[n.parent]
	if server != nil && other != nil && n.service == other.service && n.service != server.service {
		return other
	}
	return cmp.Or(server, other)
}

// settle brings a tree onto its root's clock, and makes one node of each client
// and its server.
func settle(root *node) {
	root.reached = true
	for queue := []*node{root}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		n.reach()
		if n.role == client && len(n.children) == 1 && n.children[0].role == server {
			answer := n.children[0]
			answer.reach()
			n.call, n.children = n.answeredBy(answer.call), answer.children
		}
		nameValues(n.children)
		queue = append(queue, n.children...)
	}
}

// reach claims a node's children, and sets their clocks by its own.
func (n *node) reach() {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child.reached })
	undoRounding(n.children)

	// The spans of one service move together, so that those in a row stay so.
	type extent struct{ start, end time.Duration }
	foreign := map[string]extent{}
	for _, child := range n.children {
		if child.service == n.service {
			continue
		}
		e, ok := foreign[child.service]
		if !ok {
			e.start = child.start // they are in order
		}
		e.end = max(e.end, child.end)
		foreign[child.service] = e
	}
	for _, child := range n.children {
		child.reached, child.shift = true, n.shift
		if e, ok := foreign[child.service]; ok {
			child.shift = n.shiftFor(e.start, e.end)
		}
		child.start += child.shift
		child.end += child.shift
	}
}

// shiftFor returns what to add to another service's times, for work from start to
// end to lie within n. Work that is too long for that only has to start within it.
func (n *node) shiftFor(start, end time.Duration) time.Duration {
	least, most := n.start-start, n.end-end
	switch {
	case least <= 0 && 0 <= most:
		return 0
	case least <= most:
		return min(max(n.shift, least), most)
	case least <= 0 && start < n.end:
		return 0
	}
	return least
}
