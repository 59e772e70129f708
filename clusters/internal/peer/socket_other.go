//go:build !linux

package peer

import (
	"errors"
	"net"
)

func lookUp(_, _ net.Addr) (uid int, err error) {
	return 0, errors.New("only on Linux can Ordeal tell which user a connection comes from")
}
