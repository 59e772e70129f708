//go:build !linux

package memory

// freeAddresses knows no limit, since only Linux enforces `ulimit -v`.
func freeAddresses() (free int64, limited bool) { return 0, false }
