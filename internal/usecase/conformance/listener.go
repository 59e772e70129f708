package conformance

import (
	"encoding/binary"
	"io"
	"net"
	"sync"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/internal/util/kfakeconn"
)

const (
	maxRequest = 8 << 20
	// maxQueued is far more requests than any rule has in flight.
	maxQueued = 64
)

// listener counts Produce requests as they arrive. A broker reads a connection's next request only
// when it has answered the last, so by itself it cannot see how many are in flight.
type listener struct {
	net.Listener
	produces atomic.Int64
	// gate keeps requests from the broker while it is locked.
	gate sync.RWMutex
}

func (l *listener) listen(string, string) (_ net.Listener, err error) {
	l.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	return l, err
}

func (l *listener) Accept() (net.Conn, error) {
	raw, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	c := &conn{Conn: raw, listener: l, requests: make(chan []byte, maxQueued)}
	go c.readAhead()
	return kfakeconn.Wrap(c), nil
}

type conn struct {
	net.Conn
	listener *listener
	requests chan []byte
	unread   []byte
}

// readAhead runs until the connection ends, floods the queue, or sends what is no request. The broker
// would panic on an unknown one.
func (c *conn) readAhead() {
	defer close(c.requests)
	for {
		request := make([]byte, 4)
		if _, err := io.ReadFull(c.Conn, request); err != nil {
			return
		}
		size := binary.BigEndian.Uint32(request)
		if size < 2 || size > maxRequest {
			return
		}
		request = append(request, make([]byte, size)...)
		if _, err := io.ReadFull(c.Conn, request[4:]); err != nil {
			return
		}
		key := kmsg.Key(binary.BigEndian.Uint16(request[4:]))
		if key.Request() == nil || len(c.requests) == maxQueued {
			return
		}
		if key == kmsg.Produce {
			c.listener.produces.Add(1)
		}
		c.requests <- request
	}
}

func (c *conn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		request, open := <-c.requests
		if !open {
			return 0, io.EOF
		}
		c.listener.gate.RLock()
		c.unread = request
		c.listener.gate.RUnlock()
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}
