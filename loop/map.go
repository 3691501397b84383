package loop

// Map calls f for each item, with at most limit calls under way, and returns a
// promise of the results in the order of items. A limit below 1 is no limit.
// The first error rejects the promise, and no further call starts.
func Map[T, U any](l *Loop, items []T, limit int, f func(*Task, T) (U, error)) *Promise[[]U] {
	if limit < 1 {
		limit = len(items)
	}
	results := make([]U, len(items))
	next := 0 // the first item that no task has taken

	// Each task takes one item after another, so there are only limit stacks.
	work := func(t *Task) (struct{}, error) {
		// When a task ends, either all items are taken or one has failed or
		// panicked. Either way, the other tasks are to take no more.
		defer func() { next = len(items) }()
		for next < len(items) {
			i := next
			next++
			result, err := f(t, items[i])
			if err != nil {
				return struct{}{}, err
			}
			results[i] = result
		}
		return struct{}{}, nil
	}
	var tasks []*Promise[struct{}]
	for len(tasks) < limit && next < len(items) {
		tasks = append(tasks, Async(l, work))
	}
	return Then(All(l, tasks...), func([]struct{}) ([]U, error) { return results, nil })
}
