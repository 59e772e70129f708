package tunnel

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"
)

// conn makes a stream behave as a TCP connection does, with the errors of package net.
type conn struct {
	session *Session
	stream  *yamux.Stream
	port    uint16
	// broken ends when the other end resets the connection, or the session is lost.
	broken     context.Context
	markBroken context.CancelFunc
	// reading is held during a Read.
	reading sync.Mutex

	mu     sync.Mutex
	closed bool
}

func (s *Session) newConn(stream *yamux.Stream, port uint16) *conn {
	c := &conn{session: s, stream: stream, port: port}
	c.broken, c.markBroken = context.WithCancel(s.ctx)
	s.conns.Store(stream.StreamID(), c)
	return c
}

func (c *conn) isClosed() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed
}

func (c *conn) isBroken() bool { return c.broken.Err() != nil || c.session.mux.IsClosed() }

// Read gives what came before a reset, and then ECONNRESET.
func (c *conn) Read(p []byte) (int, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	if c.isClosed() {
		return 0, c.explain("read", net.ErrClosed)
	}
	n, err := c.stream.Read(p)
	return n, c.explain("read", err)
}

func (c *conn) Write(p []byte) (int, error) {
	if c.isClosed() || c.isBroken() {
		return 0, c.explain("write", net.ErrClosed)
	}
	n, err := c.stream.Write(p)
	return n, c.explain("write", err)
}

// explain turns an error of the stream into the one that a socket would give.
func (c *conn) explain(op string, err error) error {
	switch {
	case err == nil:
		return nil
	case c.isClosed():
		err = net.ErrClosed
	case c.isBroken():
		err = syscall.ECONNRESET
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.Is(err, yamux.ErrTimeout):
		err = os.ErrDeadlineExceeded
	}
	return &net.OpError{Op: op, Net: "tcp", Addr: c.RemoteAddr(), Err: err}
}

// CloseWrite lets the other end read to the end, and go on writing.
func (c *conn) CloseWrite() error { return c.stream.Close() }

// Close does not wait. What was written is still delivered.
func (c *conn) Close() error {
	c.end(false)
	return nil
}

func (c *conn) reset() { c.end(true) }

func (c *conn) end(reset bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.closed = true
		_ = c.stream.SetDeadline(time.Now())
		go c.finish(reset)
	}
}

// finish reads the stream to its end, or a writer at the other end would wait for ever. As in TCP, data that
// nobody will read is answered with a reset.
func (c *conn) finish(reset bool) {
	id := c.stream.StreamID()
	defer c.session.conns.Delete(id)
	defer c.markBroken()
	if reset && !c.isBroken() {
		c.session.sendReset(id)
	}
	_ = c.stream.Close()
	c.reading.Lock() // a Read under way ends by the deadline, and later ones find the connection closed
	_ = c.stream.SetReadDeadline(time.Time{})
	c.reading.Unlock()
	if unread, _ := c.stream.Read(make([]byte, 1)); unread > 0 && !reset {
		c.session.sendReset(id)
	}
	_, _ = io.Copy(io.Discard, c.stream)
}

func (c *conn) LocalAddr() net.Addr  { return loopback(0) }
func (c *conn) RemoteAddr() net.Addr { return loopback(c.port) }

func (c *conn) SetDeadline(t time.Time) error     { return c.setDeadline(c.stream.SetDeadline, t) }
func (c *conn) SetReadDeadline(t time.Time) error { return c.setDeadline(c.stream.SetReadDeadline, t) }
func (c *conn) SetWriteDeadline(t time.Time) error {
	return c.setDeadline(c.stream.SetWriteDeadline, t)
}

func (c *conn) setDeadline(set func(time.Time) error, t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return net.ErrClosed
	}
	return set(t)
}
