//go:build !unix

package wire

import "net"

func allowReuse(net.Conn, bool) error { return nil }
