package openfiles

import (
	"errors"
	"net"
	"os"
	"syscall"
	"testing"
)

// failing gives its errors in turn.
type failing struct {
	net.Listener
	errs []error
}

func (l *failing) Accept() (net.Conn, error) {
	err := l.errs[0]
	l.errs = l.errs[1:]
	return nil, err
}

func TestAcceptOutlastsTheLimitAndCountsIt(t *testing.T) {
	limit := &net.OpError{Op: "accept", Err: os.NewSyscallError("accept4", syscall.EMFILE)}
	before := Refusals()
	_, err := Accept(&failing{errs: []error{limit, limit, net.ErrClosed}})
	if counted := Refusals() - before; !errors.Is(err, net.ErrClosed) || counted != 2 {
		t.Errorf("got %v after %d refusals, want the listener's end after 2", err, counted)
	}
}
