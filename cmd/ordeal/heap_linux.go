package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for huge pages where the heap will grow first. A short check spends a fifth of
// its time on page faults otherwise, most of all in a virtual machine. It is only advice.
func useHugePages() {
	_ = unix.Madvise(make([]byte, 96<<20), unix.MADV_HUGEPAGE)
	runtime.GC() // which hands that range back to the allocator
}
