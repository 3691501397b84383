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
	slots      []T  // its length is a power of two
	head, tail uint // how many were ever popped, and pushed
	next       *ring[T]
}

// slot returns the place of the ith value ever pushed. The mask is a cheap
// remainder.
func (r *ring[T]) slot(i uint) *T { return &r.slots[i&uint(len(r.slots)-1)] }

func (q *queue[T]) len() int { return q.n }

func (q *queue[T]) front() *T { return q.first.slot(q.first.head) }

func (q *queue[T]) push(v T) {
	r := q.last
	if r == nil || r.tail-r.head == uint(len(r.slots)) {
		r = q.grow()
	}
	*r.slot(r.tail) = v
	r.tail++
	q.n++
}

// grow adds a ring with room for at least twice what q holds, up to maxRing.
func (q *queue[T]) grow() *ring[T] {
	size := min(minRing<<bits.Len(uint(q.n)), maxRing)
	r := &ring[T]{slots: make([]T, size)}
	if q.last == nil {
		q.first = r
	} else {
		q.last.next = r
	}
	q.last = r
	return r
}

func (q *queue[T]) pop() T {
	r := q.first
	slot := r.slot(r.head)
	v := *slot
	var zero T
	*slot = zero // the ring must not keep v alive
	r.head++
	q.n--
	if r.head == r.tail && r.next != nil {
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
