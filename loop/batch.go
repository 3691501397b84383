package loop

// A batch hands out values from one allocation. Any of them keeps the others
// alive, so it is only for handles, which hold nothing of the user's once they
// are done. A promise holds its value, and is allocated alone.
type batch[T any] []T

const batchSize = 12 // twelve Timers stay under 512 bytes, which the allocator is quickest with

func (b *batch[T]) new() *T {
	if len(*b) == 0 {
		*b = make([]T, batchSize)
	}
	v := &(*b)[0]
	*b = (*b)[1:]
	return v
}
