package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// freeAddresses returns how many bytes `ulimit -v` still lets the process map.
func freeAddresses() (free int64, limited bool) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur > math.MaxInt64 {
		return 0, false
	}
	var pages int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &pages) // without /proc, none are known to be taken
	return int64(limit.Cur) - pages*int64(os.Getpagesize()), true
}
