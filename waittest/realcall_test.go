package waittest

import (
	"runtime"
	"testing"
	"time"
)

func TestStallInAReadIsNoWait(t *testing.T) {
	type call struct {
		took  time.Duration
		stack []string
	}
	const quick, stall = time.Millisecond, 300 * time.Millisecond
	var (
		read  = []string{"syscall.Read", "os.(*File).read"}
		load  = []string{"syscall.Read", "os.(*File).read", "os.ReadFile"}
		write = []string{"syscall.Write", "os.(*File).write"}
		lock  = []string{"syscall.Flock"}
	)
	tests := []struct {
		name  string
		calls []call
		want  bool // of the last; those before it are no waits
	}{
		{"one stall", []call{{quick, read}, {stall, read}, {quick, read}}, false},
		{"stalls apart", []call{{stall, read}, {quick, read}, {stall, read}}, false},
		{"slow disk", []call{{time.Minute, load}, {time.Minute, load}}, false},
		{"quick lock after a stall", []call{{stall, read}, {quick, lock}}, false},
		{"slow answers", []call{{stall, read}, {quick, write}, {stall, read}}, true},
		{"long read", []call{{time.Second, read}}, true},
		{"slow lock", []call{{stall, lock}}, true},
	}
	for _, tt := range tests {
		var timer callTimer
		for i, c := range tt.calls {
			got := timer.waited(c.took, false, func() (frames []runtime.Frame) {
				for _, function := range c.stack {
					frames = append(frames, runtime.Frame{Function: function})
				}
				return frames
			})
			if want := tt.want && i == len(tt.calls)-1; got != want {
				t.Errorf("%s: call %d waited: got %t, want %t", tt.name, i, got, want)
			}
		}
	}
}
