package wire

import (
	"errors"
	"fmt"
	"net"
)

// port is a loopback port that can refuse connections and stay ours. A listener cannot do both, so the port also has
// a connection to itself, which keeps it bound while nothing listens.
type port struct {
	addr net.Addr
	// listener is nil while the port refuses.
	listener net.Listener
	// near is the end of that connection which is bound to the port, and far is the other.
	near, far net.Conn
}

func openPort() (*port, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("open the wire proxy: %w", err)
	}
	p := &port{addr: listener.Addr(), listener: listener}
	if err := p.connectToItself(); err != nil {
		p.close()
		return nil, fmt.Errorf("open the wire proxy: %w", err)
	}
	return p, nil
}

func (p *port) connectToItself() (err error) {
	p.far, err = net.DialTimeout("tcp", p.addr.String(), dialTimeout)
	for err == nil {
		p.near, err = p.listener.Accept()
		if err != nil || p.near.RemoteAddr().String() == p.far.LocalAddr().String() {
			break
		}
		_ = p.near.Close() // a client of whatever had the port before
	}
	return err
}

func (p *port) refuse() {
	if p.listener != nil {
		_ = allowReuse(p.near, false) // without it the port is merely not given out as a free one
		_ = p.listener.Close()
		p.listener = nil
	}
}

func (p *port) listen() error {
	if err := allowReuse(p.near, true); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", p.addr.String())
	if err != nil {
		return errors.Join(err, allowReuse(p.near, false))
	}
	p.listener = listener
	return nil
}

func (p *port) close() {
	if p.listener != nil {
		_ = p.listener.Close()
		p.listener = nil
	}
	for _, conn := range []net.Conn{p.far, p.near} {
		if conn != nil {
			_ = conn.Close()
		}
	}
}
