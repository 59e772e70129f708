package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

// timeout bounds a connection's whole set-up.
const timeout = 7 * time.Second

// Dialer has the credentials. Either may be nil.
type Dialer struct {
	TLS  *tls.Config
	SASL sasl.Mechanism
}

// Dial connects and authenticates.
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
	if err := d.authenticate(ctx, conn, addr); err != nil {
		return nil, err
	}
	if !keep() {
		return nil, ctx.Err()
	}
	return conn, nil
}

func (d Dialer) authenticate(ctx context.Context, conn net.Conn, addr string) error {
	name := d.SASL.Name()
	answer, err := wire.Exchange(conn, &kmsg.SASLHandshakeRequest{Version: 1, Mechanism: name})
	if err != nil {
		return err
	}
	offer := answer.(*kmsg.SASLHandshakeResponse)
	err = kerr.ErrorForCode(offer.ErrorCode)
	if errors.Is(err, kerr.UnsupportedSaslMechanism) {
		return fmt.Errorf("the broker does not offer %s; it offers %s",
			name, strings.Join(offer.SupportedMechanisms, ", "))
	}
	if err != nil {
		return fmt.Errorf("this listener takes no SASL (%w)", err)
	}
	session, message, err := d.SASL.Authenticate(ctx, addr)
	for done := false; err == nil && !done; {
		answer, err = wire.Exchange(conn, &kmsg.SASLAuthenticateRequest{SASLAuthBytes: message})
		if err != nil {
			return fmt.Errorf("authentication with %s failed, most likely for a wrong user or password: %w", name, err)
		}
		step := answer.(*kmsg.SASLAuthenticateResponse)
		if step.ErrorCode != 0 { // the broker's own message may quote what it was sent
			return fmt.Errorf("authentication with %s failed: the broker refused the user or password (%s)",
				name, kerr.TypedErrorForCode(step.ErrorCode).Message)
		}
		done, message, err = session.Challenge(step.SASLAuthBytes)
	}
	return err
}
