package tunnel

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

const (
	// resetGrace is how long a socket has to take what came before a reset. One that is frozen loses it, as in TCP.
	resetGrace = 100 * time.Millisecond
	// acceptPause follows a failed accept, for which the likely cause is a lack of file descriptors.
	acceptPause = 50 * time.Millisecond
	copySize    = 64 << 10
)

// Forward listens on a port of this end's loopback, and joins each connection to the same port of the other end's.
// Closing the listener leaves those connections alone.
func (s *Session) Forward(port uint16) (io.Closer, error) {
	return s.forward(port, port)
}

func (s *Session) forward(from, to uint16) (*net.TCPListener, error) {
	listener, err := net.ListenTCP("tcp4", loopback(from))
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			client, err := listener.AcceptTCP()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(acceptPause)
			default:
				go s.forwardOne(socket{client}, to)
			}
		}
	}()
	return listener, nil
}

func (s *Session) forwardOne(client socket, port uint16) {
	c, err := s.dial(s.ctx, port)
	if err != nil {
		client.reset()
		return
	}
	defer c.Close()
	join(c, client)
}

// side is one of the two connections that join copies between.
type side interface {
	io.ReadWriter
	CloseWrite() error
	reset()
}

type socket struct{ *net.TCPConn }

func (s socket) reset() {
	_ = s.SetLinger(0)
	_ = s.Close()
}

// join copies both ways until both have ended, and closes the socket.
func join(c *conn, local socket) {
	defer local.Close()
	defer context.AfterFunc(c.broken, func() { _ = local.SetDeadline(time.Now().Add(resetGrace)) })()
	var other sync.WaitGroup
	other.Go(func() { carry(c, local) })
	carry(local, c)
	other.Wait()
}

func carry(to, from side) {
	// The wrappers hide a socket's ReadFrom and WriteTo, which would ignore the buffer.
	_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, copySize))
	if err != nil {
		to.reset()
		from.reset()
		return
	}
	_ = to.CloseWrite()
}
