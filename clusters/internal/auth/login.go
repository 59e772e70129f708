package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

// longestSession keeps a lifetime that stands for "never", such as the largest int64, from overflowing.
const longestSession = 365 * 24 * time.Hour

// login is how to authenticate with one broker, the first time and again.
type login struct {
	mechanism sasl.Mechanism
	addr      string
	// version is that of SaslAuthenticate.
	version int16
}

// authenticateVersion returns 1, whose response gives the session's lifetime, unless the broker is too old for it.
func authenticateVersion(conn io.ReadWriter) (int16, error) {
	answer, err := wire.Exchange(conn, &kmsg.ApiVersionsRequest{})
	if err != nil {
		return 0, err
	}
	for _, key := range answer.(*kmsg.ApiVersionsResponse).ApiKeys {
		if key.ApiKey == kmsg.SASLAuthenticate.Int16() {
			return min(key.MaxVersion, 1), nil
		}
	}
	return 0, nil
}

// authenticate begins a session, and returns its lifetime. That is zero if it never expires.
func (l login) authenticate(ctx context.Context, conn io.ReadWriter) (lifetime time.Duration, err error) {
	if err := l.handshake(conn); err != nil {
		return 0, err
	}
	name := l.mechanism.Name()
	session, message, err := l.mechanism.Authenticate(ctx, l.addr)
	for done := false; err == nil && !done; {
		var answer kmsg.Response
		answer, err = wire.Exchange(conn, &kmsg.SASLAuthenticateRequest{Version: l.version, SASLAuthBytes: message})
		if err != nil {
			return 0, fmt.Errorf("authentication with %s failed, most likely for a wrong user or password: %w",
				name, err)
		}
		step := answer.(*kmsg.SASLAuthenticateResponse)
		if step.ErrorCode != 0 { // the broker's own message may quote what it was sent
			return 0, fmt.Errorf("authentication with %s failed: the broker refused the user or password (%s)",
				name, kerr.TypedErrorForCode(step.ErrorCode).Message)
		}
		lifetime = time.Duration(min(step.SessionLifetimeMillis, longestSession.Milliseconds())) * time.Millisecond
		done, message, err = session.Challenge(step.SASLAuthBytes)
	}
	return lifetime, err
}

func (l login) handshake(conn io.ReadWriter) error {
	name := l.mechanism.Name()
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
	return nil
}
