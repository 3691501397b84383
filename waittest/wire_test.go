package waittest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

// FuzzFrameScanner compares the scanner, fed in pieces, with a reading of the whole.
func FuzzFrameScanner(f *testing.F) {
	f.Add([]byte("\x00\x00\x02\x01\x04\x80\x00\x00\x03hi\x00\x00\x00\x00\x01\x00\x00\x00\x03\x00"), uint8(3))
	f.Fuzz(func(t *testing.T, data []byte, size uint8) {
		var want, got []frame
		for rest := data; len(rest) >= 9; {
			end := 9 + int(rest[0])<<16 + int(rest[1])<<8 + int(rest[2])
			if end > len(rest) {
				break
			}
			want = append(want, frame{rest[3], rest[4], binary.BigEndian.Uint32(rest[5:]) & 0x7fffffff})
			rest = rest[end:]
		}
		var s frameScanner
		for piece := range slices.Chunk(data, int(size)+1) {
			s.scan(piece, func(f frame) { got = append(got, f) })
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

// FuzzKindOf checks that no argument of a command reaches its label.
func FuzzKindOf(f *testing.F) {
	f.Add([]byte("*1\r\n$6\r\nsecret\r\n"))
	f.Add([]byte("\x17\x03\x03\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got := kindOf(append([]byte("*2\r\n$3\r\nSET\r\n"), data...)); got != "SET" {
			t.Errorf("got %q, want SET", got)
		}
		if kind := kindOf(data); len(kind) > 24 || bytes.ContainsAny([]byte(kind), "\r\n\x1b") {
			t.Errorf("%q is unfit for a label", kind)
		}
		if isTLSAlert(data) && kindOf(data) != "" {
			t.Errorf("an alert is also a request: %q", data)
		}
	})
}
