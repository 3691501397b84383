package recording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/timeline"
)

// requests returns a request for each tree, and for each part of one that began
// only after its root had ended.
func (f *forest) requests() []Request {
	var requests []Request
	for roots := f.roots; len(roots) > 0; roots = roots[1:] {
		request, later := flatten(roots[0])
		requests = append(requests, request)
		roots = append(roots, later...)
	}
	return requests
}

// A member is a span of a request, on its way to be a wait.
type member struct {
	*node
	above *member // the nearest ancestor that is not known to have ended
	place int     // as in Wait.Parent
}

// flatten returns the request of a tree, and the subtrees that are no part of it.
func flatten(root *node) (r Request, later []*node) {
	top := &member{node: root}
	members := []*member{top}
	for i := 0; i < len(members); i++ {
		parent := members[i]
		for _, child := range parent.children {
			child.start = max(child.start, parent.start)
			child.end = max(child.end, child.start)
			if child.start > root.end {
				later = append(later, child)
			} else {
				members = append(members, &member{node: child, above: parent})
			}
		}
	}
	slices.SortStableFunc(members, func(a, b *member) int { return cmp.Compare(a.start, b.start) })

	r.Kind = strings.TrimSpace(root.service + " " + root.label())
	r.Elapsed, r.Slack = root.end-root.start, timeline.RealSlack
	r.Waits = make([]timeline.Wait, 0, len(members)-1)
	for _, m := range members[1:] {
		parent := m.running(top)
		outlives := m.end-parent.end > r.Slack
		m.end = min(m.end, parent.end)
		r.Waits = append(r.Waits, timeline.Wait{
			Label: m.label(), Service: m.service, Query: m.query,
			Start: m.start - root.start, End: m.end - root.start,
			Parent: parent.place, Unfinished: outlives, Open: outlives,
		})
		m.place = len(r.Waits)
	}
	return r, later
}

// running returns the nearest ancestor that still ran when m began. That may not
// be its parent: a loop that assigns to its context makes each span the child of
// the one before. Members must ask in order of start.
func (m *member) running(top *member) *member {
	found := m.above
	for found != top && found.end <= m.start && found.end < m.end {
		found = found.above
	}
	// Those that were passed have ended for all later members too.
	for passed := m; passed.above != found; {
		passed.above, passed = found, passed.above
	}
	return found
}
