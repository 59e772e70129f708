package console

import (
	"errors"
	"io"
	"syscall"
)

// Stdout is a standard output whose reader may leave, as `head` does, or a terminal at logout. That is
// no failure of a run, and must not take the place of its verdict. A full disk is still an error.
type Stdout struct{ io.Writer }

func (s Stdout) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	for _, gone := range []error{syscall.EPIPE, syscall.ECONNRESET, syscall.EIO, syscall.EBADF} {
		if errors.Is(err, gone) {
			return len(p), nil
		}
	}
	return n, err
}
