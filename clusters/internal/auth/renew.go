package auth

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// minRenewalGap is Kafka's: it refuses a second re-authentication within that time.
const minRenewalGap = time.Second

// renewingConn authenticates again before it writes a request late in a session. An idle connection needs
// nothing, since a broker looks at the expiry only when it reads a request, and takes a handshake even then.
//
// Responses to earlier requests may still be on their way, so one goroutine reads all responses, and routes
// each to the caller or to the renewal.
type renewingConn struct {
	net.Conn
	login login
	// responses and ownResponses are the reading ends of pipes, which have deadlines.
	responses, ownResponses net.Conn
	renewing                atomic.Bool

	ctx    context.Context
	cancel context.CancelFunc
	router sync.WaitGroup

	writing  sync.Mutex
	began    time.Time
	lifetime time.Duration
}

func newRenewingConn(conn net.Conn, l login, lifetime time.Duration) *renewingConn {
	c := &renewingConn{Conn: conn, login: l, began: time.Now(), lifetime: lifetime}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	var toCaller, toRenewal net.Conn
	c.responses, toCaller = net.Pipe()
	c.ownResponses, toRenewal = net.Pipe()
	c.router.Go(func() {
		defer toCaller.Close()
		defer toRenewal.Close()
		c.route(toCaller, toRenewal)
	})
	return c
}

// route copies responses until the connection ends.
func (c *renewingConn) route(toCaller, toRenewal io.Writer) {
	in := bufio.NewReader(c.Conn)
	buffer := make([]byte, 32<<10)
	for {
		head, err := in.Peek(8) // the size of the rest, and the correlation id
		if err != nil {
			return
		}
		size := 4 + int64(binary.BigEndian.Uint32(head))
		to := toCaller
		if c.renewing.Load() && int32(binary.BigEndian.Uint32(head[4:])) == wire.OwnCorrelation {
			to = toRenewal
		}
		if _, err := io.CopyBuffer(to, io.LimitReader(in, size), buffer); err != nil {
			return
		}
	}
}

func (c *renewingConn) Read(p []byte) (int, error) { return c.responses.Read(p) }

// Write renews a session that is half over. The other half is for requests that wait behind a slow one,
// such as a Fetch: the broker reads a connection's next request only when it has answered the last.
func (c *renewingConn) Write(requests []byte) (int, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.lifetime > 0 && time.Since(c.began) > c.lifetime/2 {
		if err := c.renew(); err != nil {
			_ = c.Close() // the broker is in the middle of a login, and takes no other request
			return 0, fmt.Errorf("renew the SASL session: %w", err)
		}
	}
	return c.Conn.Write(requests)
}

func (c *renewingConn) renew() (err error) {
	if !wait.For(c.ctx, minRenewalGap-time.Since(c.began)) {
		return net.ErrClosed
	}
	c.renewing.Store(true)
	defer c.renewing.Store(false)
	c.lifetime, err = c.login.authenticate(c.ctx, struct {
		io.Reader
		io.Writer
	}{c.ownResponses, c.Conn})
	c.began = time.Now()
	return err
}

func (c *renewingConn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}

func (c *renewingConn) SetReadDeadline(t time.Time) error { return c.responses.SetReadDeadline(t) }

// SetWriteDeadline also bounds a renewal, which is part of a Write.
func (c *renewingConn) SetWriteDeadline(t time.Time) error {
	return errors.Join(c.Conn.SetWriteDeadline(t), c.ownResponses.SetReadDeadline(t))
}

func (c *renewingConn) Close() error {
	c.cancel()
	err := errors.Join(c.Conn.Close(), c.responses.Close(), c.ownResponses.Close())
	c.router.Wait()
	return err
}
