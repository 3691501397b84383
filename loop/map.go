package loop

// Map calls f for each item, with at most limit calls under way, and returns a
// promise of the results in the order of items. A limit below 1 is no limit.
// The first error rejects the promise, and no further call starts.
func Map[T, U any](l *Loop, items []T, limit int, f func(*Task, T) (U, error)) *Promise[[]U] {
	if limit < 1 {
		limit = len(items)
	}
	results := make([]U, len(items))
	next := 0
	work := func(t *Task) (_ struct{}, err error) {
		defer func() { next = len(items) }() // all are taken, or one has failed
		for next < len(items) && err == nil {
			i := next
			next++
			results[i], err = f(t, items[i])
		}
		return struct{}{}, err
	}
	var workers []*Promise[struct{}]
	for len(workers) < limit && next < len(items) {
		workers = append(workers, Async(l, work))
	}
	return Then(All(l, workers...), func([]struct{}) ([]U, error) { return results, nil })
}
