//go:build unix

package wire

import (
	"errors"
	"net"
	"syscall"
)

// allowReuse says whether another socket may be bound to a connection's local port.
func allowReuse(conn net.Conn, allowed bool) error {
	raw, err := conn.(*net.TCPConn).SyscallConn()
	if err != nil {
		return err
	}
	value := 0
	if allowed {
		value = 1
	}
	var setErr error
	err = raw.Control(func(fd uintptr) {
		setErr = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_REUSEADDR, value)
	})
	return errors.Join(err, setErr)
}
