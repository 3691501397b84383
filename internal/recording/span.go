package recording

import (
	"fmt"
	"strings"
	"time"
)

// A span is what every format has to say of one operation.
type span struct {
	trace, id, parent string
	start, end        time.Duration // since 1970
	role              role
	service           string
	call
}

// untimed is the end of a span that lacks a time.
const untimed = -1

// A role is the part that a span plays in a call.
type role uint8

const (
	internal role = iota
	client
	server
	follower // nobody waits for it, as for the consumer of a message
)

// roleOf reads a kind of span, under any format's name for it or by OTLP's number.
func roleOf(kind string) role {
	kind = strings.ToLower(strings.TrimSpace(kind))
	kind, _, _ = strings.Cut(kind, ".") // 2.0 is the same JSON number as 2
	switch strings.TrimPrefix(kind, "span_kind_") {
	case "server", "2":
		return server
	case "client", "3":
		return client
	case "consumer", "5":
		return follower
	}
	return internal
}

// maxSpans bounds memory, at about 6 GB.
const maxSpans = 10_000_000

var errTooManySpans = fmt.Errorf("there are over %d spans; give fewer files, or a shorter recording", maxSpans)

// A spanSet gathers spans, which come in any order, into their traces.
type spanSet struct {
	traces  [][]*node // in order of first sight
	index   map[string]int
	count   int
	untimed int
	damaged bool // spans were lost
}

func (set *spanSet) add(s span) {
	set.count++
	if s.start < 0 || s.end < s.start {
		set.untimed++
		return
	}
	s.trace, s.id, s.parent = plainID(s.trace), plainID(s.id), plainID(s.parent)
	s.service = strings.TrimSpace(s.service)
	i, ok := set.index[s.trace]
	if !ok {
		if set.index == nil {
			set.index = map[string]int{}
		}
		i = len(set.traces)
		set.index[s.trace] = i
		set.traces = append(set.traces, nil)
	}
	set.traces[i] = append(set.traces[i], &node{span: s})
}

// plainID returns an id without the case and padding in which formats differ.
// The id of no span, all zeros, becomes empty.
func plainID(id string) string { return strings.TrimLeft(strings.ToLower(id), "0") }

// recording empties the set into a Recording.
func (set *spanSet) recording() Recording {
	r := Recording{Damaged: set.damaged || set.untimed > 0}
	orphans := 0
	for i, nodes := range set.traces {
		set.traces[i] = nil // its memory serves for the waits of later traces
		f := newForest(nodes)
		orphans += f.orphans
		r.Requests = append(r.Requests, f.requests()...)
	}
	if orphans > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf(
			"the parent of %d of the spans is missing, so they are shown as requests of their own", orphans))
	}
	if set.untimed > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf(
			"%d of the spans are left out, because they lack a time or end before they start", set.untimed))
	}
	*set = spanSet{}
	return r
}
