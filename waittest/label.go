package waittest

import "context"

type labelKey struct{}

// WithLabel returns a context whose waits are recorded under label, in place of
// their own: a request's method and path, a query's text, or the label given to
// [Env.Wait]. It tells apart operations that look alike, as those of GraphQL and
// AWS do. The innermost label holds, and an empty one restores the usual labels.
func WithLabel(ctx context.Context, label string) context.Context {
	return context.WithValue(ctx, labelKey{}, label)
}

// labelOf returns the label that the user gave ctx, or else usual.
func labelOf(ctx context.Context, usual string) string {
	if label, _ := ctx.Value(labelKey{}).(string); label != "" {
		return label
	}
	return usual
}
