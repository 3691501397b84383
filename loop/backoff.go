package loop

import (
	"reflect"
	"slices"
	"strings"
	"time"
)

// The errors of this module are recognised by name. Each major version of it
// has types of its own, so an import would serve one version and silently miss
// the others, and every user of this package would have to download it.
const backoffModule = "github.com/cenkalti/backoff"

// isBackoffPermanent reports whether err is or wraps a backoff.Permanent.
func isBackoffPermanent(err error) bool {
	_, ok := findBackoffError(err, "PermanentError", "permanent") // the second, since v6
	return ok
}

// retryAfter returns the pause that err asks for, if it is or wraps a
// backoff.RetryAfter.
func retryAfter(err error) (time.Duration, bool) {
	found, ok := findBackoffError(err, "RetryAfterError")
	if !ok {
		return 0, false
	}
	return reflect.TypeAssert[time.Duration](found.FieldByName("Duration"))
}

// findBackoffError searches err as [errors.As] does, for a pointer to one of the
// named types of backoffModule. It returns the struct that is pointed to.
func findBackoffError(err error, names ...string) (reflect.Value, bool) {
	if v := reflect.Indirect(reflect.ValueOf(err)); v.IsValid() {
		t := v.Type()
		if strings.HasPrefix(t.PkgPath(), backoffModule) && slices.Contains(names, t.Name()) {
			return v, true
		}
	}
	switch err := err.(type) { //nolint:errorlint // this is the unwrapping
	case interface{ Unwrap() error }:
		return findBackoffError(err.Unwrap(), names...)
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			if v, ok := findBackoffError(inner, names...); ok {
				return v, true
			}
		}
	}
	return reflect.Value{}, false
}
