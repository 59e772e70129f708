package main

import (
	"io"
	"sync"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/tunnel"
)

// ports are the listeners that lead from the container's loopback to Ordeal's.
type ports struct {
	session *tunnel.Session

	mu   sync.Mutex
	open map[uint16]io.Closer
}

func newPorts(session *tunnel.Session) *ports {
	return &ports{session: session, open: map[uint16]io.Closer{}}
}

func (p *ports) set(wanted map[uint16]bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for port, open := range wanted {
		listener := p.open[port]
		switch {
		case open && listener == nil:
			listener, err := p.session.Forward(port)
			if err != nil {
				return err
			}
			p.open[port] = listener
		case !open && listener != nil:
			_ = listener.Close()
			delete(p.open, port)
		}
	}
	return nil
}
