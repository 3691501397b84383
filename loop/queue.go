package loop

import "math/bits"

// A queue is first in, first out. It is a chain of rings: a ring, so that jobs
// that queue one another run in constant memory; and a chain, so that a burst
// copies nothing, and gives its memory back as it drains.
type queue[T any] struct {
	first, last *ring[T]
	n           int
}

const minRing, maxRing = 2, 1 << 14

type ring[T any] struct {
	slots      []T // its length is a power of two
	head, tail uint
	next       *ring[T]
}

func (q *queue[T]) len() int { return q.n }

func (q *queue[T]) front() *T {
	r := q.first
	return &r.slots[r.head&uint(len(r.slots)-1)]
}

func (q *queue[T]) push(v T) {
	r := q.last
	if r == nil || r.tail-r.head == uint(len(r.slots)) {
		r = q.grow()
	}
	r.slots[r.tail&uint(len(r.slots)-1)] = v
	r.tail++
	q.n++
}

func (q *queue[T]) grow() *ring[T] {
	r := &ring[T]{slots: make([]T, min(minRing<<bits.Len(uint(q.n)), maxRing))}
	if q.last == nil {
		q.first = r
	} else {
		q.last.next = r
	}
	q.last = r
	return r
}

func (q *queue[T]) pop() (v T) {
	r := q.first
	slot := &r.slots[r.head&uint(len(r.slots)-1)]
	v, *slot = *slot, v
	q.n--
	if r.head++; r.head == r.tail && r.next != nil {
		q.first = r.next
	}
	return v
}

// trim gives back the last ring of a burst that is over.
func (q *queue[T]) trim() {
	if q.n == 0 && q.last != nil && len(q.last.slots) == maxRing {
		*q = queue[T]{}
	}
}
