package benchfile

import "testing"

func TestSplitProcs(t *testing.T) {
	for _, test := range []struct{ stem, suffix string }{
		{"Encode", "-8"},
		{"Encode/size-16", "-128"},
		{"", "-8"},
		{"Encode", ""},
		{"SHA256", ""},
		{"Encode-", ""},
		{"Encode-8/json", ""},
		{"", ""},
	} {
		name := test.stem + test.suffix
		if stem, suffix := SplitProcs(name); stem != test.stem || suffix != test.suffix {
			t.Errorf("SplitProcs(%q) = %q, %q; want %q, %q", name, stem, suffix, test.stem, test.suffix)
		}
	}
}
