package benchpattern

import "testing"

func TestPartial(t *testing.T) {
	for pattern, want := range map[string]bool{
		".":                 false,
		"Sum/large":         false,
		"Sum/large/x":       true,
		"//(x|y)":           true,
		"Sum/(large|a/b)":   false,
		"Other/a/b|Sum":     false,
		"Sum/large/x|Sum":   true, // the first alternative that matches decides
		"Sum/large n|Sum//": false,
	} {
		if got := Partial(pattern, "BenchmarkSum/large_n"); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}
