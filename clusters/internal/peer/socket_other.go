//go:build !linux

package peer

import (
	"errors"
	"net"
)

func lookUp(_, _ net.Addr) (socket, error) {
	return socket{}, errors.New("only on Linux can Ordeal tell which user a connection comes from")
}

func containerCgroup(string, int) (id uint64, found bool) { return 0, false }
