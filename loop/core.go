package loop

import "slices"

// A core is all of a promise but its value. Making promises is most of what a
// loop does, so it is kept to three words: the type in its slot is its state.
//
//	nil            pending, and never handled
//	noReaction     pending, and handled by a join that has since been decided
//	*reactionList  pending, with several reactions
//	fulfilment     fulfilled
//	*rejection     rejected
//	any other      pending, with that one reaction
type core struct {
	loop *Loop
	slot reaction
}

// noReaction does nothing. The states embed it, so that they fit in the slot.
type noReaction struct{}

func (noReaction) react(*core) {}

type reactionList struct {
	noReaction
	reactions []reaction
	decided   int // how many of them are joins that have been decided
}

type fulfilment struct{ noReaction }

type rejection struct {
	noReaction
	err     error
	handled bool
}

type state uint8

const (
	pending state = iota
	fulfilled
	rejected
)

func (c *core) base() *core { return c }

func (c *core) state() state {
	switch c.slot.(type) {
	case fulfilment:
		return fulfilled
	case *rejection:
		return rejected
	}
	return pending
}

func (c *core) err() error {
	if r, ok := c.slot.(*rejection); ok {
		return r.err
	}
	return nil
}

// unhandled reports whether c is rejected, and has had no reaction.
func (c *core) unhandled() bool {
	r, ok := c.slot.(*rejection)
	return ok && !r.handled
}

func (c *core) markHandled() {
	if r, ok := c.slot.(*rejection); ok {
		r.handled = true
	}
}

// checkLoop panics unless c belongs to l.
func (c *core) checkLoop(l *Loop) {
	if c.loop != l {
		panic("loop: the promise belongs to another loop, or to none; " +
			"a promise is used only in the run that made it")
	}
}

// subscribe queues r as a microtask once c has settled.
func (c *core) subscribe(r reaction) {
	switch slot := c.slot.(type) {
	case nil, noReaction:
		c.slot = r
	case fulfilment, *rejection:
		c.markHandled()
		c.loop.microtasks.push(job{r, c})
	case *reactionList:
		slot.reactions = append(slot.reactions, r)
	default:
		c.slot = &reactionList{reactions: []reaction{slot, r}}
	}
}

// dropJoin lets go of a join that was decided while c was pending.
func (c *core) dropJoin() {
	list, ok := c.slot.(*reactionList)
	if !ok {
		c.slot = noReaction{} // not nil, since c still counts as handled
		return
	}
	// Many races can share one promise, and a search for each would be
	// quadratic. So they stay until they are half of the list.
	list.decided++
	if 2*list.decided > len(list.reactions) {
		waiting := slices.DeleteFunc(list.reactions, isDecided)
		list.reactions = slices.Clone(waiting) // frees the longer array
		list.decided = 0
	}
}

// setOutcome settles c with a fulfilment or a rejection, and queues its reactions.
func (c *core) setOutcome(outcome reaction) {
	waiting := c.slot
	c.slot = outcome
	if list, ok := waiting.(*reactionList); ok {
		for _, r := range list.reactions {
			c.loop.microtasks.push(job{r, c})
		}
	} else if waiting != nil {
		c.loop.microtasks.push(job{waiting, c})
	}
}

func (c *core) reject(err error) {
	c.setOutcome(&rejection{err: err, handled: c.slot != nil})
	if c.unhandled() {
		c.loop.watchRejection(c)
	}
}
