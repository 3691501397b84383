package bench

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// peakRSS returns the most resident memory that a live process has had, or zero
// on systems other than Linux. A child's Maxrss would include its parent's.
func peakRSS(pid int) (int64, error) {
	if runtime.GOOS != "linux" {
		return 0, nil
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	_, field, _ := strings.Cut(string(status), "VmHWM:")
	var kB int64
	if _, err := fmt.Sscan(field, &kB); err != nil {
		return 0, fmt.Errorf("reading VmHWM of process %d: %w", pid, err)
	}
	return kB << 10, nil
}
