package auth

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/sasl"
)

// timeout bounds a connection's whole set-up.
const timeout = 7 * time.Second

// Dialer has the credentials. Either may be nil.
type Dialer struct {
	TLS  *tls.Config
	SASL sasl.Mechanism
}

// Dial connects and authenticates. Each Write to the connection must hold whole requests.
func (d Dialer) Dial(ctx context.Context, addr string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel() // after a failure, this closes the connection
	var conn net.Conn
	var err error
	if d.TLS == nil {
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", addr)
	} else {
		conn, err = (&tls.Dialer{Config: d.TLS}).DialContext(ctx, "tcp", addr)
	}
	if err != nil || d.SASL == nil {
		return conn, err
	}
	keep := context.AfterFunc(ctx, func() { _ = conn.Close() })
	version, err := authenticateVersion(conn)
	if err != nil {
		return nil, err
	}
	login := login{mechanism: d.SASL, addr: addr, version: version}
	lifetime, err := login.authenticate(ctx, conn)
	if err != nil {
		return nil, err
	}
	if !keep() {
		return nil, ctx.Err()
	}
	if lifetime == 0 {
		return conn, nil
	}
	return newRenewingConn(conn, login, lifetime), nil
}
