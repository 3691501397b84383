package recording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/waitbench/waitbench/internal/callsite"
)

// traceNames works out what to call each sort of request and of wait, once.
type traceNames struct {
	layout *sourceLayout
	kinds  map[kindKey]string
	waits  map[waitNameKey]waitName
}

func newTraceNames(layout *sourceLayout) traceNames {
	return traceNames{layout, make(map[kindKey]string), make(map[waitNameKey]waitName)}
}

type kindKey struct {
	scope requestScope
	stack *tracedStack
}

// kindOf returns the name of the task, of the handler or of the goroutine's function.
func (n traceNames) kindOf(r *tracedRequest) string {
	if r.scope == taskScope {
		kind, _, _ := strings.Cut(r.task.Type, "?") // it may be named after a URL
		return kind
	}
	if r.named == nil {
		return UnknownHandler
	}
	key := kindKey{r.scope, r.named}
	if kind, ok := n.kinds[key]; ok {
		return kind
	}
	frames := slices.Clone(r.named.frames)
	if i := slices.IndexFunc(frames, isRouter); i >= 0 && r.scope == handlerScope {
		if strings.HasSuffix(frames[i].Function, ".ServeHTTP") {
			i++ // it may be the handler itself
		}
		frames = frames[:i]
	}
	slices.Reverse(frames)
	n.kinds[key] = shortName(n.layout.nearest(frames).Function)
	return n.kinds[key]
}

type waitNameKey struct {
	service          service
	stack, startedAt *tracedStack
}

type waitName struct {
	callsite.Place
	label string
	own   bool // the user's code is on the wait's own stack
}

func (n traceNames) of(w *tracedWait) waitName {
	key := waitNameKey{w.service, w.stack, w.goroutine.startedAt}
	if name, ok := n.waits[key]; ok {
		return name
	}
	frames := w.stack.outer()
	name := waitName{Place: callsite.Of(frames, n.layout.originOf)}
	name.own = name.Users > 0
	if !name.own && key.startedAt != nil { // a library works for the user on a goroutine of its own
		inLibrary := name.Stack
		frames = key.startedAt.frames
		name.Place = callsite.Of(frames, n.layout.originOf)
		if inLibrary != "" { // this keeps the wait apart from others under the same line
			name.Stack = inLibrary + " < " + name.Stack
		}
	}
	function := n.layout.nearest(frames)
	if i := slices.IndexFunc(frames, isRouter); i >= 0 && name.Site == "" {
		function = frames[i] // a handler of the standard library, such as a reverse proxy
	}
	what := cmp.Or(w.stack.statement, string(w.service))
	name.label = what + " in " + shortName(function.Function)
	n.waits[key] = name
	return name
}
