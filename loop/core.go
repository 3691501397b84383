package loop

import "slices"

// A core is all of a promise but its value. Making promises is most of what a
// loop does, so it is three words, and the type in its slot is its state:
//
//	nil         pending, and never handled
//	*crowd      pending, with several reactions
//	fulfilment  fulfilled
//	*rejection  rejected
//	any other   pending, with that one reaction
type core struct {
	loop *Loop
	slot reaction
}

// inert is a reaction that does nothing. It lets states share the slot.
type inert struct{}

func (inert) react(*core) {}

type crowd struct {
	inert
	reactions []reaction
	stale     int // how many of them belong to a decided join
}

type fulfilment struct{ inert }

type rejection struct {
	inert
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
	if _, ok := c.slot.(fulfilment); ok {
		return fulfilled
	}
	if _, ok := c.slot.(*rejection); ok {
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
	if c.slot == nil {
		c.slot = r
		return
	}
	if c.state() != pending {
		c.markHandled()
		c.loop.microtasks.push(job{r, c})
		return
	}
	switch slot := c.slot.(type) {
	case inert:
		c.slot = r
	case *crowd:
		slot.reactions = append(slot.reactions, r)
	default:
		c.slot = &crowd{reactions: []reaction{slot, r}}
	}
}

// dropJoin lets go of a join that was decided while c was pending. Many races
// can share one promise, so they are swept in batches, at a constant cost for
// each.
func (c *core) dropJoin() {
	crowd, ok := c.slot.(*crowd)
	if !ok {
		c.slot = inert{} // it still counts as handled
		return
	}
	if crowd.stale++; 2*crowd.stale > len(crowd.reactions) {
		crowd.reactions = slices.Clone(slices.DeleteFunc(crowd.reactions, isDecided))
		crowd.stale = 0
	}
}

// announce settles c with a fulfilment or a rejection, and queues its reactions.
func (c *core) announce(outcome reaction) {
	waiting := c.slot
	c.slot = outcome
	if crowd, ok := waiting.(*crowd); ok {
		for _, r := range crowd.reactions {
			c.loop.microtasks.push(job{r, c})
		}
	} else if waiting != nil {
		c.loop.microtasks.push(job{waiting, c})
	}
}

func (c *core) reject(err error) {
	c.announce(&rejection{err: err, handled: c.slot != nil})
	if c.unhandled() {
		c.loop.watchRejection(c)
	}
}
