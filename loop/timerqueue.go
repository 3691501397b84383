package loop

import (
	"container/heap"
	"math"
	"time"
)

// A timer is an entry in a timerList.
type timer struct {
	due      time.Duration // since the run began
	reaction reaction
}

func (t timer) cleared() bool {
	timeout, ok := t.reaction.(*Timer)
	return ok && timeout.f == nil
}

// A timerList holds the timers of one delay. They come due in the order in
// which they were set, so the list needs no sorting. It is an array, which the
// collector scans far faster than links; a cleared timer stays in it until it
// reaches the front, or half of the list is like it.
type timerList struct {
	delay   time.Duration
	timers  queue[timer]  // the first is never a cleared one
	cleared int           // how many of them are
	expiry  time.Duration // as in Node, clearing the first timer does not move it
	serial  uint64        // orders lists of equal expiry
	index   int           // in the heap
}

// A timerQueue orders timers as Node does: in a list for each delay, and the
// lists in a heap.
type timerQueue struct {
	heap    listHeap
	byDelay map[time.Duration]*timerList
	recent  *timerList // stays in byDelay when empty: the next timer is likely the same
	serial  uint64     // the latest that a list was given
}

// add queues r to be due a delay after start, and returns its list.
func (q *timerQueue) add(r reaction, start, delay time.Duration) *timerList {
	delay = max(delay, time.Millisecond)
	list := q.listFor(delay)
	due := start + min(delay, math.MaxInt64-start) // the sum must not overflow
	list.timers.push(timer{due: due, reaction: r})
	if list.timers.len() == 1 {
		q.setExpiry(list)
		heap.Push(&q.heap, list)
	}
	return list
}

// listFor returns the list of a delay, and makes it the recent one.
func (q *timerQueue) listFor(delay time.Duration) *timerList {
	if q.recent != nil {
		if q.recent.delay == delay {
			return q.recent
		}
		if q.recent.timers.len() == 0 {
			delete(q.byDelay, q.recent.delay)
		}
	}
	list := q.byDelay[delay]
	if list == nil {
		list = &timerList{delay: delay}
		q.byDelay[delay] = list
	}
	q.recent = list
	return list
}

// nextExpiry returns when the first list expires, if there is any.
func (q *timerQueue) nextExpiry() (time.Duration, bool) {
	if len(q.heap) == 0 {
		return 0, false
	}
	return q.heap[0].expiry, true
}

func (q *timerQueue) setExpiry(list *timerList) {
	q.serial++
	list.serial = q.serial
	list.expiry = list.timers.front().due
}

// dropCleared follows the firing or clearing of a timer in list. It drops the
// cleared timers that may not stay, and the list itself once it is empty.
func (q *timerQueue) dropCleared(list *timerList) {
	timers := &list.timers
	for list.cleared > 0 && timers.front().cleared() {
		timers.pop()
		list.cleared--
	}
	if 2*list.cleared > timers.len() {
		// Once round the queue leaves the others in their order.
		for range timers.len() {
			t := timers.pop()
			if !t.cleared() {
				timers.push(t)
			}
		}
		list.cleared = 0
	}
	if timers.len() == 0 {
		heap.Remove(&q.heap, list.index)
		if list != q.recent {
			delete(q.byDelay, list.delay)
		}
	}
}

// popDue yields and removes each timer that is due at now. A list yields all of
// its due timers before the next list starts.
func (q *timerQueue) popDue(now time.Duration, yield func(timer) bool) {
	for len(q.heap) > 0 && q.heap[0].expiry <= now {
		list := q.heap[0]
		for list.timers.len() > 0 && list.timers.front().due <= now {
			t := list.timers.pop()
			q.dropCleared(list)
			if !yield(t) {
				return
			}
		}
		// A callback may have emptied the list and filled it again, which has
		// set its expiry already. Setting it twice would change its place in a tie.
		if list.timers.len() > 0 && list.expiry != list.timers.front().due {
			q.setExpiry(list)
			heap.Fix(&q.heap, list.index)
		}
	}
}

// A listHeap is a [heap.Interface] with the list that expires first on top.
type listHeap []*timerList

func (h listHeap) Len() int { return len(h) }

func (h listHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	if a.expiry != b.expiry {
		return a.expiry < b.expiry
	}
	return a.serial < b.serial
}

func (h listHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *listHeap) Push(x any) {
	list := x.(*timerList)
	list.index = len(*h)
	*h = append(*h, list)
}

func (h *listHeap) Pop() any {
	last := len(*h) - 1
	list := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return list
}
