package benchfile

import (
	"strings"
	"testing"
)

func TestThresholdsAreComparedByValue(t *testing.T) {
	read := func(text string) *Run {
		run, err := Reader{}.Read(strings.NewReader(text), "run")
		if err != nil {
			t.Fatal(err)
		}
		return run
	}
	const first = "Unit waits threshold=20%\n"
	for value, agrees := range map[string]bool{"20.0%": true, "20": true, "21%": false} {
		second := "Unit waits threshold=" + value + "\n"
		if err := read(first + second).UnitError; (err == nil) != agrees {
			t.Errorf("%s in the same file: error = %v", value, err)
		}
		if _, conflicts := MergeUnits(read(first), read(second)); (len(conflicts) == 0) != agrees {
			t.Errorf("%s in another file: conflicts = %q", value, conflicts)
		}
	}
}
