package waittest

import (
	"strings"
	"testing"
)

func TestThreadsThatTakeTurnsAreNotAsleep(t *testing.T) {
	tests := []struct {
		name  string
		scans []string // the ids of those awake, a slash, and the others; the last repeats
		want  bool
	}{
		{"asleep", []string{"1/2 3"}, true},
		{"computing", []string{"1 2/3"}, false},
		{"caught between turns", []string{"1/2 3", "1 3/2"}, false},
		{"caught between turns twice", []string{"1/2 3", "1/2 3", "1 2/3", "1/2 3"}, false},
		{"a worker after another", []string{"1/2 3", "1/2 4"}, false},
		{"another system", []string{"/"}, false},
	}
	for _, tt := range tests {
		next := 0
		scan := func() threads {
			awake, asleep, _ := strings.Cut(tt.scans[min(next, len(tt.scans)-1)], "/")
			next++
			return threads{strings.Fields(awake), strings.Fields(asleep)}
		}
		if got := othersSleep(scan); got != tt.want {
			t.Errorf("%s: got %t, want %t", tt.name, got, tt.want)
		}
	}
}
