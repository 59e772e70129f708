package tunnel

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/yamux"
)

const (
	// window is what one direction of a connection holds for a reader that has stopped, as a socket's buffers do.
	window = 1 << 20
	// stuckTimeout is how long the byte stream may stand still before the session counts as lost.
	stuckTimeout = time.Minute
)

// request opens every stream but the first, and is answered with one bool.
type request struct {
	// Port is the loopback port to connect the stream to.
	Port uint16
	// Reset, in place of that, names a stream whose connection was reset. yamux can only close one.
	Reset uint32
}

// Session is one end of a tunnel. Its goroutines end when it does.
type Session struct {
	// Calls is a stream between the two ends themselves.
	Calls io.ReadWriteCloser

	mux *yamux.Session
	// allows says which ports of this end's loopback the other end may reach.
	allows func(port uint16) bool
	// ctx ends with the session.
	ctx context.Context
	// conns holds each open *conn by the id of its stream.
	conns sync.Map
}

// Open makes Ordeal's end. It does not wait for the other, which may reach these ports and no more.
func Open(stream io.ReadWriteCloser, allows func(port uint16) bool) (*Session, error) {
	mux, err := yamux.Client(&wholeFrames{ReadWriteCloser: stream}, config(true))
	if err != nil {
		return nil, err
	}
	return newSession(mux, mux.OpenStream, allows)
}

// Accept makes the agent's end, whose every port Ordeal may reach. It outlasts an Ordeal that is suspended.
func Accept(stream io.ReadWriteCloser) (*Session, error) {
	mux, err := yamux.Server(&wholeFrames{ReadWriteCloser: stream}, config(false))
	if err != nil {
		return nil, err
	}
	return newSession(mux, mux.AcceptStream, func(uint16) bool { return true })
}

func config(keepAlive bool) *yamux.Config {
	return &yamux.Config{
		AcceptBacklog:          4096,
		EnableKeepAlive:        keepAlive,
		KeepAliveInterval:      30 * time.Second,
		ConnectionWriteTimeout: stuckTimeout,
		MaxStreamWindowSize:    window,
		LogOutput:              io.Discard,
	}
}

func newSession(mux *yamux.Session, first func() (*yamux.Stream, error), allows func(uint16) bool) (*Session, error) {
	calls, err := first()
	if err != nil {
		return nil, errors.Join(err, mux.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Session{Calls: calls, mux: mux, allows: allows, ctx: ctx}
	go func() {
		defer cancel()
		for stream, err := mux.AcceptStream(); err == nil; stream, err = mux.AcceptStream() {
			go s.answer(stream)
		}
	}()
	return s, nil
}

// Close closes the byte stream, and resets every connection.
func (s *Session) Close() error { return s.mux.Close() }

// Dial connects to a port of the other end's loopback. If nothing listens there, the error is ECONNREFUSED.
func (s *Session) Dial(ctx context.Context, port uint16) (net.Conn, error) {
	c, err := s.dial(ctx, port)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Addr: loopback(port), Err: err}
	}
	return c, nil
}

func (s *Session) dial(ctx context.Context, port uint16) (*conn, error) {
	stream, err := s.mux.OpenStream()
	if err != nil {
		return nil, fmt.Errorf("the tunnel is lost: %w", err)
	}
	c := s.newConn(stream, port)
	stop := context.AfterFunc(ctx, c.reset)
	connected, err := ask(c, request{Port: port})
	switch {
	case !stop():
		return nil, ctx.Err()
	case err == nil && connected:
		return c, nil
	case err == nil:
		err = syscall.ECONNREFUSED
	}
	_ = c.Close()
	return nil, err
}

// sendReset returns once the other end knows, so that it takes the stream's end for a reset.
func (s *Session) sendReset(id uint32) {
	stream, err := s.mux.OpenStream()
	if err != nil {
		return
	}
	defer stream.Close()
	_, _ = ask(stream, request{Reset: id}) // it fails only with the session, which resets all
}

func ask(stream io.ReadWriter, r request) (done bool, err error) {
	if err := binary.Write(stream, binary.BigEndian, r); err != nil {
		return false, err
	}
	err = binary.Read(stream, binary.BigEndian, &done)
	return done, err
}

func (s *Session) answer(stream *yamux.Stream) {
	c := s.newConn(stream, 0)
	defer c.Close()
	var r request
	if binary.Read(c, binary.BigEndian, &r) != nil {
		return
	}
	if r.Reset != 0 {
		target, open := s.conns.Load(r.Reset)
		if open {
			target.(*conn).markBroken()
		}
		_ = binary.Write(c, binary.BigEndian, open)
		return
	}
	local := s.connect(r.Port)
	_ = binary.Write(c, binary.BigEndian, local != nil) // if this fails, so does join's first read
	if local != nil {
		join(c, socket{local})
	}
}

// connect returns nil for a port that is closed, or not allowed.
func (s *Session) connect(port uint16) *net.TCPConn {
	if !s.allows(port) {
		return nil
	}
	local, _ := net.DialTCP("tcp4", nil, loopback(port))
	return local
}

func loopback(port uint16) *net.TCPAddr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port))
}
