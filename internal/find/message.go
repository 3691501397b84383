package find

import (
	"fmt"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/find/wait"
)

// DefaultLimit is how many calls of a loop to have under way at once, unless the user says otherwise.
const DefaultLimit = 8

// A Message is a finding in words.
type Message struct {
	Problem string   // a clause
	Paths   []string // for each call, how it comes to wait
	Saving  string   // a sentence on the rounds; empty for a dropped promise
	Remedy  string   // sentences
	Caution string   // sentences on what to check first; may be empty
}

// String returns the message on one line, with the first path alone.
func (m Message) String() string {
	text := m.Problem
	if len(m.Paths) > 0 {
		text += " (" + m.Paths[0] + ")"
	}
	return strings.Join(strings.Fields(text+". "+m.Saving+" "+m.Remedy+" "+m.Caution), " ")
}

// Message returns the words for f. Its remedy for a loop has limit calls at a time, or all at once if limit is 0.
func (f *Finding) Message(limit int) Message {
	if f.Kind == Dropped {
		return Message{
			Problem: fmt.Sprintf("the promise of %s is dropped, so nothing waits for it", f.Calls[0].Name),
			Remedy:  "Await it, or assign it to _ if it is meant to go on alone.",
		}
	}
	var m Message
	if f.Kind == Loop {
		m = f.loopMessage(limit)
	} else {
		m = f.sequenceMessage()
	}
	for _, c := range f.Calls {
		m.Paths = append(m.Paths, fmt.Sprintf("line %d: %s", c.Line, pathOf(c)))
	}
	if f.doubt != noDoubt {
		m.Caution = fmt.Sprintf("This is doubtful: %s. ", f.doubt)
	}
	if f.Writes() {
		m.Caution += "The calls may write, so check first that their order does not matter. "
	}
	if len(f.Shared) > 0 && f.Advice() == Together {
		m.Caution += fmt.Sprintf("The calls share %s, which is written: give each its own, or they will race.",
			strings.Join(f.Shared, " and "))
	}
	m.Caution = strings.TrimSpace(m.Caution)
	return m
}

func (f *Finding) loopMessage(limit int) Message {
	w := f.wait()
	m := Message{Problem: fmt.Sprintf("each pass of this loop waits for %s, and none needs another's answer",
		requests[w.Service].one)}
	items, rounds := "N", "N"
	if len(f.Calls) > 1 {
		rounds = fmt.Sprintf("up to %dN", len(f.Calls))
	}
	if f.Passes > 0 {
		items, rounds = fmt.Sprint(f.Passes), fmt.Sprint(f.Passes*len(f.Calls))
	}
	now := fmt.Sprintf("%s passes take %s rounds", items, rounds)

	switch {
	case f.Advice() == Batch:
		m.Saving = fmt.Sprintf("%s; as a batch they would take %d.", now, len(f.Calls))
		if w.More > 0 {
			m.Saving = "Each pass makes several queries; as a batch, all the passes would take the rounds of one."
		}
		m.Remedy = batchRemedy(w)
	case limit == 0 || f.Passes > 0 && f.Passes <= limit:
		m.Saving = fmt.Sprintf("%s; together they would take %d.", now, len(f.Calls))
		m.Remedy = f.togetherRemedy(limit)
	default:
		then := fmt.Sprintf("%s/%d", strings.TrimPrefix(rounds, "up to "), limit)
		if f.Passes > 0 {
			then = fmt.Sprint((f.Passes + limit - 1) / limit * len(f.Calls))
		}
		m.Saving = fmt.Sprintf("%s; %d at a time they would take %s.", now, limit, then)
		m.Remedy = f.togetherRemedy(limit)
	}
	return m
}

func batchRemedy(w wait.Wait) string {
	remedy := "Batch them into one query, with IN or a join."
	switch {
	case w.Service == wait.Cache:
		remedy = "Batch them into one command with many keys, or a pipeline."
	case w.Access != wait.Read:
		remedy = "Batch them into one statement for all the rows."
	}
	if w.Pinned {
		remedy += " They can be on one transaction or connection, where they cannot overlap."
	}
	return remedy
}

func (f *Finding) togetherRemedy(limit int) string {
	switch {
	case f.awaits:
		return fmt.Sprintf("Start them together with loop.Map(l, items, %d, f).", limit)
	case limit == 0:
		return "Run them together in an errgroup.Group, with a slot for each answer."
	}
	return fmt.Sprintf("Run them together in an errgroup.Group with SetLimit(%d), and a slot for each answer.", limit)
}

func (f *Finding) sequenceMessage() Message {
	n, service := len(f.Calls), f.Calls[0].Wait.Service
	if slices.ContainsFunc(f.Calls, func(c Call) bool { return c.Wait.Service != service }) {
		service = wait.Promise
	}
	m := Message{
		Problem: fmt.Sprintf("%d %s wait in a row, and none needs another's answer", n, requests[service].many),
		Saving:  fmt.Sprintf("They take %d rounds; together they would take 1.", n),
		Remedy:  "Run them together in an errgroup.Group.",
	}
	if slices.ContainsFunc(f.Calls, func(c Call) bool { return c.Wait.More > 0 }) {
		m.Saving = fmt.Sprintf("They take at least %d rounds; together they would take only those of the longest.", n)
	}
	if f.awaits {
		m.Remedy = "Start them all, and then await loop.All."
	}
	return m
}

var requests = map[wait.Service]struct{ one, many string }{
	wait.Cache:      {"a cache", "calls to a cache"},
	wait.Database:   {"a query", "queries"},
	wait.Subprocess: {"a subprocess", "subprocesses"},
	wait.Socket:     {"the network", "network calls"},
	wait.Promise:    {"a request", "requests"},
	wait.RPC:        {"a remote call", "remote calls"},
	wait.HTTP:       {"an HTTP request", "HTTP requests"},
}

// pathOf writes the way from a call to its wait. Of a long one it keeps both ends.
func pathOf(c Call) string {
	const longest = 5
	path := c.Wait.Path
	switch {
	case len(path) == 0:
		return c.Name
	case len(path) > longest:
		path = slices.Concat(path[:longest-2], []string{"..."}, path[len(path)-1:])
	}
	return strings.Join(path, " > ")
}
