package environment

import (
	"context"
	"encoding/binary"
	"net"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/openfiles"
)

const dialTimeout = 5 * time.Second

// Lifetime stands for the process of one client. All the client's connections go through it, so that it can die or
// freeze as a process does: without telling any broker.
type Lifetime struct {
	// Context ends when the client is killed.
	context.Context
	kill context.CancelFunc
	// InFlight, unless it is zero, is how many requests may await their answer on one connection.
	InFlight int
	// ReadTimeout, unless it is zero, shortens each deadline that the client sets for an answer.
	ReadTimeout time.Duration
	// Signal, if set, freezes and thaws a real process, whose connections are its own.
	Signal func(frozen bool)

	mu sync.Mutex
	// awake is closed unless the client is frozen.
	awake chan struct{}
}

// NewLifetime returns one that ends with ctx at the latest.
func NewLifetime(ctx context.Context) *Lifetime {
	l := &Lifetime{awake: make(chan struct{})}
	l.Context, l.kill = context.WithCancel(ctx)
	close(l.awake)
	return l
}

// Kill ends the lifetime. Nothing more is sent.
func (l *Lifetime) Kill() { l.kill() }

// Freeze stops all traffic, heartbeats included, until thaw is called.
func (l *Lifetime) Freeze() (thaw func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Signal != nil {
		l.Signal(true)
		return func() { l.Signal(false) }
	}
	awake := make(chan struct{})
	l.awake = awake
	return func() { close(awake) }
}

// awaitThaw waits while the client is frozen, and fails once it has been killed.
func (l *Lifetime) awaitThaw() error {
	l.mu.Lock()
	awake := l.awake
	l.mu.Unlock()
	select {
	case <-awake:
	case <-l.Done():
	}
	return l.Err()
}

// Dial is the client's dialer.
func (l *Lifetime) Dial(ctx context.Context, network, addr string) (net.Conn, error) {
	if err := l.awaitThaw(); err != nil {
		return nil, err
	}
	raw, err := openfiles.Dial(ctx, network, addr, dialTimeout)
	if err != nil {
		return nil, err
	}
	return l.adopt(raw), nil
}

// adopt makes a connection freeze and end with the client.
func (l *Lifetime) adopt(raw net.Conn) net.Conn {
	open, cancel := context.WithCancel(l)
	context.AfterFunc(open, func() { _ = raw.Close() })
	c := &conn{Conn: raw, lifetime: l, closed: open.Done(), cancel: cancel}
	if l.InFlight > 0 {
		c.unanswered = make(chan struct{}, l.InFlight)
	}
	return c
}

type conn struct {
	net.Conn
	lifetime *Lifetime
	closed   <-chan struct{}
	cancel   context.CancelFunc

	// unanswered holds a token for each request in flight, if those are limited. The client writes each request in
	// one call.
	unanswered chan struct{}
	// size holds what has been read of a response's length, and bodyLeft counts what remains of its body.
	size     []byte
	bodyLeft int
}

func (c *conn) Write(p []byte) (int, error) {
	if c.unanswered != nil {
		select {
		case c.unanswered <- struct{}{}:
		case <-c.closed:
		}
	}
	if err := c.lifetime.awaitThaw(); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err := c.lifetime.awaitThaw(); err != nil {
		return 0, err
	}
	if c.unanswered != nil {
		c.countAnswers(p[:n])
	}
	return n, err
}

func (c *conn) SetReadDeadline(deadline time.Time) error {
	if limit := c.lifetime.ReadTimeout; limit > 0 && time.Until(deadline) > limit {
		deadline = time.Now().Add(limit)
	}
	return c.Conn.SetReadDeadline(deadline)
}

// countAnswers frees a token for each response that ends in read.
func (c *conn) countAnswers(read []byte) {
	for len(read) > 0 {
		if c.bodyLeft == 0 {
			c.size = append(c.size, read[0])
			read = read[1:]
			if len(c.size) == 4 {
				c.bodyLeft = int(binary.BigEndian.Uint32(c.size))
				c.size = c.size[:0]
			}
			continue
		}
		n := min(c.bodyLeft, len(read))
		c.bodyLeft -= n
		read = read[n:]
		if c.bodyLeft == 0 && len(c.unanswered) > 0 {
			<-c.unanswered
		}
	}
}

func (c *conn) Close() error {
	c.cancel()
	return nil
}
