// Package group gathers like elements of a slice.
package group

// By gathers the elements of s that have the same key, and keeps their order.
func By[S ~[]E, E any, K comparable](s S, key func(E) K) []S {
	var groups []S
	index := make(map[K]int)
	for _, e := range s {
		k := key(e)
		i, ok := index[k]
		if !ok {
			i = len(groups)
			index[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], e)
	}
	return groups
}
