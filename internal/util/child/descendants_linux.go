package child

import (
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ordeal-harness/ordeal/internal/util/owner"
)

// grace is the time between SIGTERM, which sudo and docker pass on, and SIGKILL.
const grace = time.Second

// executable holds even if the file has been replaced since the start.
func executable() (string, error) { return "/proc/self/exe", nil }

func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// endDescendants returns when this process has no child. As it adopts orphans, it then has no descendant.
func endDescendants(childless <-chan struct{}) {
	for signal, pause := syscall.SIGTERM, grace; ; signal, pause = syscall.SIGKILL, 50*time.Millisecond {
		for _, pid := range descendants() {
			_ = syscall.Kill(pid, signal) // it may be gone, or another user's
		}
		select {
		case <-childless:
			return
		case <-time.After(pause):
		}
	}
}

// descendants lists parents before their children, so that no shell goes on to its next command.
func descendants() []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := owner.Parent(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	family := []int{os.Getpid()}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family[1:]
}
