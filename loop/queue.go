package loop

// A queue is first in, first out. It is a ring, so that a chain in which each
// job queues the next runs in constant memory.
type queue[T any] struct {
	ring       []T // its length is a power of two
	head, tail uint
}

// keptRing is the longest ring that an empty queue holds on to.
const keptRing = 1 << 14

func (q *queue[T]) len() int { return int(q.tail - q.head) }

func (q *queue[T]) slot(i uint) *T { return &q.ring[i&uint(len(q.ring)-1)] }

func (q *queue[T]) front() *T { return q.slot(q.head) }

func (q *queue[T]) push(v T) {
	if q.len() == len(q.ring) {
		q.grow()
	}
	*q.slot(q.tail) = v
	q.tail++
}

func (q *queue[T]) pop() (v T) {
	front := q.front()
	v, *front = *front, v
	q.head++
	return v
}

func (q *queue[T]) grow() {
	ring := make([]T, max(8, 2*len(q.ring)))
	n := uint(q.len())
	for i := range n {
		ring[i] = *q.slot(q.head + i)
	}
	q.ring, q.head, q.tail = ring, 0, n
}

// trim gives back the memory of a burst that is over.
func (q *queue[T]) trim() {
	if len(q.ring) > keptRing && q.len() == 0 {
		q.ring = nil
	}
}
