//go:build unix

package capacity

import (
	"errors"
	"math"
	"os"
	"syscall"
)

// fileLimit is what `ulimit -n` allows, once Go has raised it as far as it may.
func fileLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

// outOfFiles relies on a new file getting the lowest number that is free.
func outOfFiles() bool {
	const margin = 16
	fd, err := syscall.Open(os.DevNull, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return errors.Is(err, syscall.EMFILE)
	}
	_ = syscall.Close(fd)
	return fd >= fileLimit()-margin
}
