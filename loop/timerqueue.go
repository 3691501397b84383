package loop

import (
	"container/heap"
	"math"
	"time"
)

// A timer is an entry in a timerQueue.
type timer struct {
	list       *timerList // nil unless it is waiting
	prev, next *timer
	due        time.Duration // since the run began
	reaction   reaction
}

// A timerList holds the timers of one delay. They come due in the order in
// which they were set, so the list needs no sorting.
type timerList struct {
	delay      time.Duration
	head, tail *timer
	expiry     time.Duration // as in Node, clearing the head does not move it
	serial     uint64        // orders lists of equal expiry
	index      int           // in the heap
}

// A timerQueue orders timers as Node does: in a list for each delay, and the
// lists in a heap.
type timerQueue struct {
	heap    listHeap
	byDelay map[time.Duration]*timerList
	recent  *timerList // stays in byDelay when empty: the next timer is likely the same
	serial  uint64
}

// add queues t to be due a delay after start.
func (q *timerQueue) add(t *timer, start, delay time.Duration) {
	delay = max(delay, time.Millisecond)
	list := q.listFor(delay)
	t.list, t.prev, t.due = list, list.tail, start+min(delay, math.MaxInt64-start)
	list.tail = t
	if t.prev != nil {
		t.prev.next = t
		return
	}
	list.head = t
	q.setExpiry(list)
	heap.Push(&q.heap, list)
}

func (q *timerQueue) listFor(delay time.Duration) *timerList {
	switch old := q.recent; {
	case old == nil:
		q.byDelay = make(map[time.Duration]*timerList)
	case old.delay == delay:
		return old
	case old.head == nil:
		delete(q.byDelay, old.delay)
	}
	if q.recent = q.byDelay[delay]; q.recent == nil {
		q.recent = &timerList{delay: delay}
		q.byDelay[delay] = q.recent
	}
	return q.recent
}

func (q *timerQueue) setExpiry(list *timerList) {
	q.serial++
	list.expiry, list.serial = list.head.due, q.serial
}

// remove takes t out of the queue, if it is in it.
func (q *timerQueue) remove(t *timer) {
	list := t.list
	if list == nil {
		return
	}
	if t.prev != nil {
		t.prev.next = t.next
	} else {
		list.head = t.next
	}
	if t.next != nil {
		t.next.prev = t.prev
	} else {
		list.tail = t.prev
	}
	t.list, t.prev, t.next = nil, nil, nil
	if list.head == nil {
		heap.Remove(&q.heap, list.index)
		if list != q.recent {
			delete(q.byDelay, list.delay)
		}
	}
}

// due yields and removes each timer that is due at now. A list yields all of
// its due timers before the next list starts.
func (q *timerQueue) due(now time.Duration, yield func(*timer) bool) {
	for len(q.heap) > 0 && q.heap[0].expiry <= now {
		list := q.heap[0]
		for list.head != nil && list.head.due <= now {
			t := list.head
			q.remove(t)
			if !yield(t) {
				return
			}
		}
		if list.head != nil && list.expiry != list.head.due {
			q.setExpiry(list)
			heap.Fix(&q.heap, list.index)
		}
	}
}

type listHeap []*timerList

func (h listHeap) Len() int { return len(h) }

func (h listHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	return a.expiry < b.expiry || a.expiry == b.expiry && a.serial < b.serial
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
	(*h)[last], *h = nil, (*h)[:last]
	return list
}
