// Package rss reads the peak resident memory of a process.
package rss

import (
	"fmt"
	"os"
	"strings"
)

// Peak is a running process's high-water mark in bytes, or 0 where there is no
// /proc. Linux's getrusage would count the parent's memory from before the exec.
func Peak(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(value, &kibibytes)
	return kibibytes << 10
}
