package openfiles

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"syscall"
	"time"
)

const retryEvery = 50 * time.Millisecond

var refusals atomic.Int64

// Refusals only grows.
func Refusals() int64 { return refusals.Load() }

// Refused says whether err comes from the limit, and counts it if so.
func Refused(err error) bool {
	refused := errors.Is(err, syscall.EMFILE)
	if refused {
		refusals.Add(1)
	}
	return refused
}

// Dial connects, and counts a refusal.
func Dial(ctx context.Context, network, addr string, timeout time.Duration) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, addr)
	Refused(err)
	return conn, err
}

// Accept is the listener's Accept, which waits for as long as the process is at its limit.
func Accept(listener net.Listener) (net.Conn, error) {
	for {
		conn, err := listener.Accept()
		if !Refused(err) {
			return conn, err
		}
		time.Sleep(retryEvery)
	}
}
